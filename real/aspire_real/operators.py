"""The person beside a robot, who allows each trial and judges it."""

import os
import select
import sys
import termios
from collections.abc import Callable
from typing import Protocol

from aspire.contracts.trials import Judgement
from aspire_real.errors import Cause, RigError

_ANSWERS: dict[str, Judgement] = {"y": "yes", "n": "no", "u": "uncertain"}


class Operator(Protocol):
    """Each request returns once it has been met, and raises `RigError` if the operator ends the session instead."""

    def confirm(self, request: str) -> None:
        """Asks leave for something that moves the robot."""

    def set_up(self, seed: int, instruction: str) -> None:
        """Has a scene laid out, the same for the same seed."""

    def judge(self) -> Judgement: ...


class TerminalOperator:
    """Asks on standard error, and reads standard input. No answer is never taken for a yes.

    Args:
        raise_if_interrupted: Called while it waits.
    """

    def __init__(self, raise_if_interrupted: Callable[[], None]) -> None:
        self._raise_if_interrupted = raise_if_interrupted

    def confirm(self, request: str) -> None:
        while (answer := self._ask(f"{request}\nEnter goes on, and q ends: ")) not in ("", "y", "yes"):
            if answer in ("q", "quit", "n", "no"):
                raise RigError("operator", Cause.INTERRUPTED, "The operator has ended the session.")

    def set_up(self, seed: int, instruction: str) -> None:
        self.confirm(f"Lay out scene {seed}, as before if it has come up before, and stand clear. Task: {instruction}")

    def judge(self) -> Judgement:
        try:
            while True:
                answer = self._ask("Is the task solved? yes, no or uncertain [y/n/u]: ")
                if answer[:1] in _ANSWERS and _ANSWERS[answer[0]].startswith(answer):
                    return _ANSWERS[answer[0]]
        except RigError:  # The trial still gets its record.
            return "uncertain"

    def _ask(self, question: str) -> str:
        if os.isatty(0):
            termios.tcflush(0, termios.TCIFLUSH)  # A key that was pressed earlier is no answer to this.
        print(question, end="", file=sys.stderr, flush=True)
        line = b""
        while not line.endswith(b"\n"):
            self._raise_if_interrupted()
            if select.select([0], [], [], 0.1)[0]:
                if not (byte := os.read(0, 1)):
                    raise RigError("operator", Cause.INTERRUPTED, "Nobody answers: standard input is closed.")
                line += byte
        return line.decode(errors="replace").strip().lower()
