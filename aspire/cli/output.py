"""What the commands print. Text from programs and users is never read as markup or as terminal codes."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import rich.progress
from rich import box
from rich.console import Console
from rich.table import Table

from aspire.evaluation.progress import Progress

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_WIDTH_WITHOUT_TERMINAL = 200


def _console(stderr: bool) -> Console:
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _WIDTH_WITHOUT_TERMINAL
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def _harmless(content: object) -> str:
    return _CONTROL_CHARACTERS.sub("?", str(content))


def show(*lines: object) -> None:
    """Prints lines, without breaking long ones such as paths."""
    for line in lines:
        print(_harmless(line))


def show_json(document: object) -> None:
    """Prints the one document of a `--json` command."""
    print(json.dumps(document, indent=1, allow_nan=False))


def show_table(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Prints a table."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*map(_harmless, row))
    _console(stderr=False).print(table)


class _Bar(Progress):
    def __init__(self, display: rich.progress.Progress) -> None:
        self._display = display
        self._bar = display.add_task("starting", total=None)

    def begin(self, label: str, episodes: int) -> None:
        (bar,) = self._display.tasks
        # Several tasks at once share the bar.
        self._display.reset(self._bar, description=label, total=episodes + (bar.remaining or 0))

    def advance(self) -> None:
        self._display.advance(self._bar)

    def say(self, message: str) -> None:
        self._display.console.print(_harmless(message), soft_wrap=True)


@contextmanager
def working(*, bar: bool = True) -> Iterator[Progress]:
    """Shows a progress bar, and meanwhile sends to standard error whatever the simulator prints, even from C.

    Args:
        bar: False for a command that asks questions, which a bar would draw over.
    """
    console = _console(stderr=True)
    display = rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.MofNCompleteColumn(),
        rich.progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not (bar and console.is_terminal),
    )
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        with display:
            yield _Bar(display)
    finally:
        sys.stdout.flush()
        os.dup2(stdout, 1)
        os.close(stdout)
