"""Turns plain functions into tools: named, with checked arguments and failures as results."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import pydantic

from aspire.contracts.errors import ToolError, UnknownNameError, explain
from aspire.contracts.geometry import Pose
from aspire.contracts.observation import RobotInfo
from aspire.contracts.protocols import Adapter, IkSolver, Segmenter
from aspire.contracts.results import ApiError, Result
from aspire.contracts.values import Floats

Function = TypeVar("Function", bound=Callable[..., object])


class Rig:
    """A robot with its providers. Every tool takes one first; programs never see it."""

    def __init__(self, adapter: Adapter, segmenter: Segmenter, ik_solvers: Mapping[str, IkSolver]) -> None:
        self.adapter = adapter
        self.segmenter = segmenter
        self.ik_solvers = ik_solvers
        self.robot: RobotInfo = adapter.robot

    def joints(self, arm: str) -> Floats:
        """Returns an arm's measured joint positions."""
        require("arm", arm, self.robot.arms)
        return self.adapter.robot_state().joint_positions[arm]

    def tool_pose(self, arm: str) -> Pose:
        """Returns an arm's measured tool pose."""
        require("arm", arm, self.robot.arms)
        return self.adapter.robot_state().end_effector_poses[arm]


def require(kind: str, name: str, choices: Sequence[str]) -> None:
    """Refuses a request whose arm, camera or frame is not a valid one."""
    if name not in choices:
        raise ToolError(str(UnknownNameError.among(kind, name, choices)))


@dataclass(frozen=True)
class Tool:
    """A function as programs call it."""

    name: str
    signature: inspect.Signature
    validated: Callable[..., object]

    def bind(self, args: Sequence[object], kwargs: Mapping[str, object]) -> dict[str, object]:
        """Names the arguments of a call. Raises `TypeError` where they do not fit the signature."""
        return self.signature.bind(*args, **kwargs).arguments

    def __call__(self, rig: Rig, arguments: Mapping[str, object]) -> object:
        """Runs the tool. One that returns a `Result` fails through it; any other raises `ToolError`."""
        try:
            return self.validated(rig, **arguments)
        except pydantic.ValidationError as error:
            raise ToolError(f"{self.name}: {explain(error)}") from None
        except ToolError as error:
            returns = self.signature.return_annotation
            if isinstance(returns, type) and issubclass(returns, Result):
                return returns.failure(ApiError(error.code, str(error)))
            raise


TOOLS: dict[str, Tool] = {}

_CONFIG = pydantic.ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)


def tool(function: Function) -> Function:
    """Offers a function to programs. Other tools call it directly, and see its failures as exceptions."""
    signature = inspect.signature(function)
    public = signature.replace(parameters=list(signature.parameters.values())[1:])
    validated = pydantic.validate_call(config=_CONFIG)(function)
    TOOLS[function.__name__] = Tool(function.__name__, public, validated)
    return function
