"""A rig behind the `Adapter` protocol, so that the tools, the sandbox and the recorder are those of simulation."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aspire.contracts.errors import InputError
from aspire.contracts.kinematics import ArmChain
from aspire.contracts.motion import Motion, MotionEnd, StopCondition
from aspire.contracts.protocols import Recording
from aspire.contracts.trials import Judgement, Program, StartMode
from aspire.contracts.values import Floats
from aspire.stopwatch import charged_to
from aspire_real.errors import Cause, RigError, UnsetError
from aspire_real.moment import Body, KeptFrame, RigMoment
from aspire_real.portability import check_portable
from aspire_real.safety.course import TICK_S
from aspire_real.settings import ARM_NAMES, FIXED_CAMERA, RigSettings
from aspire_real.station import Station

_SIDES = {arm: side for side, arm in ARM_NAMES.items()}
# Any other stop says nothing about the program.
_THE_PROGRAMS_DOING = Cause.NOT_FOLLOWING, Cause.NOT_ARRIVED, Cause.ALARM


def check_cameras(rig: RigSettings) -> None:
    """Raises `InputError` unless programs could see through a rig's cameras."""
    if rig.camera_feed and not all(rig.arms[side].link.startswith(("127.", "/")) for side in rig.sides):
        raise InputError("The rig file has a twin's camera_feed, and arms that are no twin's. Start from `real init`.")
    if FIXED_CAMERA not in rig.used_cameras:
        raise UnsetError(f"camera.{FIXED_CAMERA}", f"cameras.{FIXED_CAMERA}.serial")
    if unplaced := [name for name, camera in rig.used_cameras.items() if not camera.pose]:
        raise InputError(f"The rig file has no pose for {', '.join(unplaced)}. `aspire real calibrate` finds them.")


class RealAdapter:
    """Every motion runs from rest to rest under the monitor, and ends with a new frame from each camera.

    Args:
        judge: Asked once at the end of an episode, unless the robot has been stopped.
    """

    # The monitor measures arrival by the rig's own limits.
    gripper_stop = StopCondition("gripper", tolerance=np.inf, hold_ticks=0)

    def __init__(
        self,
        station: Station,
        task: str = "",
        instruction: str = "",
        judge: Callable[[], Judgement] = lambda: "uncertain",
    ) -> None:
        check_cameras(station.rig)
        self._station, self._monitor, self.body = station, station.monitor, Body(station.rig)
        self._task, self._instruction, self._judge = task, instruction, judge
        self.robot = self.body.robot
        self.chains: Mapping[str, ArmChain] = self.body.chains
        self.task_metadata: Mapping[str, object] = {
            "task_ref": task,
            "arms": self.robot.arms,
            "camera_names": self.robot.cameras,
        }
        self.verdict: Judgement = "uncertain"
        self.tick_limit = 0
        self._states: list[Floats] = []
        self._commands: list[Floats] = []
        self._frames: dict[int, Mapping[str, KeptFrame]] = {}
        self._stop: RigError | None = None

    @property
    def ticks(self) -> int:
        return len(self._commands)

    def admit(self, program: Program) -> None:
        check_portable(program, self._station.rig)

    def reset(self, seed: int, start: StartMode, tick_limit: int) -> None:
        """Moves nothing: the operator has set the scene."""
        self.tick_limit, self._stop, self._commands, self._frames = tick_limit, None, [], {}
        self._states = [np.column_stack(self._monitor.read())]
        self._look()

    def now(self) -> RigMoment:
        return self._now

    def follow(self, motion: Motion) -> MotionEnd:
        monitor, first_tick, periods = self._monitor, self.ticks, 0

        def count() -> None:
            nonlocal periods
            periods += 1
            while self.ticks - first_tick < int(periods * self._station.rig.period_s / TICK_S):
                self._note_tick()

        monitor.on_cycle = count
        try:
            with charged_to("physics"):
                end = self._move(motion)
            if end != "truncated":
                self._note_tick()
                self._look()
        except RigError as error:
            self._stop = error
            self._station.show("red")
            self._note_tick()
            self._show(self._now.frames)
            with suppress(RigError):
                self._look()
            raise
        finally:
            monitor.on_cycle = lambda: None
        return end

    def task_success(self) -> bool:
        if self._stop:
            self.verdict = "no" if self._stop.cause in _THE_PROGRAMS_DOING else "uncertain"
        else:
            self.verdict = self._judge() if self.tick_limit else "uncertain"
        return self.verdict == "yes"

    def recording(self) -> Recording:
        commands = np.reshape(self._commands, (self.ticks, len(self.robot.arms), 7))
        arrays: dict[str, NDArray[Any]] = {
            "joint_targets": commands[..., :6],
            "gripper_commands": commands[..., 6],
            "qpos": np.reshape(self._states, (self.ticks + 1, -1)),
            "rig": np.array(self._station.rig.model_dump_json()),
            "frame_ticks": np.array(list(self._frames)),
        }
        for tick, frames in self._frames.items():
            for name, kept in frames.items():
                arrays |= {f"{name}/{tick}/{field}": array for field, array in kept._asdict().items()}
        return arrays

    def close(self) -> None:
        """The station is its opener's to close."""

    def _move(self, motion: Motion) -> MotionEnd:
        monitor, left_s = self._monitor, (self.tick_limit - self.ticks) * TICK_S
        waypoints = {_SIDES[arm]: rows for arm, rows in motion.waypoints.items()}
        grippers = {_SIDES[arm]: commands for arm, commands in motion.grippers.items()}
        if not (waypoints or grippers) and left_s > 0:  # A wait, which needs nobody's leave.
            monitor.raise_if_interrupted()
            monitor.read()
            return "arrived"
        if motion.until.tolerance == np.inf:  # `step` goes one tick's way toward its target, however far that is.
            most, starts = (
                self.robot.joint_step_rad,
                dict(zip(self._station.rig.sides, monitor.commanded.joints, strict=True)),
            )
            waypoints = {
                side: starts[side] + np.clip(rows - starts[side], -most, most) for side, rows in waypoints.items()
            }
        return monitor.move(waypoints, grippers, until_contact=motion.until_contact, longest_s=left_s)

    def _note_tick(self) -> None:
        self._states.append(np.column_stack(self._monitor.sensed))
        self._commands.append(np.column_stack(self._monitor.commanded))

    @charged_to("rendering")
    def _look(self) -> None:
        shots, joints = self._station.capture(), self._states[-1][:, :6]
        frames = {name: KeptFrame.of(shot, self.body.camera_in_base(name, joints)) for name, shot in shots.items()}
        self._frames[self.ticks] = frames
        self._show(frames)

    def _show(self, frames: Mapping[str, KeptFrame]) -> None:
        self._now = RigMoment(
            self.body, self._task, self._instruction, self.ticks, self.tick_limit, self._states[-1], frames
        )
