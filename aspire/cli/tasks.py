"""`aspire tasks`."""

from typing import Annotated

from typer import Argument

from aspire.cli import options


def tasks(
    names: Annotated[list[str] | None, Argument(help="Tasks, suites or groups. Default: all.")] = None,
    as_json: options.Json = False,
) -> None:
    """List the tasks with their instructions."""
    from aspire.cli.output import show_json, show_table
    from aspire.evaluation.tasks import all_tasks, benchmark_of, resolve_tasks

    rows = [(task, benchmark_of(task).instruction(task)) for task in (resolve_tasks(names) if names else all_tasks())]
    if as_json:
        show_json([{"task": task, "instruction": instruction} for task, instruction in rows])
    else:
        show_table(["Task", "Instruction"], rows)
