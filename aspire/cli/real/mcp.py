"""`aspire real mcp`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from aspire.cli import options
from aspire.cli.real import rigs


def mcp(
    robot: rigs.Robot = None,
    rig_file: rigs.RigFile = None,
    use_twin: rigs.UseTwin = False,
    scene: rigs.SceneName = None,
    instruction: rigs.Instruction = None,
    allow_motion: rigs.AllowMotion = False,
    programs: Annotated[
        list[Path] | None, Option("--program", help="Register a program as it is now. Repeat it.")
    ] = None,
    config_file: options.ConfigFile = None,
    perception: rigs.Perception = None,
    skills: options.Skills = None,
    out: Annotated[Path, Option(help="The results folder. Every call gets a record.")] = Path("results/real"),
) -> None:
    """Serve a rig to an agent over MCP, on standard input and output: looking, short moves and registered programs."""
    import sys
    import threading

    from aspire.cli.real.sessions import Request, open_session
    from aspire_real.homing import go_home
    from aspire_real.mcp_server import RigServer
    from aspire_real.trials import RigEvaluator

    settings, files = {"perception": perception, "skills": skills}, programs or []
    request = Request(robot, rig_file, use_twin, scene, instruction, allow_motion, config_file, settings)
    with (
        open_session(request, request.task_text("mcp"), *files, attended=False) as (session, config, linked),
        RigEvaluator(session, out) as evaluator,
    ):
        monitor = session.station.monitor
        monitor.raise_if_interrupted()
        if allow_motion:
            monitor.allow()
            if use_twin:  # On a robot, nothing moves that nobody has asked for.
                go_home(monitor, session.adapter.body)
        for file, program in zip(files, linked, strict=True):
            print(f"Registered {file} as {program.digest()}", file=sys.stderr)
        server = RigServer(session, evaluator, config.conditions, dict(zip(map(str, files), linked, strict=True)))
        ended = threading.Event()
        with rigs.on_signals(lambda _: ended.set()):
            threading.Thread(target=server.serve, args=[ended], daemon=True).start()
            ended.wait()
        server.finish()
