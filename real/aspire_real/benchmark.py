"""A rig's tasks among the installed ones, so that learning and reports treat them as any other. Cheap to import."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

from aspire import plugins
from aspire.contracts.errors import InputError
from aspire.contracts.protocols import Simulator
from aspire.contracts.trials import StartMode

PROTOCOL = "rig"

_LONGEST_NAME = 60


class RigBenchmark:
    """A twin has a suite of its own, so its trials are never paired with a robot's. A seed numbers a scene."""

    suites: Mapping[str, Sequence[str]] = {
        f"{robot}{kind}": () for robot in plugins.installed("robots") for kind in ("", "_twin")
    }
    groups: Mapping[str, Sequence[str]] = {}
    seeds: Mapping[str, range] = {"dev": range(51, 56), "unseen": range(56, 58), "heldout": range(1, 6)}
    distributions: Sequence[str] = ()
    sources: Sequence[str] = ()
    tick_limits: Mapping[str, int] = {PROTOCOL: 100_000, "v1": 0, "paper": 0}  # A rig's own limits cut it down.

    _instructions: ClassVar[dict[str, str]] = {}

    @classmethod
    def declare(cls, robot: str, is_twin: bool, instruction: str) -> str:
        """Returns the task that stands for an instruction."""
        name = "_".join(re.findall("[a-z0-9]+", instruction.lower()))[:_LONGEST_NAME].strip("_") or "task"
        task = f"{robot}{'_twin' * is_twin}:{name}"
        cls._instructions[task] = instruction
        return task

    def instruction(self, task: str) -> str:
        return self._instructions.get(task, task.partition(":")[2].replace("_", " "))

    def check_start(self, seed: int, start: StartMode) -> None:
        if not self._instructions:
            raise InputError("Only `aspire real ...` and `aspire learn --robot` move a robot or its twin.")
        if start == "saved":
            raise InputError("Only LIBERO has saved start states. Valid choices on a rig: seeded.")

    def open(self, task: str) -> Simulator:
        """Returns what shows a task's records. It reaches no robot."""
        from aspire_real.playback import Playback

        return Playback(task, self.instruction(task))
