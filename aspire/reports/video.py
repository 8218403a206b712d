"""An episode as an MP4. Run as a module, it is a helper that draws its share of the frames."""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from typing import BinaryIO, Self

from aspire.episodes.record import read_info, read_outcome
from aspire.evaluation.progress import Progress
from aspire.evaluation.tasks import benchmark_of
from aspire.files import write_file
from aspire.reports.evidence import Evidence

# A helper loads the scene again, which takes about as long as drawing this many frames.
_FRAMES_WORTH_A_HELPER = 60


def video_file(camera: str) -> str:
    """Returns the place of a camera's video in `media/`."""
    return f"videos/{camera}.mp4"


class Video:
    """A stored episode in real time, with a frame for `every` so many ticks.

    Args:
        cores: Mesa draws these scenes on little more than one, so other processes take turns with this one. They begin
            to load the scene at once.
    """

    def __init__(self, record: Path, camera: str, every: int, cores: int = 1) -> None:
        outcome = read_outcome(record)
        self._camera, self._every = camera, every
        self._ticks = [*range(0, outcome.ticks, every), outcome.ticks]
        # A real trial's frames are stored, and not drawn.
        turns = 1 if outcome.verdict else min(cores, len(self._ticks) // _FRAMES_WORTH_A_HELPER)
        self._cleanup = ExitStack()
        self._helpers = [None, *(self._start_helper(record, self._ticks[turn::turns]) for turn in range(1, turns))]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def write(self, evidence: Evidence, file: Path, progress: Progress) -> Path:
        """Draws and encodes the frames."""
        import imageio_ffmpeg

        progress.begin("video", len(self._ticks))
        first, rate = evidence.frame(self._camera, 0), 1 / (self._every * evidence.tick_s)
        options, length = ["-preset", "veryfast", "-movflags", "+faststart"], len(first.tobytes())
        with tempfile.TemporaryDirectory() as scratch:
            draft = Path(scratch, file.name)
            encoder = imageio_ffmpeg.write_frames(str(draft), first.size, fps=rate, output_params=options)
            with closing(encoder):
                encoder.send(None)
                for index, tick in enumerate(self._ticks):
                    helper = self._helpers[index % len(self._helpers)]
                    sent = helper.read(length) if helper else b""  # One that has died costs only time.
                    encoder.send(sent if len(sent) == length else evidence.frame(self._camera, tick).tobytes())
                    progress.advance()
            write_file(file, draft.read_bytes())
        return file

    def _start_helper(self, record: Path, ticks: list[int]) -> BinaryIO:
        """Frames have a pipe of their own, since libraries print. It also keeps the helper one frame ahead at most."""
        ours, theirs = os.pipe()
        helper = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(theirs), record, self._camera, *map(str, ticks)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[theirs],
        )
        os.close(theirs)
        self._cleanup.enter_context(helper)
        self._cleanup.callback(helper.kill)
        return self._cleanup.enter_context(os.fdopen(ours, "rb"))


def _help(pipe: str, record: str, camera: str, *ticks: str) -> None:
    task = read_info(Path(record)).task
    evidence = Evidence(benchmark_of(task).open(task), Path(record))
    with os.fdopen(int(pipe), "wb") as frames:
        for tick in ticks:
            frames.write(evidence.frame(camera, int(tick)).tobytes())


if __name__ == "__main__":
    _help(*sys.argv[1:])
