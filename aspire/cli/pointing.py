"""Teaching by points on one frame, whatever robot it came from."""

import io
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from PIL import Image, ImageDraw

from aspire.cli.output import show, show_json
from aspire.contracts.errors import InputError
from aspire.contracts.kinematics import ArmChain
from aspire.contracts.providers import Frame
from aspire.files import make_results_folder, write_file
from aspire.providers.exemplar.clicked import teach_by_clicks
from aspire.providers.phrases import is_name
from aspire.reports.overlays import Marked
from aspire.reports.sheets import write

_LONGEST_NAME, _MOST_POINTS = 200, 100
_RULED_EVERY = 50
_ENTER, _ESCAPE = 13, 27


class Request(NamedTuple):
    """What the user wants taught. With neither pixels nor a window, only the frame is wanted."""

    name: str
    pixels: list[tuple[int, int]]
    window: bool

    @classmethod
    def of(cls, name: str | None, points: Sequence[str], window: bool) -> Self:
        """Checks the command line, before a robot or a simulator is started for it."""
        if (points or window) and not (name and len(name) <= _LONGEST_NAME and name.isprintable() and is_name(name)):
            raise InputError(f"Name the object in up to {_LONGEST_NAME} printable characters, such as 'green mug'.")
        if window and not os.environ.get("DISPLAY"):
            raise InputError("--click needs a display. Leave it out to get the frame as a file, then use --point X,Y.")
        if len(points) > _MOST_POINTS:
            raise InputError(f"{len(points)} points pass the limit of {_MOST_POINTS}. Three are usually enough.")
        return cls(" ".join((name or "").split()), list(map(_pixel, points)), window)


def teach_object(request: Request, frame: Frame, chains: Mapping[str, ArmChain], folder: Path, as_json: bool) -> None:
    """Adds an example to a folder, and leaves there a picture of what was taken for the object."""
    make_results_folder(folder)
    pixels = request.pixels + (_clicked(frame, request.name) if request.window else [])
    if not pixels:
        picture = _save(_ruled(frame), folder / "frame.png")
        if as_json:
            return show_json({"taught": [], "picture": str(picture)})
        return show(f"The frame is in {picture}. Run this again with a name, and --point X,Y for three of its pixels.")
    example, mask = teach_by_clicks(folder, request.name, frame, chains, pixels)
    marked = Marked(frame.rgb)
    marked.mask(mask, example.name)
    picture = _save(marked.image, folder / "taught.png")
    if as_json:
        files = {"picture": str(picture), "file": str(folder / example.file)}
        return show_json({"taught": [example.name], "extents_m": example.measures_m[:3], **files})
    size = " x ".join(f"{100 * extent:.1f}" for extent in example.measures_m[:3])
    return show(f"Taught {example.name}, {size} cm. If {picture} shows something else, delete {folder / example.file}.")


def _pixel(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\(?\s*([0-9]{1,6})\s*[, ]\s*([0-9]{1,6})\s*\)?", text.strip())):
        raise InputError(f"Cannot read {text!r} as a pixel. Give whole numbers from the top left, such as 412,236.")
    return int(found[1]), int(found[2])


def _clicked(frame: Frame, name: str) -> list[tuple[int, int]]:
    import cv2

    title, image = f"Click on the {name}, then press Enter", np.ascontiguousarray(frame.rgb[..., ::-1])
    pixels: list[tuple[int, int]] = []

    def note(event: int, x: int, y: int, *_: object) -> None:
        if event == cv2.EVENT_LBUTTONDOWN:
            pixels.append((x, y))
            cv2.drawMarker(image, (x, y), (0, 255, 0))

    cv2.namedWindow(title, cv2.WINDOW_GUI_NORMAL | cv2.WINDOW_AUTOSIZE)
    cv2.setMouseCallback(title, note)
    key = -1
    while key not in (_ENTER, _ESCAPE):
        cv2.imshow(title, image)
        key = cv2.waitKey(30)
        key = key if cv2.getWindowProperty(title, cv2.WND_PROP_VISIBLE) > 0 else _ESCAPE
    cv2.destroyAllWindows()
    if key == _ESCAPE or not pixels:
        raise InputError("Nothing was taught: click on the object, then press Enter.")
    return pixels


def _ruled(frame: Frame) -> Image.Image:
    """Marks coordinates, so that an agent can read pixels off the picture."""
    image = Image.fromarray(frame.rgb).copy()
    pen = ImageDraw.Draw(image, "RGBA")
    for x in range(_RULED_EVERY, image.width, _RULED_EVERY):
        pen.line([(x, 0), (x, image.height)], "#00ffff40")
        write(pen, (x + 2, 0), str(x), "cyan")
    for y in range(_RULED_EVERY, image.height, _RULED_EVERY):
        pen.line([(0, y), (image.width, y)], "#00ffff40")
        write(pen, (2, y), str(y), "cyan")
    return image


def _save(image: Image.Image, file: Path) -> Path:
    encoded = io.BytesIO()
    image.save(encoded, "png")
    write_file(file, encoded.getvalue())
    return file
