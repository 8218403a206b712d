"""`aspire real run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from aspire.cli import options
from aspire.cli.real import rigs


def run(
    program: Annotated[Path, Argument(help="The program's file.")],
    robot: rigs.Robot = None,
    rig_file: rigs.RigFile = None,
    use_twin: rigs.UseTwin = False,
    scene: rigs.SceneName = None,
    instruction: rigs.Instruction = None,
    allow_motion: rigs.AllowMotion = False,
    seed: rigs.Seed = rigs.DEFAULT_SEED,
    config_file: options.ConfigFile = None,
    perception: rigs.Perception = None,
    skills: options.Skills = None,
    out: Annotated[Path, Option(help="The results folder. Every trial gets a record of its own.")] = Path(
        "results/real"
    ),
    as_json: options.Json = False,
) -> None:
    """Run one trial, and show its trace and diagnosis. Exits with 1 if the robot had to be stopped."""
    from aspire.cli.output import working
    from aspire.cli.real.sessions import Request, open_session
    from aspire.cli.run import show_episode
    from aspire.sandbox.ending import TerminationReason
    from aspire_real.trials import RigEvaluator

    settings = {"perception": perception, "skills": skills}
    request = Request(robot, rig_file, use_twin, scene, instruction, allow_motion, config_file, settings)
    with (
        working(bar=False) as progress,
        open_session(request, request.task_text(program.stem), program) as (session, config, (linked,)),
        RigEvaluator(session, out) as evaluator,
    ):
        if not allow_motion:
            progress.say("Without --allow-motion the program can look, and each of its motions is refused.")
        episode = evaluator.run_anew(session.trial(linked, seed, config.conditions))
    show_episode(episode, as_json)
    if episode.outcome.termination_reason is TerminationReason.SAFETY_STOP:
        raise Exit(1)
