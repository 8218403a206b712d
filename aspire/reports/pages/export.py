"""Writes a results folder's pages as files."""

from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from aspire.contracts.errors import AspireError, InputError
from aspire.contracts.trials import Model
from aspire.evaluation.progress import Progress
from aspire.files import make_results_folder, read_stored, write_file
from aspire.reports.pages.run import ShownRun
from aspire.reports.pages.site import FIRST_PAGE, Site

_LISTING = "aspire-report.json"


class _Listing(Model):
    """Marks a folder as a report, and names the only files in it that a later report may remove."""

    format_version: Literal[1] = 1
    files: list[Annotated[str, Field(pattern=r"^(\w[\w.-]*/)*\w[\w.-]*$")]]


def write_report(folder: Path, out: Path, episodes: int | None, progress: Progress) -> Path:
    """Writes the pages, with media for so many episodes, in place of an earlier report's. Returns the first."""
    site, earlier = Site(folder, episodes), _earlier_files(out)
    make_results_folder(out)
    files: dict[str, str | Path] = {**site.files, **{address: build() for address, build in site.pages.items()}}
    with ExitStack() as stack:
        if site.sampled:
            files |= _episode_files(site, stack, progress)
        _publish(out, files, earlier)
    return out / FIRST_PAGE


def _episode_files(site: Site, stack: ExitStack, progress: Progress) -> dict[str, str | Path]:
    """Returns the sample's pages and media, which last until `stack` closes. Only this needs the simulator."""
    from aspire.reports.pages.episode import ShownEpisode, episode_page
    from aspire.reports.pages.media import Media

    media = stack.enter_context(closing(Media()))
    files: dict[str, str | Path] = {}

    def render_media(run: ShownRun, key: str, episode: ShownEpisode) -> str | None:
        try:
            files.update({f"media/{key}/{name}": media.file(episode, name) for name in episode.media})
        except (AspireError, OSError) as error:
            progress.say(f"No pictures of {episode.folder}: {error}")
            return f"Its pictures could not be rendered. {run.worded(error)}"
        return None

    progress.begin("episodes", len(site.sampled))
    # By task, since loading one takes seconds.
    for key, (run, row) in sorted(site.sampled.items(), key=lambda entry: entry[1][1].task):
        files[f"{key}.html"] = episode_page(site, run, row, partial(render_media, run, key))
        progress.advance()
    return files


def _earlier_files(out: Path) -> set[str]:
    if (out / _LISTING).is_file():
        return set(read_stored(out / _LISTING, _Listing).files)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is there already, and is no report. Choose another --out.")
    return set()


def _publish(out: Path, files: Mapping[str, str | Path], earlier: set[str]) -> None:
    # Listed first, so that a report which is cut short can still be replaced.
    write_file(out / _LISTING, _Listing(files=sorted({*earlier, *files})).model_dump_json(indent=1))
    for address, content in files.items():
        (out / address).unlink(missing_ok=True)  # Renaming over a file can wait for the disk.
        write_file(out / address, content.read_bytes() if isinstance(content, Path) else content)
    for address in earlier.difference(files):
        (out / address).unlink(missing_ok=True)
        with suppress(OSError):  # At the first folder that still holds something.
            for inner in Path(address).parents[:-1]:
                (out / inner).rmdir()
    write_file(out / _LISTING, _Listing(files=sorted(files)).model_dump_json(indent=1))
