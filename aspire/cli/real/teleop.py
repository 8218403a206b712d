"""`aspire real teleop`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from aspire.cli import options
from aspire.cli.real import rigs


def teleop(
    robot: rigs.Robot = None,
    rig_file: rigs.RigFile = None,
    use_twin: rigs.UseTwin = False,
    scene: rigs.SceneName = None,
    allow_motion: rigs.AllowMotion = False,
    engage: Annotated[bool, Option("--engage", help="Follow at once, without a long press of the button A.")] = False,
    record: Annotated[bool, Option("--record", help="Record from the start, without the button B.")] = False,
    seconds: Annotated[float | None, Option(min=0, help="End after this long. Default: at Ctrl-C.")] = None,
    out: Annotated[Path, Option(help="Where recordings go.")] = Path("results/teleop"),
    as_json: options.Json = False,
) -> None:
    """Have the followers follow their leaders, and record demonstrations. Exits with 1 after a fault."""
    import math
    from contextlib import nullcontext

    from aspire.cli.output import show, show_json, working
    from aspire.contracts.errors import InputError
    from aspire.files import make_results_folder
    from aspire_real.station import Station, check_links
    from aspire_real.teleop import Teleop, only_listens
    from aspire_real.twin.hands import waving

    with (
        working(bar=False) as progress,
        rigs.chosen_rig(robot, rig_file, use_twin, scene, replay_frames=True) as (rig, twin),
    ):
        check_links(rig)
        if only_listens(rig):
            progress.say("The leaders drive the followers directly. This only listens, and can enforce no limit.")
        elif not allow_motion:
            raise InputError("Teleoperation moves the arms. Clear the space around them, and add --allow-motion.")
        make_results_folder(out)
        with Station(rig) as station, waving(twin) if twin else nullcontext():
            session = Teleop(station, progress.say, engage=engage or use_twin, out=out, record=record)
            with rigs.on_signals(session.stop):
                report = session.run(math.inf if seconds is None else seconds)
    if as_json:
        show_json(report.model_dump(mode="json"))
    else:
        delay = f", adding {report.delay_p99_ms:.1f} ms at the 99th percentile" if report.delay_p99_ms else ""
        show(f"Ran for {report.seconds:.1f} s at {report.rate_hz:.1f} Hz{delay}.")
        for name, side in report.sides.items():
            moved = f"moved {side.leader_travel_rad:.2f} rad, and its follower {side.follower_travel_rad:.2f}"
            show(f"The {name} leader {moved}.")
        show(*(f"Recording: {folder}" for folder in report.recordings))
        if report.fault:
            show(f"Stopped by {report.fault.part}: {report.fault.cause}. {report.fault.detail}")
    if report.fault:
        raise Exit(1)
