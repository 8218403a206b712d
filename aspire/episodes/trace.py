"""The evidence of each tool call."""

import hashlib
import io
import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue

from aspire.api import TOOLS, Rig
from aspire.contracts.errors import PhysicsDivergedError, ToolError
from aspire.contracts.results import ApiError, Result
from aspire.contracts.trials import Limits
from aspire.contracts.values import fields_of
from aspire.episodes.record import Call, line_of, skills_in
from aspire.sandbox.ending import ProgramStoppedError, Stack, TerminationReason
from aspire.sandbox.host import BadCallError
from aspire.sandbox.plain import plain, shape_of

_INLINE_NUMBERS = 32
# Larger arrays are clouds and images, which the recorded states can give again.
_STORED_BYTES = 16_000
_MAX_ARGUMENT_CHARACTERS = 20_000
# Fields that a `Call` has of its own, or that repeat the recorded states.
_UNTRACED = ("ok", "error", "final_observation")


class Tracer:
    """Runs a program's tool calls, notes each one and counts them against the limits."""

    def __init__(self, rig: Rig, limits: Limits) -> None:
        self._rig = rig
        self._limits = limits
        self._calls_without_motion = 0
        self.calls: list[Call] = []
        self.arrays: dict[str, bytes] = {}

    def call(self, name: str, args: Sequence[object], kwargs: Mapping[str, object], stack: Stack) -> object:
        self._count()
        try:
            arguments = TOOLS[name].bind(args, kwargs)
        except TypeError as error:
            raise BadCallError(f"{name}(): {error}") from None
        first_tick, started = self._rig.adapter.ticks, time.perf_counter()
        try:
            answer = TOOLS[name](self._rig, arguments)
        except ToolError as error:
            self._note(name, arguments, ApiError(error.code, str(error)), stack, first_tick, started)
            raise
        except PhysicsDivergedError as error:
            raise ProgramStoppedError(TerminationReason.PHYSICS_DIVERGED, str(error)) from None
        self._note(name, arguments, answer, stack, first_tick, started)
        return answer

    def _count(self) -> None:
        self._calls_without_motion += 1
        if len(self.calls) >= self._limits.calls:
            message = f"The program made more than {self._limits.calls:,} calls."
        elif self._calls_without_motion > self._limits.calls_without_motion:
            message = f"The program made {self._limits.calls_without_motion:,} calls in a row while no tick passed."
        else:
            return
        raise ProgramStoppedError(TerminationReason.CALL_LIMIT, f"{message} Is a loop endless?")

    def _note(
        self, name: str, arguments: Mapping[str, object], answer: object, stack: Stack, first_tick: int, started: float
    ) -> None:
        adapter = self._rig.adapter
        moved = adapter.ticks > first_tick
        if moved:
            self._calls_without_motion = 0
        error = None
        if isinstance(answer, ApiError):
            error, answer = answer, None
        elif isinstance(answer, Result):
            error, answer = answer.error, {k: v for k, v in fields_of(answer).items() if k not in _UNTRACED}
        self.calls.append(
            Call(
                tool=name,
                line=line_of(stack),
                skills=skills_in(stack),
                arguments={key: self._brief(content) for key, content in arguments.items()},
                result=plain(answer, self._array),
                error_code=error.code if error else None,
                error=str(plain(error.message[:_MAX_ARGUMENT_CHARACTERS])) if error else None,
                ticks=(first_tick, adapter.ticks),
                gripper_positions=adapter.robot_state().gripper_positions if moved else None,
                seconds=round(time.perf_counter() - started, 6),
            )
        )

    def _brief(self, argument: object) -> JsonValue:
        noted = plain(argument, self._array)
        return noted if len(str(noted)) <= _MAX_ARGUMENT_CHARACTERS else "<too long to record>"

    def _array(self, array: NDArray[Any]) -> object:
        if array.size <= _INLINE_NUMBERS:
            return array.tolist()
        if array.nbytes > _STORED_BYTES:
            return shape_of(array)
        stored = io.BytesIO()
        np.save(stored, array)
        file = f"arrays/{hashlib.sha256(stored.getbuffer()).hexdigest()[:20]}.npy"
        self.arrays[file] = stored.getvalue()
        return shape_of(array) | {"file": file}
