"""Draws a stored episode on a worker that already has its task loaded."""

import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from aspire.contracts.errors import InputError
from aspire.episodes.record import Manifest
from aspire.evaluation.evaluator import Episode
from aspire.evaluation.pools import Pool
from aspire.evaluation.worker import Worker
from aspire.files import read_stored, write_folder
from aspire.reports.evidence import Evidence


def draw[Drawn](pool: Pool, episode: Episode, picture: Callable[[Evidence], Drawn]) -> Drawn:
    """Returns what `picture` makes of an episode. The record is sent along, so the worker needs no shared folder."""
    names = read_stored(episode.path / "manifest.json", Manifest).files
    files = {name: (episode.path / name).read_bytes() for name in names}
    task = episode.trial.task
    (drawing,) = pool.submit(task, [partial(_draw_here, task, files, picture)], urgent=True)
    if isinstance(drawn := drawing.result(), InputError):
        raise drawn
    return drawn


def _draw_here[Drawn](
    task: str, files: Mapping[str, bytes], picture: Callable[[Evidence], Drawn], worker: Worker
) -> Drawn | InputError:
    with tempfile.TemporaryDirectory() as scratch:
        write_folder(folder := Path(scratch, "record"), files)
        try:
            return picture(Evidence(worker.simulator(task), folder))
        except InputError as error:
            return error  # Raised here, it would count as a failure of the worker.
