"""Lays out frames with captions, as one picture."""

import io
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

COLUMNS = 4

_FRAME = (480, 307)
_MARGIN = 8
_LINE_HEIGHT = 30


class Panel(NamedTuple):
    """A frame, and the words in its corner."""

    image: Image.Image
    label: str
    colour: str = "white"


class Section(NamedTuple):
    """Panels under a heading."""

    heading: str
    colour: str
    panels: Sequence[Panel] = ()


def lay_out(sections: Sequence[Section]) -> Image.Image:
    """Returns the sections one below the other, with four panels in a row."""
    step_x, step_y = (size + _MARGIN for size in _FRAME)
    heights = [_LINE_HEIGHT + -(-len(section.panels) // COLUMNS) * step_y for section in sections]
    sheet = Image.new("RGB", (_MARGIN + COLUMNS * step_x, sum(heights)), "white")
    pen, top = ImageDraw.Draw(sheet), 0
    for section, height in zip(sections, heights, strict=True):
        pen.text((_MARGIN, top + 5), textwrap.shorten(section.heading, 210), section.colour, ImageFont.load_default(18))
        for index, panel in enumerate(section.panels):
            row, column = divmod(index, COLUMNS)
            left, upper = _MARGIN + column * step_x, top + _LINE_HEIGHT + row * step_y
            sheet.paste(panel.image.resize(_FRAME), (left, upper))
            write(pen, (left + _MARGIN, upper + _FRAME[1] - 26), textwrap.shorten(panel.label, 58), panel.colour)
        top += height
    return sheet


def write(pen: ImageDraw.ImageDraw, corner: tuple[float, float], text: str, colour: str) -> None:
    """Writes on a photograph, with an outline that keeps the words legible."""
    pen.text(corner, text, colour, ImageFont.load_default(16), stroke_width=2, stroke_fill="black")


def encoded(image: Image.Image, kind: str) -> bytes:
    """Returns a picture as the content of a PNG or JPEG file."""
    file = io.BytesIO()
    image.save(file, kind, quality=88, compress_level=2)
    return file.getvalue()
