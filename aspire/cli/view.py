"""`aspire view`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def view(
    folder: Annotated[Path, Argument(help="A results folder.")],
    port: Annotated[int, Option(min=0, max=65535, help="The port on 127.0.0.1. Default: any that is free.")] = 0,
) -> None:
    """Browse results on this machine, with pictures and video of every episode."""
    from aspire.cli.output import show
    from aspire.reports.pages.server import Viewer

    with Viewer(folder, port) as viewer, suppress(KeyboardInterrupt):
        show(f"Showing {folder} at {viewer.address} (Ctrl-C ends it)")
        sys.stdout.flush()
        viewer.serve_forever()
