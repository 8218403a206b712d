"""The `aspire` command."""

import atexit
import errno
import gc
import signal
import sqlite3
import sys
from typing import Annotated

import typer

from aspire.cli import job, real, skills
from aspire.cli.api import api
from aspire.cli.compare import compare
from aspire.cli.doctor import doctor
from aspire.cli.eval import evaluate
from aspire.cli.export import export
from aspire.cli.learn import learn
from aspire.cli.mcp import mcp
from aspire.cli.replay import replay
from aspire.cli.report import report
from aspire.cli.run import run
from aspire.cli.sweep import sweep
from aspire.cli.tasks import tasks
from aspire.cli.teach import teach
from aspire.cli.view import view

_OBJECTS_BETWEEN_COLLECTIONS = 20_000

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
app.command()(sweep)
app.command("ablate", help="Run every arm of an experiment, and compare each with its baseline.")(sweep)
app.command()(compare)
app.command()(report)
app.command()(view)
app.command()(export)
app.command()(replay)
app.command()(tasks)
app.command()(teach)
app.add_typer(skills.app, name="skills")
app.command(context_settings=job.SETTINGS)(job.job)
app.command()(mcp)
app.add_typer(real.app, name="real")
app.command()(api)
app.command()(doctor)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"aspire {version('aspire-robotics')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    """Holds what comes before a command's name."""


def _terminate(*_: object) -> None:
    """Unwinds as Ctrl-C does, which ends the workers and leaves a folder that the same command resumes."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # Schedulers may send it twice.
    print("Stopping. All that has finished is kept, and the same command goes on from there.", file=sys.stderr)
    sys.exit(128 + signal.SIGTERM)


def main() -> None:
    """Exits with 0 when the command did its job, even if the robot failed; 2 for bad input; otherwise 1."""
    signal.signal(signal.SIGTERM, _terminate)
    # Imports make a million objects that stay. Seeking garbage among them, again and again and at exit, takes a second.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    try:
        app()
    except Exception as error:
        from aspire.contracts.errors import AspireError, InputError

        if not isinstance(error, AspireError | OSError | sqlite3.Error):
            raise
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "disk is full" in str(error)
        remedy = " The disk is full. All that had finished is kept: make room, and run the same command again."
        print(f"Error: {error}{remedy * is_full}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
