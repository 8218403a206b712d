"""A picture of a failure above its repair."""

import numpy as np
from PIL import Image

from aspire.episodes.record import read_calls, read_recording
from aspire.evaluation.evaluator import Episode
from aspire.evaluation.pools import Pool
from aspire.evaluation.tasks import benchmark_of
from aspire.reports.sheets import COLUMNS, Panel, Section, encoded, lay_out


def draw_comparison(pool: Pool, failure: Episode, repair: Episode) -> bytes:
    """Returns a PNG with one row of keyframes for each of two episodes, rendered from their records."""
    task, diagnosis = failure.trial.task, failure.outcome.diagnosis
    assert diagnosis
    title = f"{task}, seed {failure.trial.seed}, {failure.outcome.track}: {benchmark_of(task).instruction(task)}"
    sections = [
        Section(title, "black"),
        Section(f"First program: {diagnosis.failure}. {diagnosis.summary}", "firebrick", _row(pool, failure)),
        Section("Frozen program: solved.", "darkgreen", _row(pool, repair)),
    ]
    return encoded(lay_out(sections), "PNG")


def _row(pool: Pool, episode: Episode) -> list[Panel]:
    """Shows the ends of motions that are spread over the episode, the last one included."""
    ends = sorted({0, *(call.ticks[1] for call in read_calls(episode.path))})
    ticks = [ends[round(index)] for index in np.linspace(0, len(ends) - 1, COLUMNS)]
    frames = pool.draw(episode.trial, read_recording(episode.path), ticks)
    return [Panel(Image.fromarray(frame), f"tick {tick}") for frame, tick in zip(frames, ticks, strict=True)]
