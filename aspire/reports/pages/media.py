"""Renders an episode's pictures and video when they are first needed."""

import os
import tempfile
from functools import partial
from pathlib import Path

from aspire.contracts.errors import InputError
from aspire.evaluation.progress import Progress
from aspire.evaluation.tasks import resolve_tasks
from aspire.evaluation.worker import Worker
from aspire.evaluation.workers import Workers
from aspire.files import content_hash, write_file
from aspire.reports.evidence import Evidence
from aspire.reports.pages.episode import CAMERA, ShownEpisode
from aspire.reports.pages.run import is_file_in
from aspire.reports.sheets import encoded
from aspire.reports.video import Video

_TICKS_PER_FRAME = 4  # The video's frames take nearly all of an episode's time.


class Media:
    """Keeps what it renders in the record's `media/`, or for a record that is read-only until it is closed.

    Any thread may ask. One worker's thread renders, since a GL context belongs to the thread that made it.
    """

    def __init__(self) -> None:
        self._workers = Workers(1)
        self._scratch = tempfile.TemporaryDirectory(prefix="aspire-media-")
        self._loaded: tuple[Path, Evidence] | None = None

    def close(self) -> None:
        self._workers.stop()
        self._scratch.cleanup()

    def file(self, episode: ShownEpisode, name: str) -> Path:
        """Returns the file of one of `episode.media`."""
        file = episode.folder / "media" / name
        if is_file_in(file, episode.folder):
            return file
        nearest = next(folder for folder in file.parents if folder.exists())
        if not os.access(nearest, os.W_OK) or not file.resolve().is_relative_to(episode.folder.resolve()):
            file = Path(self._scratch.name, content_hash(str(episode.folder)), name)
        if resolve_tasks([episode.info.task]) != [episode.info.task]:
            raise InputError(f"The record names {episode.info.task!r}, which is not one task.")
        (rendering,) = self._workers.pool.submit(episode.info.task, [partial(self._render, episode, name, file)])
        rendering.result()
        return file

    def _render(self, episode: ShownEpisode, name: str, file: Path, worker: Worker) -> None:
        if file.is_file():  # An earlier request was for the same one.
            return
        if not self._loaded or self._loaded[0] != episode.folder:
            self._loaded = None  # If this fails, the simulator no longer holds the last scene.
            self._loaded = episode.folder, Evidence(worker.simulator(episode.info.task), episode.folder)
        evidence = self._loaded[1]
        if name == episode.video:
            Video(episode.folder, CAMERA, _TICKS_PER_FRAME).write(evidence, file, Progress())
        else:
            write_file(file, encoded(evidence.picture(*episode.pictures[name], CAMERA), "JPEG"))
