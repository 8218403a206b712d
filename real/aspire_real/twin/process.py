"""The twin's process. It reads its order from standard input, and ends when that is closed."""

import json
import os
import selectors
import shutil
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from aspire.contracts.errors import AspireError, UnknownNameError
from aspire_real import channel
from aspire_real.dobot.follower import LIGHTS
from aspire_real.dobot.rig import DobotRig
from aspire_real.piper.rig import PiperRig
from aspire_real.settings import rig_settings
from aspire_real.twin.eyes import Eyes
from aspire_real.twin.faults import Faults
from aspire_real.twin.gauge import Gauge
from aspire_real.twin.nova import Nova
from aspire_real.twin.piper import PiperPair
from aspire_real.twin.scene import Scene
from aspire_real.twin.servos import GripperServo, LeaderServos
from aspire_real.twin.world import LeaderArm, World

_MOST_BEHIND_S = 0.02  # Any further behind, and its clock slips instead of catching up.


class TwinProcess:
    """One thread runs the physics and the wires. `Twin` explains the methods of the control channel."""

    def __init__(self, order: dict[str, Any]) -> None:
        rig, folder = rig_settings(order["rig"]["robot"], order["rig"]), Path(order["folder"])
        self._world = World(rig, Scene(**order["scene"]), 0.005 if isinstance(rig, PiperRig) else 0.004)
        self._world.arrange(order["seed"])
        self._faults, self._selector, self._lock = Faults(rig), selectors.SelectSelector(), threading.Lock()
        self._gauge: Gauge | None = None
        self._followers: dict[str, Nova | PiperPair] = {}
        self._servos: list[GripperServo | LeaderServos] = []
        for side in rig.sides:
            if isinstance(rig, DobotRig):
                self._followers[side] = Nova(self._world, side, self._faults, self._selector)
                self._servos += [
                    kind(self._world, rig, side, self._faults, self._selector) for kind in (GripperServo, LeaderServos)
                ]
            elif isinstance(rig, PiperRig):
                self._followers[side] = PiperPair(self._world, rig, side, self._faults, self._selector)
        self._rewire()
        data = self._world.data
        eyes = Eyes(
            self._world,
            self._faults,
            partial(self._locked, lambda: (data.qpos.copy(), data.qvel.copy())),
            order["replay_frames"],
        )
        # Whoever has the cameras must not thereby reach the truth, so they have a socket of their own.
        channel.serve(str(rig.camera_feed), {"cameras": eyes.cameras, "frame": eyes.frame})
        controls = (
            self.inject,
            self.undo,
            self.power_cycle,
            self.move_leader,
            self.press,
            self.arrange,
            self.truth,
            self.measure,
        )
        channel.serve(str(folder / "control"), {each.__name__: partial(self._locked, each) for each in controls})

    def run(self, is_wanted: Callable[[], bool]) -> None:
        due = time.monotonic()
        while is_wanted():
            with self._lock:
                for key, _ in self._selector.select(0):
                    key.data()
                if (now := time.monotonic()) >= due:
                    due = max(due, now - _MOST_BEHIND_S) + self._world.tick_s
                    self._world.tick()
                    for part in (*self._followers.values(), *filter(None, [self._gauge])):
                        part.tick()
            try:
                self._selector.select(due - time.monotonic())
            except OSError:  # A cable was pulled meanwhile.
                continue

    def inject(self, part: str, fault: str, value: int | str | None) -> float:
        self._faults.inject(part, fault, value)
        self._rewire()
        return time.monotonic()

    def undo(self, part: str, fault: str) -> None:
        self._faults.undo(part, fault)
        self._rewire()

    def power_cycle(self, side: str) -> None:
        self._leader(side)
        self._followers[side].power_cycle()

    def move_leader(self, side: str, joints: list[float] | None, opening: float | None, seconds: float) -> None:
        self._leader(side).move(joints, opening, seconds)

    def press(self, side: str, button: str, seconds: float) -> None:
        self._leader(side).press(button, seconds)

    def arrange(self, seed: int) -> None:
        self._world.arrange(seed)

    def measure(self) -> dict[str, Any]:
        extremes, self._gauge = self._gauge.extremes() if self._gauge else {}, Gauge(self._world)
        return extremes

    def truth(self) -> dict[str, Any]:
        world, left = self._world, self._followers["left"]
        shown = "opening", "enabled", "commands", "commanded_at", "falls"
        return {
            "followers": {
                side: {"joints": arm.joints.tolist(), "target": arm.target.tolist()}
                | {k: getattr(arm, k) for k in shown}
                for side, arm in world.arms.items()
            },
            "leaders": {
                side: {"joints": leader.pose[:6].tolist(), "opening": leader.pose[6], "locked": leader.locked}
                for side, leader in world.leaders.items()
            },
            "objects": {name: world.position_of(name).tolist() for name in world.scene.objects},
            "solved": world.is_solved(),
            "light": next(
                (n for n, at in LIGHTS.items() if isinstance(left, Nova) and left.outputs >> at - 1 & 1), None
            ),
            "faults": list(self._faults.present),
        }

    def _leader(self, side: str) -> LeaderArm:
        if side not in self._world.leaders:
            raise UnknownNameError.among("side", side, self._world.leaders)
        return self._world.leaders[side]

    def _locked(self, function: Callable[..., Any], **arguments: object) -> Any:
        with self._lock:
            return function(**arguments)

    def _rewire(self) -> None:
        for part in (*self._followers.values(), *self._servos):
            part.rewire()
        jammed = [
            (*part.split("."), value) for (part, fault), value in self._faults.present.items() if fault == "blocked"
        ]
        names = (
            [f"joint{joint or 1}"] if kind == "follower" else ["finger_a", "finger_b"] for _, kind, joint in jammed
        )
        self._world.block([f"{side}/{name}" for (side, *_), its in zip(jammed, names, strict=True) for name in its])


def main() -> None:
    """Prints an empty line once it answers, or else what is wrong."""
    order = json.loads(sys.stdin.readline())
    sys.setswitchinterval(0.001)
    try:
        twin = TwinProcess(order)
    except AspireError as error:
        print(error, flush=True)
        return
    print(flush=True)
    starter = threading.Thread(target=sys.stdin.read, daemon=True)
    starter.start()
    twin.run(starter.is_alive)
    shutil.rmtree(order["folder"], ignore_errors=True)
    os._exit(0)  # The GL context cannot be freed from this thread.


if __name__ == "__main__":
    main()
