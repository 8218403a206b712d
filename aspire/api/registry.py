"""Turns plain functions into tools: named, with checked arguments and failures as results."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pydantic

from aspire.api.rig import Rig
from aspire.contracts.errors import ToolError, explain
from aspire.contracts.results import ApiError, Result


@dataclass(frozen=True)
class Tool:
    """A function as programs call it. A `namespaced` one is an attribute of the benchmark's name, such as `libero`."""

    name: str
    signature: inspect.Signature
    validated: Callable[..., object]
    namespaced: bool

    def bind(self, args: Sequence[object], kwargs: Mapping[str, object]) -> dict[str, object]:
        """Names the arguments of a call. Raises `TypeError` where they do not fit the signature."""
        return self.signature.bind(*args, **kwargs).arguments

    def __call__(self, rig: Rig, arguments: Mapping[str, object]) -> object:
        """Runs the tool. One that returns a `Result` fails through it; any other raises `ToolError`."""
        try:
            return self.validated(rig, **arguments)
        except pydantic.ValidationError as invalid:
            error = ToolError(f"{self.name}: {_explained(invalid, arguments)}")
            # A NaN is a fault in the program's own arithmetic, which no second try would mend.
            if any("finite" in problem["msg"] for problem in invalid.errors()):
                raise error from None
        except ToolError as refusal:
            error = refusal
        returns = self.signature.return_annotation
        if isinstance(returns, type) and issubclass(returns, Result):
            return returns.failure(ApiError(error.code, str(error)))
        raise error


def _explained(error: pydantic.ValidationError, arguments: Mapping[str, object]) -> str:
    whole = next((type(given).__name__ for given in arguments.values() if isinstance(given, Result)), None)
    return f"a {whole} was given whole. Pass its `.value`, or for a set one of those." if whole else explain(error)


TOOLS: dict[str, Tool] = {}

_CONFIG = pydantic.ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)


def tool[Function: Callable[..., object]](function: Function, *, namespaced: bool = False) -> Function:
    """Offers a function to programs. Other tools call it directly, and see its failures as exceptions."""
    signature = inspect.signature(function)
    public = signature.replace(parameters=list(signature.parameters.values())[1:])
    validated = pydantic.validate_call(config=_CONFIG)(function)
    TOOLS[function.__name__] = Tool(function.__name__, public, validated, namespaced)
    return function


def namespaced_tool[Function: Callable[..., object]](function: Function) -> Function:
    """Offers a function to programs under the benchmark's name."""
    return tool(function, namespaced=True)


def tools_for(embodiment: str) -> dict[str, Tool]:
    """Returns the tools by the names that programs call them."""
    return {f"{embodiment}.{name}" if tool.namespaced else name: tool for name, tool in TOOLS.items()}
