"""`aspire learn`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from aspire.cli import options
from aspire.cli.real import rigs

if TYPE_CHECKING:
    from aspire_evosearch.results import Learned


def learn(
    tasks: Annotated[
        list[str] | None, Argument(help="Tasks, suites or groups. Default: a short demonstration.")
    ] = None,
    config_file: options.ConfigFile = None,
    agent: Annotated[
        str | None, Option(help="builtin (the default), anthropic, external, or a chain such as builtin,anthropic.")
    ] = None,
    model: Annotated[str | None, Option(help="The model of the agent anthropic.")] = None,
    max_cost: Annotated[float | None, Option(help="The most US dollars for the whole run. Default: 100.")] = None,
    at_once: Annotated[int | None, Option(help="How many tasks are worked on side by side. Default: 1.")] = None,
    extra_seeds: Annotated[int | None, Option(help="So many more development seeds, from 1001 up.")] = None,
    protocol: options.Protocol = None,
    perception: options.Perception = None,
    skills: options.Skills = None,
    replay: Annotated[Path | None, Option(help="Run this run again from its transcripts, with no model call.")] = None,
    robot: rigs.Robot = None,
    rig_file: rigs.RigFile = None,
    use_twin: rigs.UseTwin = False,
    scene: rigs.SceneName = None,
    instruction: rigs.Instruction = None,
    allow_motion: rigs.AllowMotion = False,
    workers: options.Workers = None,
    address: options.Address = None,
    wandb: options.Wandb = None,
    dry_run: options.DryRun = False,
    out: Annotated[Path | None, Option(help="The run's folder. Default: results/learn-ID.")] = None,
    as_json: options.Json = False,
) -> None:
    """Write, repair and evolve a program for each task, and keep what worked as skills. Run it again to resume."""
    from aspire.cli.output import show, show_json, working
    from aspire.cli.results import show_estimates
    from aspire.config import load_config
    from aspire.contracts.errors import InputError
    from aspire.evaluation.workers import Workers
    from aspire.reports.mirror import mirror
    from aspire_evosearch import campaign
    from aspire_evosearch.learner import CampaignLearner

    settings: dict[str, Any] = {
        "agent": agent,
        "protocol": protocol,
        "perception": perception,
        "skills": skills,
        "model": {"name": model},
        "budgets": {"campaign": {"dollars": max_cost}},
        "coordinator": {"tasks_at_once": at_once},
        "search": {"extra_seeds": extra_seeds},
    }
    config = load_config(config_file, tasks=tasks or None, **settings)
    if replay and config != load_config():
        raise InputError("A replay takes its tasks and settings from the run. Give only --workers, --out and --json.")
    if model and "anthropic" not in config.agents:
        raise InputError(f"--model is for the agent anthropic, and the agent is {config.agent}. Add --agent anthropic.")
    if robot or rig_file or use_twin or scene or instruction or allow_motion:
        from aspire.cli.real.learning import learn_on_rig
        from aspire.cli.real.sessions import Request

        if tasks or replay or workers or address or dry_run:
            raise InputError("A rig takes --instruction, and no tasks, --replay, --workers, --address or --dry-run.")
        request = Request(robot, rig_file, use_twin, scene, instruction, allow_motion, config_file, settings)
        with working(bar=False) as progress:
            learned, cost = learn_on_rig(request, out, progress)
            if wandb:
                mirror(learned.folder, wandb, progress, ("", 0))
        if as_json:
            return show_json(learned.model_dump(mode="json") | {"cost": cost.model_dump()})
        _show(learned)
        return show(f"Cost:     {cost}")
    if dry_run:
        if replay:
            raise InputError("A replay has no dry run. It calls no model, and runs as many episodes as the run did.")
        return show_estimates({"learn": CampaignLearner().estimate(config)}, workers, as_json)
    with working() as progress, Workers(workers, address, progress) as shared:
        where = out, shared, progress
        learned = campaign.replay(replay, *where) if replay else campaign.learn(config, *where)
        shared.stop()
        if wandb:
            mirror(learned.folder, wandb, progress, ("", 0))
    return show_json(learned.model_dump(mode="json")) if as_json else _show(learned)


def _show(learned: "Learned") -> None:
    from aspire.cli.output import show, show_table
    from aspire.contracts.trials import name_perception

    rows = [
        (t.task, "no program")
        if t.note
        else (
            t.task + " *" * bool(t.taught_by_task),
            *(t.agent, f"{t.first_dev_score:.0%}", t.repairs, t.rounds, f"{t.dev_score:.0%}"),
            *(check if check.trials else "" for check in (t.unseen, t.heldout)),
        )
        for t in learned.tasks
    ]
    show("")
    show_table(["Task", "Agent", "First", "Repairs", "Rounds", "Frozen", "Unseen", "Held-out"], rows)
    seeds = "; ".join(dict.fromkeys(task.dev_seeds for task in learned.tasks if task.dev_seeds))
    show("", *[f"First and Frozen are scores on the development seeds, {seeds}."] * bool(seeds))
    if learned.extra_seeds:
        show("A first program that fell short ran on only the first of them.")
    if any(task.taught_by_task for task in learned.tasks):
        show("* Its program uses a skill that had been learned from this very task.")
    agent = f"{learned.agent}{f' ({learned.model})' * bool(learned.model)}, isolation {learned.isolation}"
    how = f"perception {name_perception(learned.perception)}, protocol {learned.protocol}"
    show(f"Agent {agent}, {how}, {learned.episodes} episodes.")
    if learned.spending.tokens or learned.unsettled_dollars:
        unsettled = f", and at most ${learned.unsettled_dollars:.2f} for calls that were cut short"
        show(f"Spent:    {learned.spending}{unsettled * bool(learned.unsettled_dollars)}")
    show(f"Promoted: {', '.join(learned.promoted) or 'nothing'}", f"Run:      {learned.folder}")
    show(*(f"Repair:   {task.picture}" for task in learned.tasks if task.picture))
    if learned.stopped:
        show(f"Stopped:  {learned.stopped}")
