"""Followers follow their leaders, through the monitor."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from aspire.contracts.errors import InputError
from aspire.contracts.trials import Model
from aspire.contracts.values import Floats
from aspire_real.demonstrations import Recorder
from aspire_real.devices import LeaderReading, Lockable
from aspire_real.errors import Cause, RigError
from aspire_real.safety.monitor import Sensed
from aspire_real.settings import RigSettings
from aspire_real.station import Station

_CAUGHT_UP_RAD, _FASTEST_HAND_RAD = 0.05, 0.25
_SHORT_PRESS_S, _LONG_PRESS_S = 0.5, 1.0


class SideReport(Model):
    """One leader and its follower. A travel is the range of the joint that moved most; a gap is that at the end."""

    following: bool
    leader_travel_rad: float
    follower_travel_rad: float
    gap_rad: float | None
    trigger_travel: float
    gripper_travel: float
    gripper_gap: float | None


class Fault(Model):
    """What ended a session."""

    part: str
    cause: Cause
    detail: str


class TeleopReport(Model):
    """A session. The delay runs from holding the leaders' readings to having sent the followers' commands.

    Attributes:
        listening: The leaders drove the followers directly, so no limit was enforced.
        frames: How many each camera gave.
    """

    seconds: float
    rate_hz: float
    delay_p50_ms: float | None
    delay_p99_ms: float | None
    listening: bool
    sides: dict[str, SideReport]
    frames: dict[str, int]
    recordings: list[Path]
    fault: Fault | None


@dataclass
class _Side:
    name: str
    wanted: bool
    following: bool = False
    caught_up: bool = False
    reading: LeaderReading | None = None
    pressed_at: dict[str, float] = field(default_factory=dict)
    lowest: Floats = field(default_factory=lambda: np.full((2, 7), np.nan))
    highest: Floats = field(default_factory=lambda: np.full((2, 7), np.nan))


def only_listens(rig: RigSettings) -> bool:
    """Whether the leaders share their followers' buses, and so drive them without this computer."""
    shared = {rig.arms[side].is_driven_by_leader for side in rig.sides}
    if len(shared) > 1:
        raise InputError("Set leader_can for both arms, or for neither.")
    return shared.pop()


@contextmanager
def _first_in_line() -> Iterator[None]:
    """Where the account may ask for it, no other program takes the core from this thread in mid-command."""
    usual = os.sched_getscheduler(0), os.sched_getparam(0)
    with suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_FIFO | os.SCHED_RESET_ON_FORK, os.sched_param(1))
    try:
        yield
    finally:
        with suppress(OSError):
            os.sched_setscheduler(0, usual[0] | os.SCHED_RESET_ON_FORK, usual[1])


class Teleop:
    """One session. On a DOBOT leader, a short A locks or frees it, a long A starts or stops following, and B records.

    Args:
        engage: Follow at once, as leaders without buttons always do.
        out: Where recordings go.
        record: Record from the start.
    """

    def __init__(
        self,
        station: Station,
        say: Callable[[str], None] = lambda _: None,
        *,
        engage: bool = False,
        out: Path = Path("results/teleop"),
        record: bool = False,
    ) -> None:
        self._station, self._rig, self._monitor, self._say = station, station.rig, station.monitor, say
        self._listening, self._out, self._record = only_listens(station.rig), out, record
        self._sides = [_Side(side, engage or not self._rig.leaders_have_buttons) for side in self._rig.sides]
        self._delays: list[float] = []
        self._cycles, self._seconds = 0, 0.0
        self._said: dict[str, str] = {}
        self._light: str | None = None
        self.stopping = threading.Event()

    @property
    def is_running(self) -> bool:
        """Whether the first cycle is over. From then on, any thread may ask for `readings` and `frames`."""
        return self._cycles > 0

    @property
    def readings(self) -> dict[str, LeaderReading | None]:
        return {side.name: side.reading for side in self._sides}

    @property
    def frames(self) -> dict[str, int]:
        return dict(self._recorder.frames)

    @cached_property
    def _lockable(self) -> dict[str, Lockable]:
        return {side: leader for side, leader in self._station.leaders.items() if isinstance(leader, Lockable)}

    def stop(self, reason: str) -> None:
        """Lets moving arms brake, and enables none that is not yet. A signal handler may call it."""
        self.stopping.set()
        if not self._cycles:
            self._monitor.interrupt(reason)

    def run(self, seconds: float = np.inf) -> TeleopReport:
        """Runs until `stopping` is set, the time is over or a part fails. Call it only on the operator's word."""
        fault = None
        with closing(Recorder(self._station.cameras, self._rig, self._out)) as self._recorder:
            try:
                self._loop(seconds)
            except RigError as error:
                fault = Fault(part=error.part, cause=error.cause, detail=error.detail)
            if not self._listening:
                self._station.show("red" if fault else None)
        p50, p99 = np.percentile(self._delays, [50, 99]) * 1000 if self._delays else (None, None)
        return TeleopReport(
            seconds=self._seconds,
            rate_hz=self._cycles / self._seconds if self._cycles else 0,
            delay_p50_ms=p50,
            delay_p99_ms=p99,
            listening=self._listening,
            sides={side.name: self._report(arm, side) for arm, side in enumerate(self._sides)},
            frames=self._recorder.frames,
            recordings=self._recorder.saved,
            fault=fault,
        )

    def _loop(self, seconds: float) -> None:
        monitor, leaders = self._monitor, self._station.leaders
        for leader in leaders.values():  # Nothing is enabled while a part is missing.
            leader.read()
        self._recorder.await_frames()
        if self.stopping.is_set():
            return
        with _first_in_line(), ExitStack() as stack:
            if not self._listening:
                monitor.allow(teleoperation=True)
                steer = stack.enter_context(monitor.steering())
            if self._record:
                self._recorder.toggle()
            started = time.monotonic()
            while self._seconds < seconds and not self.stopping.is_set():
                readings = [leader.read() for leader in leaders.values()]
                read_at = time.perf_counter()
                for arm, reading in enumerate(readings):
                    self._take_in(arm, reading)
                if self._listening:
                    monitor.raise_if_interrupted()
                    monitor.read()
                else:
                    held_back = steer(*self._goals()).held_back
                    self._delays.append(time.perf_counter() - read_at)
                    if held_back:
                        self._say_once("limits", f"Held back by {held_back.limit}.")
                self._note()
                monitor.pace()
                self._cycles, self._seconds = self._cycles + 1, time.monotonic() - started

    def _take_in(self, arm: int, reading: LeaderReading | None) -> None:
        side, limits = self._sides[arm], self._rig.limits
        before, side.reading = side.reading, reading
        if not reading:
            return
        if self._listening:
            side.following = True
            return
        jump = np.abs(reading.joints - before.joints).max() if before and side.following else 0
        if jump > limits.leader_jump_rad:
            raise RigError(
                f"{side.name}.leader", Cause.LEADER_JUMP, f"It leapt by {jump:.2f} rad (limits.leader_jump_rad)."
            )
        if jump > _FASTEST_HAND_RAD:  # As when a leader is moved while its wire is out.
            side.following = False
        gaps = np.abs(reading.joints - self._monitor.commanded.joints[arm])
        if side.wanted and not side.following:
            side.following, side.caught_up = bool(gaps.max() <= limits.engage_gap_rad), False
            far = f"is over {limits.engage_gap_rad} rad from its follower in joint {gaps.argmax() + 1}. Bring it nearer"
            self._say_once(side.name, f"The {side.name} leader {'is being followed' if side.following else far}.")
        side.following &= side.wanted
        side.caught_up |= bool(gaps.max() < _CAUGHT_UP_RAD)

    def _goals(self) -> tuple[Floats, Floats, Floats]:
        goals, limits = self._monitor.commanded.joints.copy(), self._rig.limits
        speeds, openings = np.zeros(len(goals)), np.full(len(goals), np.nan)
        for arm, side in enumerate(self._sides):
            if side.following and side.reading:
                goals[arm], speeds[arm] = side.reading.joints, limits.engage_speed_rad_s
                if side.caught_up:
                    speeds[arm], openings[arm] = limits.teleop_speed_rad_s, side.reading.opening
        return goals, speeds, openings

    def _note(self) -> None:
        """Does what can wait until the commands have left."""
        sensed, asked = self._monitor.sensed, self._monitor.commanded
        if self._listening:
            asked = Sensed(sensed.joints.copy(), sensed.openings.copy())
        for arm, side in enumerate(self._sides):
            if reading := side.reading:
                poses = np.array([[*reading.joints, reading.opening], [*sensed.joints[arm], sensed.openings[arm]]])
                side.lowest, side.highest = np.fmin(side.lowest, poses), np.fmax(side.highest, poses)
                if self._listening:
                    asked.joints[arm], asked.openings[arm] = reading.joints, reading.opening
                elif leader := self._lockable.get(side.name):
                    self._obey_buttons(side, leader, reading.buttons)
        self._recorder.note(sensed, asked)
        light = "green" if self._recorder.is_recording else "yellow" if any(s.following for s in self._sides) else None
        if light != self._light:
            self._station.show(light)
            self._light = light

    def _obey_buttons(self, side: _Side, leader: Lockable, held: frozenset[str]) -> None:
        now = time.monotonic()
        if "sensor" in held and not leader.is_locked():
            for each in self._lockable.values():
                each.lock(True)
            raise RigError(f"{side.name}.leader", Cause.ALARM, "Its sensor has tripped, so the leaders are locked.")
        for button in side.pressed_at.keys() - held:
            seconds = now - side.pressed_at[button]
            if button == "A" and seconds < _SHORT_PRESS_S:
                leader.lock(not leader.is_locked())
            elif button == "A" and seconds > _LONG_PRESS_S:
                side.wanted = not side.wanted
            elif button == "B" and (self._recorder.is_recording or any(each.following for each in self._sides)):
                self._recorder.toggle()
                self._say("Recording." if self._recorder.is_recording else "The recording has ended.")
        side.pressed_at = {button: side.pressed_at.get(button, now) for button in held}

    def _say_once(self, topic: str, message: str) -> None:
        if message != self._said.get(topic):
            self._said[topic] = message
            self._say(message)

    def _report(self, arm: int, side: _Side) -> SideReport:
        (leader, follower), reading, sensed = (
            np.nan_to_num(side.highest - side.lowest),
            side.reading,
            self._monitor.sensed,
        )
        return SideReport(
            following=side.following,
            leader_travel_rad=leader[:6].max(),
            follower_travel_rad=follower[:6].max(),
            gap_rad=np.abs(reading.joints - sensed.joints[arm]).max() if reading else None,
            trigger_travel=leader[6],
            gripper_travel=follower[6],
            gripper_gap=abs(reading.opening - sensed.openings[arm]) if reading else None,
        )
