"""`aspire teach`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aspire.cli import options
from aspire.cli.real import rigs


def teach(
    name: Annotated[str | None, Argument(help="What programs will call the object, such as 'green mug'.")] = None,
    task: Annotated[
        str | None, Option(help="The task whose scene shows the object. With --from-masks: tasks or suites.")
    ] = None,
    seeds: Annotated[str | None, Option("--seed", "--seeds", help="Development seeds only.")] = None,
    camera: Annotated[str | None, Option(help="Default: agentview.")] = None,
    points: Annotated[list[str] | None, Option("--point", help="A pixel X,Y on the object. Give about three.")] = None,
    click: Annotated[bool, Option("--click", help="Click the points in a window.")] = False,
    from_masks: Annotated[bool, Option("--from-masks", help="Learn all in the tasks from the simulator.")] = False,
    scenes: Annotated[int, Option(min=1, help="With --from-masks: varied scenes of each task.")] = 32,
    epochs: Annotated[int, Option(min=1, max=1000, help="With --from-masks: passes over them.")] = 8,
    robot: rigs.Robot = None,
    rig_file: rigs.RigFile = None,
    use_twin: rigs.UseTwin = False,
    scene: rigs.SceneName = None,
    workers: options.Workers = None,
    out: Annotated[Path, Option(help="The exemplars folder to add to.")] = Path("exemplars"),
    as_json: options.Json = False,
) -> None:
    """Teach the perception provider `exemplar` an object. With no points, write the frame to choose them in."""
    from aspire.cli.output import working
    from aspire.contracts.errors import InputError
    from aspire.evaluation.tasks import resolve_tasks

    is_on_a_rig = bool(robot or rig_file or use_twin or scene)
    if bool(task) == is_on_a_rig or (is_on_a_rig and from_masks):
        raise InputError("Give either a simulated --task, or a --robot or --rig. Only a task has masks.")
    if not task:
        from aspire.cli.pointing import Request, teach_object
        from aspire.cli.real.sessions import look_through

        request = Request.of(name, points or [], click)
        return teach_object(request, *look_through(camera, robot, rig_file, use_twin, scene, seeds), out, as_json)

    tasks = resolve_tasks([task])
    if from_masks:
        if name or points or click or camera:
            raise InputError("--from-masks learns every object in every camera. Leave out the name, points and camera.")
        return _from_masks(tasks, seeds or "dev", scenes, epochs, workers, out, as_json)

    from contextlib import closing

    from aspire.api.sight import frame_of
    from aspire.cli.pointing import Request, teach_object
    from aspire.contracts.errors import UnknownNameError
    from aspire.evaluation.tasks import benchmark_of
    from aspire.evaluation.teaching import teachable_seeds

    request = Request.of(name, points or [], click)
    seed, *others = teachable_seeds(tasks[0], seeds or str(benchmark_of(tasks[0]).seeds["dev"][0]))
    if others or len(tasks) > 1:
        raise InputError(f"Points belong to one frame: give one task and one seed, such as {tasks[0]} and {seed}.")
    with working(), closing(benchmark_of(tasks[0]).open(tasks[0])) as simulator:
        cameras = simulator.robot.cameras
        if camera and camera not in cameras:
            raise UnknownNameError.among("camera", camera, cameras)
        simulator.reset(seed, "seeded", 0)
        frame = frame_of(simulator.now(), camera or cameras[0])
    return teach_object(request, frame, simulator.chains, out, as_json)


def _from_masks(
    tasks: list[str], seeds: str, scenes: int, epochs: int, count: int | None, out: Path, as_json: bool
) -> None:
    from aspire.cli.output import show, show_json, working
    from aspire.contracts.errors import InputError
    from aspire.evaluation.teaching import MAX_SCENES, teach_from_masks, teachable_seeds
    from aspire.evaluation.workers import Workers
    from aspire.files import make_results_folder

    if scenes * len(tasks) > MAX_SCENES:
        raise InputError(f"{len(tasks)} tasks with {scenes} scenes each pass the limit of {MAX_SCENES:,} scenes.")
    chosen = {task: teachable_seeds(task, seeds) for task in tasks}
    make_results_folder(out)
    with working() as progress, Workers(count if len(tasks) > 1 else 1, progress=progress) as workers:
        learned = teach_from_masks(out, chosen, scenes, epochs, workers.pool, progress)
    names = sorted({kind.appearance.names[0] for kind in learned.kinds})
    if as_json:
        return show_json({"taught": names, "folder": str(out)})
    return show(f"{out} now knows: {', '.join(names)}.")
