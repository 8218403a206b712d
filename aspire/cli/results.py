"""How estimates, arms and comparisons are printed."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

from aspire.cli.output import show, show_json, show_table
from aspire.contracts.trials import name_perception
from aspire.evaluation.hosts import default_workers
from aspire.experiments.estimates import Estimate, added_up
from aspire.reports.compare import Comparison
from aspire.reports.runs import load, total
from aspire.reports.statistics import wilson


def _span(least: object, most: object) -> str:
    return str(least) if least == most else f"{least} to {most}"


def _percent(interval: Sequence[float], sign: str = "") -> str:
    return " to ".join(f"{100 * end:{sign}.1f}" for end in interval)


def show_estimates(estimates: Mapping[str, Estimate], workers: int | None, as_json: bool) -> None:
    """Prints a dry run."""
    workers = workers or default_workers()
    each = {name: estimate.summary(workers) for name, estimate in estimates.items()}
    whole = added_up(estimates.values()).summary(workers)
    if as_json:
        return show_json(whole | {"arms": each})
    rows = [
        (
            name,
            _span(*(f"{row[end]:,}" for end in ("least_episodes", "most_episodes"))),
            _span(*(timedelta(seconds=row[end]) for end in ("least_seconds", "most_seconds"))),
            "no firm limit" if row["most_dollars"] is None else f"${row['most_dollars']:,.2f}",
        )
        for name, row in [*each.items(), *[("together", whole)] * (len(each) > 1)]
    ]
    show_table(["", "Episodes", f"Simulation on {workers} workers", "Most it can cost"], rows)
    return show("", "Nothing was run. Time that models take comes on top, and episodes already in the folder come off.")


def arm_summaries(folder: Path) -> list[dict[str, Any]]:
    """Returns the score of each arm that has one, over all its repeats."""
    summaries = []
    for arm in load(folder):
        if runs := [run for run in arm.runs if run.scores]:
            score, first = total([row for run in runs for row in run.on(runs[0].split)]), runs[0].scores[0]
            agent = (runs[0].stored("summary.json") or {}).get("agent")
            how = {"agent": agent, "track": first.track, "perception": first.perception, "protocol": first.protocol}
            summaries.append(
                {
                    "arm": arm.name,
                    "runs": len(runs),
                    **how,
                    "seeds": runs[0].split or "all",
                    **score.model_dump(),
                    "interval": wilson(score, score.trials // len(runs)),
                    **arm.spent,
                }
            )
    return summaries


def show_arms(summaries: Sequence[Mapping[str, Any]]) -> None:
    """Prints what `arm_summaries` returns."""
    rows = [
        (
            *(arm["arm"], arm["agent"] or "-", name_perception(arm["perception"])),
            *(arm["protocol"], arm["seeds"], arm["runs"]),
            f"{arm['successes']}/{arm['trials']}",
            f"{arm['successes'] / max(arm['trials'], 1):.1%} ({_percent(arm['interval'])})",
            f"${arm['dollars']:,.2f}",
        )
        for arm in summaries
    ]
    show("")
    show_table(["Arm", "Agent", "Track", "Protocol", "Seeds", "Runs", "Solved", "Success (Wilson 95%)", "Cost"], rows)
    show("")


def show_comparisons(comparisons: Sequence[Comparison]) -> None:
    """Prints a row for each, and what a reader must know beside."""
    if not comparisons:
        return
    rows = [
        (
            c.arm.name + f", {name_perception(c.arm.perception)}" * (c.arm.perception != c.baseline.perception),
            f"{c.seeds} seeds, {c.tasks} task(s)"
            + "".join(f", {limit:,g} {unit}" for unit, limit in (c.budget or {}).items()),
            *(f"{side.score} {side.score.rate:.1%} ({_percent(side.interval)})" for side in (c.baseline, c.arm)),
            f"{100 * c.difference:+.1f}" + (f" ({_percent(c.interval, '+')})" if c.interval else ""),
            f"{c.gained}, {c.lost}",
            f"{c.p:.2g}",
        )
        for c in comparisons
    ]
    first = comparisons[0]
    how = f"perception {name_perception(first.baseline.perception)}, protocol {first.protocol}"
    show(f"Against {first.baseline.name}, paired by task and seed; {how}.", "")
    show_table(
        ["Arm", "On", "Baseline (Wilson 95%)", "Arm (Wilson 95%)", "Points (bootstrap 95%)", "Gained, lost", "p"], rows
    )
    show("", "Wilson and p hold for these tasks and programs. The bootstrap also draws other tasks and runs.")
    show(*dict.fromkeys(f"{c.arm.name}: {note}" for c in comparisons for note in c.notes))
