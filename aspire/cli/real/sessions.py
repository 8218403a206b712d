"""Opens a rig for trials: its drivers, its operator, and the settings of the run."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from aspire.api.sight import frame_of
from aspire.cli.output import working
from aspire.cli.real.rigs import DEFAULT_SCENE, DEFAULT_SEED, chosen_rig, on_signals
from aspire.config import Config
from aspire.contracts.errors import InputError, UnknownNameError
from aspire.contracts.kinematics import ArmChain
from aspire.contracts.providers import Frame
from aspire.contracts.trials import Program
from aspire.evaluation.programs import library_of
from aspire.evaluation.tasks import resolve_seeds
from aspire.files import read_text
from aspire.providers.exemplar.sources import load
from aspire_real.adapter import RealAdapter, check_cameras
from aspire_real.benchmark import RigBenchmark
from aspire_real.operators import Operator, TerminalOperator
from aspire_real.portability import check_portable
from aspire_real.settings import FIXED_CAMERA, RigSettings
from aspire_real.station import Station, check_links
from aspire_real.trials import Session, rig_config
from aspire_real.twin.scene import load_scene
from aspire_real.twin.stand_in import StandIn


class Request(NamedTuple):
    """What the command line says. `options` override the settings of the run."""

    robot: str | None
    rig_file: Path | None
    use_twin: bool
    scene: str | None
    instruction: str | None
    allow_motion: bool
    config_file: Path | None
    options: dict[str, Any]

    def task_text(self, otherwise: str | None = None) -> str:
        """Returns the user's instruction, or else the scene's."""
        scene = self.scene or (DEFAULT_SCENE if self.use_twin else None)
        text = " ".join(
            (self.instruction or (load_scene(scene).instruction if scene else "") or otherwise or "").split()
        )
        if not 0 < len(text) <= 1000:
            raise InputError("Say what the robot is to do with --instruction, in up to 1,000 characters.")
        return text


def check_rig(rig: RigSettings) -> None:
    """Raises `InputError` unless the settings name all that a program needs."""
    check_links(rig)
    check_cameras(rig)


def read_program(file: Path, config: Config, rig: RigSettings) -> Program:
    """Links a program, and refuses one that assumes another robot."""
    source = read_text(file)
    try:
        program = library_of(config).link(source)
        check_portable(program, rig)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    return program


@contextmanager
def open_session(
    request: Request, instruction: str, *files: Path, attended: bool = True, own_exemplars: bool = True
) -> Iterator[tuple[Session, Config, list[Program]]]:
    """Checks all input before it contacts the rig. Ctrl-C then stops the robot, and the trial gets its record."""
    with chosen_rig(request.robot, request.rig_file, request.use_twin, request.scene) as (rig, twin):
        config = rig_config(rig, request.config_file, **request.options)
        programs = [read_program(file, config, rig) for file in files]
        check_rig(rig)
        taught = config.conditions.perception_data
        stand_in = StandIn(twin, load_scene(request.scene or DEFAULT_SCENE)) if twin else None
        with Station(rig) as station, on_signals(station.monitor.interrupt), tempfile.TemporaryDirectory() as clicks:
            operator: Operator = stand_in or TerminalOperator(station.monitor.raise_if_interrupted)
            with Session(
                station, instruction, operator if attended else None, allow_motion=request.allow_motion
            ) as session:
                if stand_in and config.perception == "exemplar":
                    known = [example.name for example in load(taught).examples] if own_exemplars else []
                    if stand_in.teach(session.adapter, Path(clicks), known):
                        config = config.model_copy(update={"exemplars": [*config.exemplars * own_exemplars, clicks]})
                    stand_in.set_up(DEFAULT_SEED, instruction)
                yield session, config, programs


def look_through(
    camera: str | None, robot: str | None, rig_file: Path | None, use_twin: bool, scene: str | None, seed: str | None
) -> tuple[Frame, Mapping[str, ArmChain]]:
    """Takes one frame, with the arms where they are."""
    number, *others = resolve_seeds(seed, RigBenchmark()) if seed else [DEFAULT_SEED]
    if others:
        raise InputError(f"Points belong to one frame: give one seed, such as {DEFAULT_SEED}.")
    with working(bar=False), chosen_rig(robot, rig_file, use_twin, scene, seed=number) as (rig, _):
        check_rig(rig)
        if camera and camera not in rig.used_cameras:
            raise UnknownNameError.among("camera", camera, rig.used_cameras)
        with Station(rig) as station:
            (adapter := RealAdapter(station)).reset(number, "seeded", 0)
    return frame_of(adapter.now(), camera or FIXED_CAMERA), adapter.chains
