"""The providers `sam2` and `sam3`. They look at the colour image alone."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from aspire.contracts.errors import ErrorCode, ToolError
from aspire.contracts.kinematics import ArmChain
from aspire.contracts.providers import Box, Frame, Match
from aspire.contracts.trials import PerceptionData, PerceptionSettings
from aspire.providers.sam import weights
from aspire.providers.sam.prompts import NetworkName, Prompt
from aspire.providers.sam.sharing import shared

_MOST_PIXELS = 256  # The model's memory grows with their square, and all episodes share it.


class _Sam:
    _name: ClassVar[str]
    _main: ClassVar[NetworkName]
    _for_points: ClassVar[NetworkName]

    def __init__(self, chains: Mapping[str, ArmChain], data: PerceptionData) -> None:
        self._data = data
        shared(self._main, data)  # Loading it is no part of a program's time.

    @classmethod
    def locate(cls, settings: PerceptionSettings) -> PerceptionData:
        return weights.locate(cls._name, settings.weights[cls._name])

    def segment_points(self, frame: Frame, pixels: Sequence[tuple[int, int]]) -> list[Match]:
        if len(pixels) > _MOST_PIXELS:
            raise ToolError(f"{self._name} takes at most {_MOST_PIXELS} points, all on one object.")
        return shared(self._for_points, self._data).ask(frame.rgb, Prompt(pixels=tuple(pixels)))

    def segment_box(self, frame: Frame, box: Box) -> list[Match]:
        return shared(self._for_points, self._data).ask(frame.rgb, Prompt(box=box))


class Sam2Segmenter(_Sam):
    """Finds what points or a box mark."""

    _name, _main, _for_points = "sam2", "Sam2", "Sam2"

    def segment_text(self, frame: Frame, text: str) -> list[Match]:
        raise ToolError(
            "sam2 reads no text. Use segment_points or segment_box, or run with --perception sam3 or exemplar.",
            ErrorCode.UNSUPPORTED,
        )


class Sam3Segmenter(_Sam):
    """Finds what a text names. Its second model, for points and boxes, is loaded when a program first gives some."""

    _name, _main, _for_points = "sam3", "Sam3", "Sam3Tracker"

    def segment_text(self, frame: Frame, text: str) -> list[Match]:
        return shared(self._main, self._data).ask(frame.rgb, Prompt(text=text))
