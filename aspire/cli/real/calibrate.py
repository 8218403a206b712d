"""`aspire real calibrate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from aspire.cli import options
from aspire.cli.real import rigs


def calibrate(
    robot: rigs.Robot = None,
    rig_file: rigs.RigFile = None,
    use_twin: rigs.UseTwin = False,
    allow_motion: rigs.AllowMotion = False,
    print_board: Annotated[Path | None, Option(help="Only write the board, as a PDF for a sheet of A3.")] = None,
    square_mm: Annotated[float, Option(min=5, max=200, help="The width of a printed square, as measured.")] = 42,
    views: Annotated[int, Option(min=5, max=100, help="Poses from which each wrist camera looks.")] = 10,
    out: Annotated[Path | None, Option(help="The rig file to write. Default: results/calibration-ID/rig.yaml.")] = None,
    as_json: options.Json = False,
) -> None:
    """Find each camera's pose from a ChArUco board on the table, and write a rig file that holds them."""
    from aspire.cli.output import show, show_json, show_table, working
    from aspire.contracts.errors import InputError
    from aspire.files import make_results_folder, write_file
    from aspire_real import calibration
    from aspire_real.board import board_pdf
    from aspire_real.moment import Body
    from aspire_real.operators import TerminalOperator
    from aspire_real.station import Station, check_links
    from aspire_real.trials import homing_request

    if (file := print_board or out or rigs.new_folder(None, "calibration") / "rig.yaml").exists():
        raise InputError(f"{file} exists already. Choose another name.")
    if print_board:
        write_file(file, board_pdf())
        return show(f"Print {file} at 100%, glue it to something flat, and measure a square for --square-mm.")
    if not allow_motion:
        raise InputError("Calibration moves the arms. Clear the table but for the board, and add --allow-motion.")
    with (
        working(bar=False) as progress,
        rigs.chosen_rig(robot, rig_file, use_twin, "board" if use_twin else None) as (rig, twin),
    ):
        check_links(rig)
        calibration.wrist_cameras(rig)
        make_results_folder(file.parent)
        with Station(rig.uncalibrated() if twin else rig) as station, rigs.on_signals(station.monitor.interrupt):
            _ = station.cameras  # Nothing moves while one is missing.
            if not twin:
                x, y, _ = calibration.board_spot(Body(rig))
                place = f"Clear the table, and lay the board's middle near x = {x:.2f} m and y = {y:.2f} m."
                request = f"{place} {homing_request(rig)} Then each will move about above the board."
                TerminalOperator(station.monitor.raise_if_interrupted).confirm(request)
            station.monitor.allow()
            found = calibration.calibrate(station, square_mm / 1000, views, progress.say)
    write_file(
        file, rig.changed({"cameras": {n: {"pose": pose.model_dump()} for n, pose in found.poses.items()}}).as_yaml()
    )
    truths = {name: rig.cameras[name].pose for name in found.poses if twin}
    misses = {name: found.poses[name].distance_to(truth) for name, truth in truths.items() if truth}
    if as_json:
        off = {name: {"mm": mm, "degrees": degrees} for name, (mm, degrees) in misses.items()}
        return show_json(found.model_dump() | {"from_truth": off, "rig": str(file.absolute())})
    rows = [
        (
            name,
            found.views[name],
            f"{error:.2f}",
            *(["{:.1f} mm, {:.2f} degrees".format(*misses[name])] if misses else []),
        )
        for name, error in found.error_px.items()
    ]
    show_table(["Camera", "Views", "Error (pixels)", *["From the twin's truth"] * bool(misses)], rows)
    heights = (
        f"The board lies at z = {found.board_height_m:.3f} m, and limits.table_height_m is {rig.limits.table_height_m}."
    )
    return show("", heights, f"The calibrated rig file: {file}")
