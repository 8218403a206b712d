"""`aspire real twin`."""

from typing import Annotated

from typer import Option

from aspire.cli import options
from aspire.cli.real import rigs


def twin(
    robot: rigs.Robot = None,
    scene: rigs.SceneName = None,
    seed: rigs.Seed = rigs.DEFAULT_SEED,
    shared_bus: Annotated[bool, Option("--shared-bus", help="Put each PiPER leader on its follower's bus.")] = False,
    as_json: options.Json = False,
) -> None:
    """Run a twin until Ctrl-C. Other commands reach it as they would a real rig, by the rig file that it prints."""
    import sys
    import threading

    from aspire.cli.output import show, show_json

    ended = threading.Event()
    with rigs.chosen_rig(robot, None, True, scene, seed=seed, shared_bus=shared_bus) as (rig, started):
        assert started
        with rigs.on_signals(lambda _: ended.set()):
            if as_json:
                show_json({"robot": rig.robot, "rig": str(started.rig_file), "folder": str(started.folder)})
            else:
                show(f"The twin of {rig.robot} is running. Ctrl-C ends it.", f"Use it with: --rig {started.rig_file}")
            sys.stdout.flush()
            while not ended.wait(1):
                started.truth()
