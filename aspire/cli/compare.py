"""`aspire compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aspire.cli import options


def compare(
    folders: Annotated[list[Path], Argument(help="Two or more results folders, or one experiment's.")],
    baseline: Annotated[
        str | None, Option(help="The arm that the others are compared with. Default: the first.")
    ] = None,
    seeds: Annotated[
        str | None, Option(help="heldout (the default, where there are any), unseen, dev or other.")
    ] = None,
    budget: Annotated[
        str | None, Option(help="Compare at equal episodes, tokens or dollars: the least spent, or as in dollars=20.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Compare results, paired by task and seed."""
    from aspire.cli.output import show_json
    from aspire.cli.results import show_comparisons
    from aspire.reports.compare import compare_folders

    comparisons = compare_folders(folders, baseline, seeds, budget)
    show_json([comparison.model_dump() for comparison in comparisons]) if as_json else show_comparisons(comparisons)
