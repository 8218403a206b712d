"""The `aspire` command."""

import sqlite3
import sys

import typer

from aspire.cli import job, skills
from aspire.cli.api import api
from aspire.cli.doctor import doctor
from aspire.cli.eval import evaluate
from aspire.cli.learn import learn
from aspire.cli.mcp import mcp
from aspire.cli.replay import replay
from aspire.cli.run import run
from aspire.cli.tasks import tasks

app = typer.Typer(
    help="Write, run, repair and evolve robot programs, and keep what worked as skills.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(learn)
app.command("eval")(evaluate)
app.command()(run)
app.command()(replay)
app.command()(tasks)
app.add_typer(skills.app, name="skills")
app.command(context_settings=job.SETTINGS)(job.job)
app.command()(mcp)
app.command()(api)
app.command()(doctor)


def main() -> None:
    """Exits with 0 when the command did its job, even if the robot failed; 2 for bad input; otherwise 1."""
    try:
        app()
    except Exception as error:
        from aspire.contracts.errors import AspireError, InputError

        if not isinstance(error, AspireError | OSError | sqlite3.Error):
            raise
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
