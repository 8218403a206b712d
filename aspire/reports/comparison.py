"""A picture of a failure above its repair."""

import io
import textwrap

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from aspire.episodes.record import read_calls, read_recording
from aspire.evaluation.evaluator import Episode
from aspire.evaluation.pools import Pool
from aspire.evaluation.tasks import benchmark_of

_COLUMNS = 4
_FRAME = (480, 307)
_MARGIN = 8
_CAPTION_HEIGHT = 34
_ROW_HEIGHT = _CAPTION_HEIGHT + _FRAME[1]


def draw_comparison(pool: Pool, failure: Episode, repair: Episode) -> bytes:
    """Returns a PNG with one row of keyframes for each of two episodes, rendered from their records."""
    size = (_MARGIN + _COLUMNS * (_FRAME[0] + _MARGIN), _CAPTION_HEIGHT + 2 * _ROW_HEIGHT + _MARGIN)
    sheet = Image.new("RGB", size, "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(18)
    task, diagnosis = failure.trial.task, failure.outcome.diagnosis
    assert diagnosis
    title = f"{task}, seed {failure.trial.seed}, {failure.outcome.track}: {benchmark_of(task).instruction(task)}"
    pen.text((_MARGIN, _MARGIN), title, "black", font)
    rows = [
        (failure, f"First program: {diagnosis.failure}. {diagnosis.summary}", "firebrick"),
        (repair, "Frozen program: solved.", "darkgreen"),
    ]
    for row, (episode, caption, colour) in enumerate(rows):
        top = _CAPTION_HEIGHT + row * _ROW_HEIGHT
        pen.text((_MARGIN, top + _MARGIN), textwrap.shorten(caption, 200), colour, font)
        ticks = _key_ticks(episode)
        for column, frame in enumerate(pool.draw(episode.trial, read_recording(episode.path), ticks)):
            left = _MARGIN + column * (_FRAME[0] + _MARGIN)
            sheet.paste(Image.fromarray(frame).resize(_FRAME), (left, top + _CAPTION_HEIGHT))
            corner = (left + _MARGIN, top + _ROW_HEIGHT - 28)
            pen.text(corner, f"tick {ticks[column]}", "white", font, stroke_width=2, stroke_fill="black")
    png = io.BytesIO()
    sheet.save(png, "PNG")
    return png.getvalue()


def _key_ticks(episode: Episode) -> list[int]:
    """Returns the ends of motions that are spread over the episode, the last one included."""
    ends = sorted({0, *(call.ticks[1] for call in read_calls(episode.path))})
    return [ends[round(index)] for index in np.linspace(0, len(ends) - 1, _COLUMNS)]
