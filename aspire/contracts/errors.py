"""The exceptions of the engine, and the error codes that tools report."""

import dataclasses
import difflib
from collections.abc import Iterable
from enum import Enum
from typing import Any, cast

from pydantic import ValidationError

from aspire.contracts.values import Value


class AspireError(Exception):
    """Base class of errors whose message is meant for the user."""


class InputError(AspireError, ValueError):
    """Something that the user supplied cannot be used."""


class UnknownNameError(InputError):
    """A name is not among the valid ones."""

    @classmethod
    def among(cls, kind: str, name: object, choices: Iterable[str]) -> "UnknownNameError":
        """Builds the error, with the closest valid name and the list of all of them."""
        valid = list(choices)
        closest = difflib.get_close_matches(str(name), valid, n=1)
        hint = f" Did you mean {closest[0]!r}?" if closest else ""
        return cls(f"Unknown {kind} {name!r}.{hint} Valid choices: {', '.join(valid) or 'none'}.")


class EngineError(AspireError):
    """A failure of ours or of the machine, which must never count against a program."""


class PhysicsDivergedError(AspireError):
    """The simulation became numerically unstable."""


class RobotStoppedError(AspireError):
    """A real robot has been stopped, and moves no more until its operator says so."""


# Not a StrEnum: programs compare str(code) with "ErrorCode.NAME".
class ErrorCode(str, Enum):  # noqa: UP042
    """Why a tool failed."""

    INVALID_REQUEST = "invalid_request"
    NOT_FOUND = "not_found"
    PERCEPTION_FAILED = "perception_failed"
    NO_SEGMENTATION = "no_segmentation"
    POINT_CLOUD_FAILED = "point_cloud_failed"
    GRASP_FAILED = "grasp_failed"
    NO_GRASP = "no_grasp"
    IK_FAILED = "ik_failed"
    IK_UNREACHABLE = "ik_unreachable"
    PLANNING_FAILED = "planning_failed"
    EXECUTION_FAILED = "execution_failed"
    CONTROLLER_FAILED = "controller_failed"
    PROVIDER_ERROR = "provider_error"
    PROVIDER_UNAVAILABLE = "provider_unavailable"
    ADAPTER_FAILED = "adapter_failed"
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"
    TERMINATED = "terminated"
    TRUNCATED = "truncated"
    STALE_PLAN = "stale_plan"
    SAFETY_INTERLOCK = "safety_interlock"
    UNSUPPORTED = "unsupported"
    INTERNAL = "internal"


class ToolError(AspireError, ValueError):
    """A tool could not do what a program asked of it."""

    def __init__(self, message: str, code: ErrorCode = ErrorCode.INVALID_REQUEST) -> None:
        super().__init__(message)
        self.code = code


def explain(error: ValidationError) -> str:
    """Says on one line which fields are wrong, and how."""
    kind = Value.types.get(error.title)
    positional = [field.name for field in dataclasses.fields(cast(Any, kind))] if kind else []
    problems = []
    for problem in error.errors()[:5]:
        # Pydantic names a positional argument by its index, and each arm of a union by its internals.
        path = [str(part) for part in problem["loc"] if "[" not in str(part)]
        if path and path[0].isdigit() and int(path[0]) < len(positional):
            path[0] = positional[int(path[0])]
        problems.append(f"{'.'.join(path)}: {problem['msg'].removeprefix('Value error, ')}".removeprefix(": "))
    return "; ".join(dict.fromkeys(problems))
