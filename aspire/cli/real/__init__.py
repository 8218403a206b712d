"""`aspire real`."""

import typer

from aspire.cli.real.calibrate import calibrate
from aspire.cli.real.init import init
from aspire.cli.real.mcp import mcp
from aspire.cli.real.run import run
from aspire.cli.real.teleop import teleop
from aspire.cli.real.twin import twin
from aspire.cli.real.validate import validate

app = typer.Typer(help="Work with a real robot, or with its twin.", no_args_is_help=True, rich_markup_mode=None)
for command in (init, twin, teleop, calibrate, run, validate, mcp):
    app.command()(command)
