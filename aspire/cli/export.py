"""`aspire export`."""

import io
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from aspire.cli import options


def export(
    folder: Annotated[Path, Argument(help="A results folder.")],
    out: Annotated[Path | None, Option(dir_okay=False, help="The CSV file. Default: standard output.")] = None,
    wandb: options.Wandb = None,
) -> None:
    """Write a row of CSV for each scored episode, or with --wandb mirror the results there."""
    from aspire.cli.output import working
    from aspire.contracts.errors import InputError
    from aspire.files import write_file
    from aspire.reports.mirror import mirror
    from aspire.reports.runs import NO_SCORES, episodes
    from aspire.reports.table import write_csv

    if not (rows := list(episodes(folder))):
        raise InputError(f"{folder} {NO_SCORES}")
    if out:
        write_csv(rows, text := io.StringIO())
        write_file(out, text.getvalue())
    if wandb:
        with working() as progress:
            if not mirror(folder, wandb, progress):
                raise Exit(1)
    elif not out:
        write_csv(rows, sys.stdout)
