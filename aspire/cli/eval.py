"""`aspire eval`."""

from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aspire.cli import options

# Starting Ray and a worker takes about as long as this many episodes.
_EPISODES_WORTH_A_WORKER = 10


def evaluate(
    program: Annotated[Path, Argument(help="A program's file, or a folder of SUITE/ID.py files.")],
    task: Annotated[list[str], Option(help="A task, suite or group. Repeat it, or separate several with commas.")],
    seeds: Annotated[str, Option(help="dev, unseen, heldout, or a list such as 7,9,20-29.")] = "dev",
    config_file: options.ConfigFile = None,
    protocol: options.Protocol = None,
    perception: options.Perception = None,
    start: options.Start = None,
    skills: options.Skills = None,
    workers: options.Workers = None,
    address: options.Address = None,
    wandb: options.Wandb = None,
    dry_run: options.DryRun = False,
    out: options.Out = Path("results/eval"),
    as_json: options.Json = False,
) -> None:
    """Score programs on tasks and seeds."""
    from aspire.cli.output import show, show_json, show_table, working
    from aspire.cli.results import show_estimates
    from aspire.config import load_config
    from aspire.contracts.errors import InputError
    from aspire.contracts.trials import name_perception
    from aspire.evaluation import scores
    from aspire.evaluation.evaluator import Evaluator, score
    from aspire.evaluation.hosts import default_workers
    from aspire.evaluation.programs import plan_trials
    from aspire.evaluation.tasks import resolve_tasks
    from aspire.evaluation.workers import Workers
    from aspire.experiments.estimates import for_trials
    from aspire.files import holding
    from aspire.library.library import open_library
    from aspire.reports.mirror import mirror
    from aspire.reports.runs import MANIFEST

    config = load_config(config_file, protocol=protocol, perception=perception, start=start, skills=skills)
    trials = plan_trials(program, resolve_tasks(task), seeds, config)
    if not address:
        workers = min(workers or min(default_workers(), len(trials) // _EPISODES_WORTH_A_WORKER or 1), len(trials))
    if dry_run:
        return show_estimates({"eval": for_trials(trials)}, workers, as_json)
    if (out / "campaign.json").exists() or (out / MANIFEST).exists():
        raise InputError(f"{out} holds a run or an experiment, whose scores this would replace. Choose another --out.")
    with working() as progress, holding(out):
        with Workers(workers, address, progress) as shared, Evaluator(out, shared, progress) as evaluator:
            episodes = scores.evaluate(evaluator, trials)
        if wandb:
            mirror(out, wandb, progress, ("", 0))
    total, library = score(episodes), open_library(config.skills, skim=True)
    linked = {trial.task: trial.program.skills for trial in trials}
    taught = {name: found for name in linked if (found := library.taught_by(name, linked[name]))}
    if as_json:
        conditions = {
            "track": config.track,
            "perception": config.perception,
            "protocol": config.protocol,
            "start": config.start,
            "taught_by_task": taught,
        }
        return show_json(total.model_dump() | conditions | {"episodes": [episode.summary() for episode in episodes]})

    rows = []
    for name, grouped in groupby(episodes, lambda episode: episode.trial.task):
        group = list(grouped)
        failures = Counter(episode.outcome.diagnosis.failure for episode in group if episode.outcome.diagnosis)
        rows.append((name, score(group), ", ".join(f"{failure} {count}" for failure, count in failures.most_common())))
    show_table(["Task", "Solved", "Failures"], rows)
    how = f"seeds {seeds}, {name_perception(config.perception)}, protocol {config.protocol}"
    show("", f"Solved {total} ({total.rate:.0%}): {how}.")
    show(*(f"{name} is where these skills were learned: {', '.join(found)}" for name, found in taught.items()))
    if broken := next((episode.outcome for episode in episodes if not episode.outcome.program_ok), None):
        show(f"First program error: {broken.task}, seed {broken.seed}, line {broken.line}: {broken.error}")
    return show(f"Records: {out}")
