"""The evidence of each tool call."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from aspire.api import Rig
from aspire.api.registry import tools_for
from aspire.contracts.errors import ErrorCode, PhysicsDivergedError, RobotStoppedError, ToolError
from aspire.contracts.protocols import Moment
from aspire.contracts.results import ApiError, LocalizationResult, Result, SegmentationSet, StepResult
from aspire.contracts.trials import Limits
from aspire.contracts.values import fields_of, peek
from aspire.episodes.arrays import ArrayStore
from aspire.episodes.record import Call, line_of, skills_in
from aspire.sandbox.ending import ProgramStoppedError, Stack, TerminationReason
from aspire.sandbox.host import BadCallError
from aspire.sandbox.plain import plain

_MAX_ARGUMENT_CHARACTERS = 20_000
# Fields that a `Call` has of its own, or that repeat the recorded states.
_UNTRACED = ("ok", "error", "final_observation", "observation")
_READINGS = ("get_robot_state", "get_observation", "get_task_context")


@dataclass
class _Draft:
    """A call that has been made but not yet written down. `answer` is an `ApiError` if the call raised."""

    tool: str
    stack: Stack
    arguments: Mapping[str, object]
    answer: object
    ticks: tuple[int, int]
    after: Moment
    backends: dict[str, dict[str, str]]
    seconds: float
    repeats: int = 1

    @property
    def is_good_step(self) -> bool:
        return isinstance(self.answer, StepResult) and self.answer.ok


class Tracer:
    """Runs a program's tool calls, notes each one and counts them against the limits.

    A loop of `step` calls is noted as one call, without the readings between them: the recorded states hold both.
    """

    def __init__(self, rig: Rig, limits: Limits) -> None:
        self._rig = rig
        self._limits = limits
        self._made = self._made_without_motion = 0
        self._calls: list[Call] = []
        self._drafts: list[_Draft] = []  # A step that may be repeated, and the readings since.
        self.tools = tools_for(rig.robot.embodiment)
        self.arrays = ArrayStore()
        self.backends: dict[str, dict[str, str]] = {}

    def call(self, name: str, args: Sequence[object], kwargs: Mapping[str, object], stack: Stack) -> object:
        self._count()
        try:
            arguments = self.tools[name].bind(args, kwargs)
        except TypeError as error:
            raise BadCallError(f"{name}(): {error}") from None
        first_tick, started = self._rig.adapter.ticks, time.perf_counter()
        try:
            answer = self.tools[name](self._rig, arguments)
        except ToolError as error:
            self._note(name, arguments, ApiError(error.code, str(error)), stack, first_tick, started)
            raise
        except RobotStoppedError as error:
            self._note(name, arguments, ApiError(ErrorCode.SAFETY_INTERLOCK, str(error)), stack, first_tick, started)
            raise ProgramStoppedError(TerminationReason.SAFETY_STOP, str(error)) from None
        except PhysicsDivergedError as error:
            raise ProgramStoppedError(TerminationReason.PHYSICS_DIVERGED, str(error)) from None
        self._note(name, arguments, answer, stack, first_tick, started)
        return answer

    def finish(self) -> list[Call]:
        """Returns all calls so far."""
        self._calls += map(self._written, self._drafts)
        self._drafts.clear()
        return self._calls

    def _count(self) -> None:
        self._made += 1
        self._made_without_motion += 1
        if self._made > self._limits.calls:
            message = f"The program made more than {self._limits.calls:,} calls."
        elif self._made_without_motion > self._limits.calls_without_motion:
            message = f"The program made {self._limits.calls_without_motion:,} calls in a row while no tick passed."
        else:
            return
        raise ProgramStoppedError(TerminationReason.CALL_LIMIT, f"{message} Is a loop endless?")

    def _note(
        self, name: str, arguments: Mapping[str, object], answer: object, stack: Stack, first_tick: int, started: float
    ) -> None:
        rig, seconds = self._rig, time.perf_counter() - started
        ticks = first_tick, rig.adapter.ticks
        draft = _Draft(name, stack, arguments, answer, ticks, rig.adapter.now(), rig.backends_used, seconds)
        rig.backends_used = {}
        if ticks[1] > ticks[0]:
            self._made_without_motion = 0
        loop = self._drafts[0] if self._drafts else None
        if loop and draft.is_good_step and loop.stack == stack:
            loop.ticks, loop.after = (loop.ticks[0], ticks[1]), draft.after
            loop.repeats, loop.seconds = loop.repeats + 1, loop.seconds + seconds
            del self._drafts[1:]
        elif loop and name in _READINGS and not isinstance(answer, ApiError):
            self._drafts.append(draft)
        else:
            self.finish()
            self._drafts.append(draft)
            if not draft.is_good_step:
                self.finish()

    def _written(self, draft: _Draft) -> Call:
        answer, error = draft.answer, None
        found = answer.segmentations if isinstance(answer, SegmentationSet) else ()
        if isinstance(answer, LocalizationResult) and answer.segmentation:
            found = (answer.segmentation,)
        if isinstance(answer, ApiError):
            error, answer = answer, None
        elif isinstance(answer, Result):
            error, answer = answer.error, {k: v for k, v in fields_of(answer).items() if k not in _UNTRACED}
        for kind, names in draft.backends.items():
            self.backends.setdefault(kind, {}).update(names)
        return Call(
            tool=draft.tool,
            line=line_of(draft.stack),
            skills=skills_in(draft.stack),
            arguments={key: self._brief(content) for key, content in draft.arguments.items()},
            result=plain(answer, self.arrays.note),
            error_code=error.code if error else None,
            error=str(plain(error.message[:_MAX_ARGUMENT_CHARACTERS])) if error else None,
            ticks=draft.ticks,
            gripper_positions=draft.after.gripper_positions if draft.ticks[1] > draft.ticks[0] else None,
            backends=draft.backends,
            masks=tuple(self.arrays.note_mask(peek(segmentation, "mask")) for segmentation in found),
            repeats=draft.repeats,
            seconds=round(draft.seconds, 6),
        )

    def _brief(self, argument: object) -> JsonValue:
        noted = plain(argument, self.arrays.note)
        return noted if len(str(noted)) <= _MAX_ARGUMENT_CHARACTERS else "<too long to record>"
