"""`aspire learn`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aspire.cli import options


def learn(
    tasks: Annotated[
        list[str] | None, Argument(help="Tasks, suites or groups. Default: a short demonstration.")
    ] = None,
    config_file: options.ConfigFile = None,
    agent: Annotated[str | None, Option(help="Who writes the programs. Default: builtin.")] = None,
    protocol: options.Protocol = None,
    perception: options.Perception = None,
    skills: options.Skills = None,
    workers: options.Workers = None,
    out: Annotated[Path | None, Option(help="The run's folder. Default: results/learn-ID.")] = None,
    as_json: options.Json = False,
) -> None:
    """Write, repair and evolve a program for each task, and keep what worked as skills. Run it again to resume."""
    from aspire.cli.output import show, show_json, show_table, working
    from aspire.config import load_config
    from aspire.evaluation.pools import default_workers
    from aspire_evosearch import campaign

    config = load_config(
        config_file, tasks=tasks or None, agent=agent, protocol=protocol, perception=perception, skills=skills
    )
    with working() as progress:
        learned = campaign.learn(config, out, workers or default_workers(), progress)
    if as_json:
        return show_json(learned.model_dump(mode="json"))

    rows = [
        (t.task, "no program")
        if t.note
        else (t.task, f"{t.first_dev_score:.0%}", t.repairs, t.rounds, f"{t.dev_score:.0%}", t.unseen, t.heldout)
        for t in learned.tasks
    ]
    show("")
    show_table(["Task", "First", "Repairs", "Rounds", "Frozen", "Unseen", "Held-out"], rows)
    show("", "First and Frozen are scores on the development seeds.")
    show(
        f"Agent {learned.agent}, perception {learned.track}, protocol {learned.protocol}, {learned.episodes} episodes."
    )
    show(f"Promoted: {', '.join(learned.promoted) or 'nothing'}", f"Run:      {learned.folder}")
    return show(*(f"Repair:   {task.picture}" for task in learned.tasks if task.picture))
