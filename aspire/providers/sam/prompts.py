"""What a model is asked."""

from typing import Literal, NamedTuple

from aspire.contracts.providers import Box

# The classes of `networks`, by name, so that asking needs no PyTorch.
NetworkName = Literal["Sam2", "Sam3", "Sam3Tracker"]


class Prompt(NamedTuple):
    """One of: a text, some (column, row) pixels on one object, or a box around it."""

    text: str = ""
    pixels: tuple[tuple[int, int], ...] = ()
    box: Box | None = None
