"""Runs a stored episode's commands again, and writes its media."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np

from aspire.contracts.errors import PhysicsDivergedError, UnknownNameError
from aspire.contracts.trials import Model
from aspire.episodes.record import check_record, read_info
from aspire.evaluation.identity import environment
from aspire.evaluation.progress import Progress
from aspire.evaluation.tasks import benchmark_of, resolve_tasks
from aspire.files import make_results_folder, write_file
from aspire.reports.evidence import Evidence, picture_files
from aspire.reports.sheets import encoded
from aspire.reports.video import Video, video_file


class Reproduction(Model):
    """Whether the recorded commands gave the recorded states, bit for bit as stored, and the recorded success.

    Attributes:
        changed: What differs between the environment that ran the episode and this one.
    """

    reproduced: bool
    ticks: int
    first_different_tick: int | None
    largest_difference: float
    changed: list[str]

    def __str__(self) -> str:
        if self.reproduced:
            return f"the commands reproduce all {self.ticks} ticks and the outcome."
        what = "the outcome differs"
        if self.first_different_tick is not None:
            what = f"the states differ from tick {self.first_different_tick} on, by up to {self.largest_difference:.1e}"
        return f"NOT reproduced: {what}. Changed since the episode ran: {', '.join(self.changed) or 'nothing known'}."


class Replay:
    """A stored episode with a simulator of its own.

    Example:
        with Replay(Path("results/run/episodes/robosuite/cube_stack/seed101-KEY")) as replay:
            assert replay.check().reproduced
            replay.evidence.contact_sheet().show()
    """

    def __init__(self, folder: Path) -> None:
        check_record(folder)
        self.info = read_info(folder)
        (task,) = resolve_tasks([self.info.task])
        self._simulator = benchmark_of(task).open(task)
        self.evidence = Evidence(self._simulator, folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._simulator.close()

    def check(self) -> Reproduction | None:
        """Sends the recorded commands from the recorded start, and compares. A real robot's are never sent again."""
        if self.evidence.outcome.verdict:
            return None
        simulator, info, recorded = self._simulator, self.info, self.evidence.recording
        simulator.reset(info.seed, info.conditions.start, info.tick_limit)
        solved = False
        with suppress(PhysicsDivergedError):  # Then the episode ended that way too, or the states will differ.
            simulator.repeat(recorded)
            solved = simulator.task_success()
        gaps = np.abs(simulator.recording()["qpos"].astype(recorded["qpos"].dtype) - recorded["qpos"]).max(axis=1)
        here = environment(info.task, info.conditions)
        return Reproduction(
            reproduced=not gaps.any() and solved == self.evidence.outcome.task_success,
            ticks=simulator.ticks,
            first_different_tick=int(np.flatnonzero(gaps)[0]) if gaps.any() else None,
            largest_difference=float(gaps.max()),
            changed=[name for name in here if here[name] != info.environment.get(name)],
        )

    def write_media(
        self, folder: Path, camera: str, pictures: bool, video: Video | None, progress: Progress
    ) -> list[Path]:
        """Writes the pictures and the video. Returns the files."""
        if camera not in self._simulator.robot.cameras:
            raise UnknownNameError.among("camera", camera, self._simulator.robot.cameras)
        if pictures or video:
            make_results_folder(folder)
        files = list(self._write_pictures(folder, camera, progress)) if pictures else []
        if video:
            files.append(video.write(self.evidence, folder / video_file(camera), progress))
        return files

    def _write_pictures(self, folder: Path, camera: str, progress: Progress) -> Iterator[Path]:
        evidence = self.evidence
        progress.begin("pictures", len(evidence.calls))
        for index, call in enumerate(evidence.calls):
            for kind, name in picture_files(index, call, camera).items():
                write_file(folder / name, encoded(evidence.picture(index, kind, camera), "JPEG"))
                yield folder / name
            progress.advance()
        write_file(folder / "contact_sheet.jpg", encoded(evidence.contact_sheet(), "JPEG"))
        yield folder / "contact_sheet.jpg"
