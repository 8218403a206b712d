"""An episode's page, from its record."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from aspire.episodes.record import Call, check_record, read_calls, read_info, read_outcome, read_output, read_program
from aspire.evaluation.ledger import Scored
from aspire.reports.evidence import picture_files
from aspire.reports.pages.rendering import render
from aspire.reports.pages.run import ShownRun
from aspire.reports.pages.site import Site
from aspire.reports.video import video_file

CAMERA = "agentview"
_CALLS_AT_EACH_END = 100


class ShownCall(NamedTuple):
    """A call, its place in the trace, and the place in `media/` of each kind of picture that it has."""

    number: int
    call: Call
    pictures: dict[str, str]


class ShownEpisode:
    """Reads a record once its files are checked. Of a long trace it keeps the ends, and the call that went wrong."""

    def __init__(self, folder: Path) -> None:
        check_record(folder)
        self.folder, self.info, self.outcome = folder, read_info(folder), read_outcome(folder)
        self.output = read_output(folder)
        program = read_program(folder)
        self.program, self.skills = program.source, program.skills
        calls, wrong = read_calls(folder), self.outcome.diagnosis.call if self.outcome.diagnosis else None
        self.calls = [
            ShownCall(index, call, picture_files(index, call, CAMERA))
            for index, call in enumerate(calls)
            if index == wrong or min(index, len(calls) - 1 - index) < _CALLS_AT_EACH_END
        ]
        self.calls_left_out = len(calls) - len(self.calls)
        self.pictures = {name: (shown.number, kind) for shown in self.calls for kind, name in shown.pictures.items()}
        self.video = video_file(CAMERA) if self.outcome.ticks else None
        self.poster = next((shown.pictures["after"] for shown in self.calls[::-1] if "after" in shown.pictures), None)

    @property
    def media(self) -> list[str]:
        """The files that its page shows."""
        return [*self.pictures, *([self.video] if self.video else [])]


def episode_page(site: Site, run: ShownRun, row: Scored, prepare: Callable[[ShownEpisode], str | None]) -> str:
    """Builds the page. `prepare` is given a sound record, and returns why it has no media, if it has none."""
    try:
        episode = ShownEpisode(run.record(row))
    except (ValueError, OSError) as error:
        return render("episode", site=site, run=run, row=row, episode=None, problem=run.worded(error))
    return render("episode", site=site, run=run, row=row, episode=episode, problem=prepare(episode))
