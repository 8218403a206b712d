"""`aspire sweep` and `aspire ablate`, which take the same file."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from aspire.cli import options


def sweep(
    context: Context,
    experiment: Annotated[str, Argument(help="A YAML file, or the name of a shipped experiment.")],
    tasks: Annotated[list[str] | None, Option("--task", help="Other tasks for every arm.")] = None,
    agent: Annotated[str | None, Option(help="Another agent for every arm.")] = None,
    max_cost: Annotated[float | None, Option(help="The most US dollars for each run.")] = None,
    protocol: options.Protocol = None,
    perception: options.Perception = None,
    skills: options.Skills = None,
    workers: options.Workers = None,
    address: options.Address = None,
    wandb: options.Wandb = None,
    dry_run: options.DryRun = False,
    out: Annotated[Path | None, Option(help="The experiment's folder. Default: results/NAME.")] = None,
    as_json: options.Json = False,
) -> None:
    """Run every arm of an experiment. Run it again to resume."""
    from aspire.cli.output import show, show_json, working
    from aspire.cli.results import arm_summaries, show_arms, show_comparisons, show_estimates
    from aspire.config import given
    from aspire.evaluation.workers import Workers
    from aspire.experiments.design import read_experiment
    from aspire.experiments.sweep import Learner, Sweep
    from aspire.reports.compare import compare_folders
    from aspire.reports.mirror import mirror
    from aspire_evosearch.learner import CampaignLearner

    chosen = {"tasks": tasks or None, "agent": agent, "protocol": protocol, "perception": perception, "skills": skills}
    planned = read_experiment(experiment, given(chosen | {"budgets": {"campaign": {"dollars": max_cost}}}))
    ablating = context.info_name == "ablate"
    learner: Learner = CampaignLearner()
    if any(arm.config.scenarios.names for arm in planned.arms):
        from aspire_real.scenarios.batch import ScenarioRunner

        learner = ScenarioRunner()
    work, folder, differences = (
        Sweep(planned, learner),
        out or Path("results", planned.name),
        planned.design.differences,
    )
    if ablating:
        work.check_comparable()
    with working() as progress, Workers(workers, address, progress) as shared:
        if differences:
            progress.say("\n- ".join(["How this differs from the published set-up:", *differences]))
        if not dry_run:
            stopped = work.run(
                folder, shared, progress, lambda *run: wandb and mirror(folder, wandb, progress, run, shared.stopping)
            )
    if dry_run:
        return show_estimates(work.estimates(), workers, as_json)
    comparisons = compare_folders([folder]) if ablating and not stopped else []
    if as_json:
        compared = [comparison.model_dump() for comparison in comparisons]
        return show_json(
            {
                "folder": str(folder.absolute()),
                "arms": arm_summaries(folder),
                "comparisons": compared,
                "differences": differences,
                "stopped": stopped,
            }
        )
    show_arms(arm_summaries(folder))
    show_comparisons(comparisons)
    return show(f"Results: {folder}", *(f"Stopped: {why}" for why in stopped))
