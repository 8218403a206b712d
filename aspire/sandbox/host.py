"""Serves one sandboxed program's requests, and holds it to its limits."""

import io
import json
import math
import re
import socket
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Annotated, BinaryIO

from pydantic import Field, JsonValue, TypeAdapter, ValidationError

from aspire.contracts.errors import EngineError, ToolError
from aspire.contracts.trials import Limits, Program
from aspire.sandbox.channel import HostEnd, MessageError
from aspire.sandbox.check import compiled
from aspire.sandbox.ending import ProgramStoppedError, Stack, TerminationReason, is_program_file, skill_file
from aspire.sandbox.plain import plain
from aspire.sandbox.process import ForkServer
from aspire.stopwatch import charged_to

_STACK: TypeAdapter[Stack] = TypeAdapter(
    list[tuple[Annotated[str, Field(max_length=200)], Annotated[int, Field(ge=0, lt=10**9)]]]
)
_MAX_MESSAGE_CHARACTERS = 2000
_TIMEOUT_SLACK_S = 0.1  # Spares a system call for each message.


class BadCallError(TypeError):
    """The arguments of a call do not fit the tool's signature."""


@dataclass(frozen=True)
class Tools:
    """What a program can call. `call` may raise `ToolError` or `BadCallError`, which the program then sees."""

    names: Sequence[str]
    embodiment: str
    call: Callable[[str, Sequence[object], Mapping[str, object], Stack], object]


@dataclass(frozen=True)
class Ending:
    """How a program ended, where, what it left, and which skills it called."""

    reason: TerminationReason
    message: str
    stack: Stack
    result: JsonValue
    output: str
    skills: tuple[str, ...] = ()


def run_program(server: ForkServer, program: Program, tools: Tools, limits: Limits) -> Ending:
    """Checks a program and runs it to its end, whatever that is."""
    session = _Session(program, tools, limits)
    try:
        code = compiled(program.source)
        skills = {name: compiled(source, skill_file(name)) for name, source in program.skills.items()}
        job = {"tools": tools.names, "embodiment": tools.embodiment, "program": code, "skills": skills}
        with server.child(limits) as (connection, crash_report), closing(HostEnd(connection)) as channel:
            return session.serve(job, connection, channel, crash_report)
    except ProgramStoppedError as stop:
        return session.ending(stop.reason, str(stop), stop.stack)


class _Session:
    def __init__(self, program: Program, tools: Tools, limits: Limits) -> None:
        self._program = program
        self._tools = tools
        self._limits = limits
        self.output = io.StringIO()
        self.stack: Stack = []
        self._called: dict[str, None] = {}

    def ending(self, reason: TerminationReason, message: str, stack: Stack, result: JsonValue = None) -> Ending:
        return Ending(reason, message, stack or self.stack, result, self.output.getvalue(), tuple(self._called))

    def serve(self, job: object, connection: socket.socket, channel: HostEnd, crash_report: BinaryIO) -> Ending:
        deadline = time.monotonic() + self._limits.wall_s
        connection.settimeout(self._limits.wall_s)
        try:
            channel.send(job)
            while (remaining_s := deadline - time.monotonic()) > 0:
                if remaining_s < (connection.gettimeout() or math.inf) - _TIMEOUT_SLACK_S:
                    connection.settimeout(remaining_s)
                if ending := self._answer(channel):
                    return ending
        except TimeoutError:
            pass
        except (EOFError, ConnectionError):
            raise self._cause_of_death(crash_report) from None
        except (MessageError, ValidationError) as error:
            raise ProgramStoppedError(TerminationReason.CRASHED, f"The program broke its channel. {error}") from None
        raise ProgramStoppedError(TerminationReason.WALL_LIMIT, f"The episode took over {self._limits.wall_s:g} s.")

    def _answer(self, channel: HostEnd) -> Ending | None:
        with charged_to("program"):
            message = channel.receive()
        match message:
            case [str(kind), stack, *content]:
                self.stack = _STACK.validate_python(stack)
            case _:
                raise MessageError("The message has no kind.")
        match kind, *content:
            case "call", str(name), list(args), dict(kwargs) if name in self._tools.names:
                channel.send(self._call(name, args, kwargs))
            case "fetch", int(handle) if 0 <= handle < len(channel.deferred):
                channel.send(["ok", channel.deferred[handle].compute()])
            case "skill", str(name) if name in self._program.skills:
                self._called[name] = None
            case "print", str(text):
                self._print(str(plain(text)))
            case "end", str(reason), str(message), result if reason in list(TerminationReason):
                return self._end(TerminationReason(reason), message, plain(result))
            case _:
                raise MessageError("The message is of no known kind.")
        return None

    def _call(self, name: str, args: list[object], kwargs: dict[str, object]) -> list[object]:
        try:
            return ["ok", self._tools.call(name, args, kwargs, self.stack)]
        except BadCallError as error:
            return ["TypeError", str(error)]
        except ToolError as error:
            return ["ValueError", str(error)]

    def _print(self, text: str) -> None:
        room = self._limits.output_characters - self.output.tell()
        self.output.write(text[:room])
        if len(text) > room:
            message = f"The program printed more than {self._limits.output_characters:,} characters."
            raise ProgramStoppedError(TerminationReason.OUTPUT_LIMIT, message)

    def _end(self, reason: TerminationReason, message: str, result: JsonValue) -> Ending:
        if len(json.dumps(result)) > self._limits.output_characters:
            message = f"`result` takes more than {self._limits.output_characters:,} characters as JSON."
            raise ProgramStoppedError(TerminationReason.OUTPUT_LIMIT, message)
        shortened = str(plain(message[:_MAX_MESSAGE_CHARACTERS]))
        return self.ending(reason, shortened, self.stack, result)

    def _cause_of_death(self, crash_report: BinaryIO) -> Exception:
        crash_report.seek(0)
        report = crash_report.read().decode(errors="replace")
        frames = re.findall(r'File "(.*?)", line (\d{1,9})', report.split("Stack (most recent call first)")[-1])
        stack = [(file, int(line)) for file, line in reversed(frames) if is_program_file(file)]
        if report.startswith("Stack"):
            message = f"The program computed for more than {self._limits.cpu_s} s. Is a loop endless?"
            return ProgramStoppedError(TerminationReason.CPU_LIMIT, message, stack)
        if report:
            return ProgramStoppedError(TerminationReason.CRASHED, report.splitlines()[0][:200], stack)
        return EngineError(
            "The program's process was killed from outside, perhaps because the machine is out of memory."
        )
