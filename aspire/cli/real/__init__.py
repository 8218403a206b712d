"""`aspire real`."""

import typer

from aspire.cli.real.init import init
from aspire.cli.real.teleop import teleop
from aspire.cli.real.twin import twin

app = typer.Typer(help="Work with a real robot, or with its twin.", no_args_is_help=True, rich_markup_mode=None)
for command in (init, twin, teleop):
    app.command()(command)
