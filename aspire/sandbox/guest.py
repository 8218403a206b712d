"""What runs inside the sandbox: the program, its skills, and stubs that forward tool calls to the host."""

import builtins
import marshal
import socket
import sys
import traceback
from collections.abc import Callable, Iterable
from types import FrameType, SimpleNamespace
from typing import Any

from numpy.typing import NDArray
from pydantic import ValidationError

from aspire.contracts.errors import ToolError, explain
from aspire.contracts.motion import RUNNING_EMBODIMENT
from aspire.contracts.results import PROGRAM_TYPES
from aspire.contracts.values import Value
from aspire.sandbox.channel import GuestEnd, MessageError, Remote
from aspire.sandbox.ending import Stack, TerminationReason, is_program_file
from aspire.sandbox.plain import plain, shape_of

_LISTED_NUMBERS = 2000
_PRINTED_CHUNK = 100_000
# `open` is for numpy, which looks for it here. The kernel refuses it, and so the program learns the true cause.
_BUILTINS = """
    abs all any bin bool bytes callable chr complex dict divmod enumerate filter float format frozenset getattr
    hasattr hash hex int isinstance issubclass iter len list map max min next object oct open ord pow print range
    repr reversed round set slice sorted str sum tuple type zip
""".split()  # noqa: SIM905


def tune(value: float, low: float, high: float) -> float:
    """Returns `value`, and marks it as a constant that the search may move between `low` and `high`."""
    return value


def predefined() -> dict[str, Any]:
    """Returns what a program can name without defining it, apart from the tools."""
    return {
        **{name: getattr(builtins, name) for name in _BUILTINS},
        **{k: v for k, v in vars(builtins).items() if isinstance(v, type) and issubclass(v, BaseException)},
        **{kind.__name__: kind for kind in (*PROGRAM_TYPES, *Value.types.values())},
        **{"tune": tune, "exit": sys.exit, "quit": sys.exit},
    }


def _listed(array: NDArray[Any]) -> object:
    return array.tolist() if array.size <= _LISTED_NUMBERS else shape_of(array)


def _program_stack(frames: Iterable[tuple[FrameType, int]]) -> Stack:
    return [(frame.f_code.co_filename, line) for frame, line in frames if is_program_file(frame.f_code.co_filename)]


def _calling_stack() -> Stack:
    frames, frame = [], sys._getframe(3)
    while frame.f_back and frame.f_code is not Guest.run.__code__:
        frames.append((frame, frame.f_lineno))
        frame = frame.f_back
    return _program_stack(reversed(frames))


class Guest:
    """Runs the one program that the host sends."""

    def __init__(self, connection: socket.socket) -> None:
        self._channel = GuestEnd(connection)
        Remote.fetch = lambda handle: self._ask("fetch", handle)

    def run(self) -> None:
        job = self._channel.receive()
        RUNNING_EMBODIMENT.set(job["embodiment"])
        sys.stdout = sys.stderr = SimpleNamespace(write=self._print, flush=lambda: None)
        skills = SimpleNamespace()
        shared = self._globals(job["tools"], skills)
        scope = dict(shared)
        ending: tuple[TerminationReason, str, Stack] = (TerminationReason.COMPLETED, "", [])
        try:
            for name, code in job["skills"].items():
                skill_scope = dict(shared)
                exec(marshal.loads(code), skill_scope)
                setattr(skills, name, self._announced(name, skill_scope[name]))
            exec(marshal.loads(job["program"]), scope)
        except BaseException as error:  # noqa: BLE001  (Whatever the program raises is its result.)
            ending = _describe(error, scope)
        reason, message, stack = ending
        try:
            self._channel.send(["end", stack, reason, message, plain(scope.get("result"), _listed)])
        except (MessageError, MemoryError):
            self._channel.send(["end", stack, TerminationReason.OUTPUT_LIMIT, "`result` is too large.", None])

    def _globals(self, tools: list[str], skills: SimpleNamespace) -> dict[str, Any]:
        def load(name: str, *details: Any) -> object:
            # numpy's own C code imports through the calling frame, so this cannot be limited to what check() allows.
            return skills if name == "skills" else __import__(name, *details)

        shared: dict[str, Any] = {"__name__": "__main__", "__builtins__": predefined() | {"__import__": load}}
        for tool in tools:
            namespace, _, name = tool.rpartition(".")
            (vars(shared.setdefault(namespace, SimpleNamespace())) if namespace else shared)[name] = self._stub(tool)
        return shared

    def _announced(self, name: str, skill: Callable[..., Any]) -> Callable[..., Any]:
        """Tells the host of a skill's first call, since one that only computes shows in no tool call."""
        called = False

        def announcing(*args: Any, **kwargs: Any) -> Any:
            nonlocal called
            if not called:
                called = True
                self._tell("skill", name)
            return skill(*args, **kwargs)

        return announcing

    def _stub(self, name: str) -> Callable[..., Any]:
        return lambda *args, **kwargs: self._ask("call", name, args, kwargs)

    def _print(self, text: str) -> None:
        for start in range(0, len(text), _PRINTED_CHUNK):
            self._tell("print", text[start : start + _PRINTED_CHUNK])

    def _tell(self, kind: str, *content: object) -> None:
        self._channel.send([kind, _calling_stack(), *content])

    def _ask(self, kind: str, *content: object) -> Any:
        self._tell(kind, *content)
        match self._channel.receive():
            case ["TypeError", message]:
                raise TypeError(message)
            case ["ValueError", message]:
                raise ToolError(message)
            case [_, answer]:
                return answer


def _describe(error: BaseException, scope: dict[str, Any]) -> tuple[TerminationReason, str, Stack]:
    if isinstance(error, MemoryError):
        scope.clear()  # Frees enough to say so.
        traceback.clear_frames(error.__traceback__)
    stack = _program_stack(traceback.walk_tb(error.__traceback__))
    try:
        text = str(error)
    except (ValueError, RecursionError):
        text = "its value is too large to show"
    match error:
        case SystemExit(code=None | 0):
            return TerminationReason.COMPLETED, "", []
        case MemoryError():
            return TerminationReason.MEMORY_LIMIT, "The program asked for more memory than it may use.", stack
        case ValidationError():
            return TerminationReason.INVALID_VALUE, f"{error.title}: {explain(error)}", stack
        case ToolError():
            return TerminationReason.INVALID_VALUE, text, stack
        case PermissionError() | FileNotFoundError():
            return TerminationReason.FORBIDDEN, f"A program cannot reach files or the network ({text}).", stack
    return TerminationReason.EXCEPTION, f"{type(error).__name__}: {text}", stack
