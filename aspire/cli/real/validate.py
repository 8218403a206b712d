"""`aspire real validate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from aspire.cli import options
from aspire.cli.real import rigs

_FIRST_REHEARSAL = 2001


def validate(
    new: Annotated[Path, Argument(help="The new program's file.")],
    against: Annotated[Path, Option(help="The old program's file.")],
    robot: rigs.Robot = None,
    rig_file: rigs.RigFile = None,
    use_twin: rigs.UseTwin = False,
    scene: Annotated[str | None, Option(help="A twin's scene, in which both programs are rehearsed first.")] = None,
    instruction: rigs.Instruction = None,
    allow_motion: rigs.AllowMotion = False,
    trials: Annotated[int, Option(min=1, max=1000, help="Scenes. Each program has one trial in each.")] = 10,
    rehearsals: Annotated[int, Option(min=1, max=100, help="Scenes of the rehearsal.")] = 2,
    config_file: options.ConfigFile = None,
    perception: rigs.Perception = None,
    skills: options.Skills = None,
    wandb: options.Wandb = None,
    out: Annotated[Path | None, Option(help="A new folder. Default: results/validate-ID.")] = None,
    as_json: options.Json = False,
) -> None:
    """Compare a new program with an old one, in alternating trials that the operator judges."""
    from aspire.cli.output import show, show_json, show_table, working
    from aspire.cli.real.sessions import Request, check_rig, open_session
    from aspire.cli.results import show_comparisons
    from aspire.contracts.errors import InputError
    from aspire.reports.compare import compare_folders
    from aspire.reports.mirror import mirror
    from aspire_real.settings import load_rig
    from aspire_real.validation import alternate, objection, verdicts

    settings = {"perception": perception, "skills": skills}
    request = Request(robot, rig_file, use_twin, scene, instruction, allow_motion, config_file, settings)
    text, folder = request.task_text(), rigs.new_folder(out, "validate")
    if not allow_motion:
        raise InputError("Trials move the arms. Clear the space around them, and add --allow-motion.")
    stages = {"trials": (request if use_twin else request._replace(scene=None), folder, rigs.DEFAULT_SEED, trials)}
    if not use_twin:
        check_rig(load_rig(robot, rig_file))
    if scene:
        stages = {
            "rehearsal": (request._replace(use_twin=True), folder / "rehearsal", _FIRST_REHEARSAL, rehearsals)
        } | stages
    report: dict[str, Any] = {"folder": str(folder.absolute()), "rehearsal": None, "trials": None, "stopped": None}
    with working(bar=False) as progress:
        for stage, (asked, where, first, count) in stages.items():
            progress.say(f"{stage.capitalize()}: {where}")
            with open_session(asked, text, against, new, own_exemplars=stage == "trials") as (session, config, linked):
                programs, seeds = dict(zip(("old", "new"), linked, strict=True)), range(first, first + count)
                episodes, stop = alternate(session, programs, seeds, config.conditions, where, progress)
            report[stage] = {
                name: verdicts(its) | {"episodes": [episode.summary() for episode in its]}
                for name, its in episodes.items()
            }
            if stop:
                report["stopped"] = str(stop)
            elif stage == "rehearsal" and (problem := objection(episodes["new"])):
                report["stopped"] = f"The new program failed its rehearsal, so the robot was left alone: {problem}"
            if report["stopped"]:
                break
        comparisons = compare_folders([folder]) if report["trials"] and episodes["new"] else []
        if wandb and comparisons:
            mirror(folder, wandb, progress)
    if as_json:
        show_json(report | {"comparison": comparisons[0].model_dump() if comparisons else None})
    else:
        rows = (
            (stage, name, *list(counts.values())[:3])
            for stage in stages
            for name, counts in (report[stage] or {}).items()
        )
        show_table(["", "Program", "Yes", "No", "Uncertain"], rows)
        show("")
        show_comparisons(comparisons)
        show(f"Records: {folder}", *[f"Stopped: {report['stopped']}"] * bool(report["stopped"]))
    if report["stopped"]:
        raise Exit(1)
