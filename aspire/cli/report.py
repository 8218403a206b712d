"""`aspire report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def report(
    folder: Annotated[Path, Argument(help="A results folder.")],
    out: Annotated[Path | None, Option(help="Where the pages go. Default: report/ in the results folder.")] = None,
    episodes: Annotated[
        int | None, Option(min=0, help="How many get a page with pictures and video. Default: 2; 0 beyond 10,000.")
    ] = None,
) -> None:
    """Write results as web pages that open from disk."""
    from aspire.cli.output import show, working
    from aspire.reports.pages.export import write_report

    with working() as progress:
        first_page = write_report(folder, out or folder / "report", episodes, progress)
    show(f"Report: {first_page}")
