"""The person at the robot."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple


class Instruction(NamedTuple):
    """One of the profile's actions on one part. In a validation, they are also asked to `move` and to `cover`."""

    part: str
    action: str
    text: str


class Question(NamedTuple):
    """A question for a yes or a no.

    Attributes:
        topic: Whether an `edit` may be made; whether a setting or a file was changed `on_purpose`; whether a camera's
            `label` has this `value`; whether all are `clear` of the arms; or whether it was this side that `moved`.
    """

    topic: Literal["edit", "on_purpose", "label", "clear", "moved"]
    text: str
    subject: str = ""
    value: str = ""


class Operator:
    """Nobody: one who does nothing, and says no to everything."""

    def say(self, message: str) -> None:
        """Hears how the work is going."""

    def agrees(self, question: Question) -> bool:
        return False

    def does(self, instruction: Instruction) -> bool:
        """Returns once it is done, or False if it cannot be."""
        return False

    @contextmanager
    def helping(self, instruction: Instruction) -> Iterator[None]:
        """Keeps doing something for the length of a block."""
        yield
