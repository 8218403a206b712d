"""The checks of `aspire doctor`. Each runs in a process of its own, since a broken driver may crash or hang one."""

import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import PackageNotFoundError, distribution, requires, version
from pathlib import Path
from typing import NamedTuple

_DISTRIBUTION = "aspire-robotics"
_TIMEOUT_S = 120
_REINSTALL = "Run scripts/setup in a checkout, or install aspire-robotics again into a new environment."


class Finding(NamedTuple):
    """The result of one check, and what to do if it failed."""

    name: str
    ok: bool
    detail: str
    remedy: str | None


def _versions() -> str:
    from packaging.requirements import Requirement

    wrong, pinned = [], []
    for needed in map(Requirement, requires(_DISTRIBUTION) or ()):
        if needed.marker and not needed.marker.evaluate({"extra": ""}):
            continue
        try:
            installed = version(needed.name)
        except PackageNotFoundError:
            installed = None
        if installed is None or not needed.specifier.contains(installed, prereleases=True):
            wrong.append(f"{needed.name} is {installed or 'missing'}, but must be {needed.specifier}")
        elif str(needed.specifier).startswith("=="):
            pinned.append(f"{needed.name} {installed}")
    if wrong:
        sys.exit("; ".join(wrong))
    return ", ".join([f"Python {sys.version.split()[0]}", *pinned])


def _rendering() -> str:
    import mujoco

    from aspire.scene.renderer import HEIGHT, WIDTH, Renderer, renderer_name

    scene = '<mujoco><worldbody><camera name="above" pos="0 0 2"/><geom group="1" size="0.5"/></worldbody></mujoco>'
    model = mujoco.MjModel.from_xml_string(scene)
    data, renderer = mujoco.MjData(model), Renderer(model)
    mujoco.mj_forward(model, data)
    depth_m, geom = (image[HEIGHT // 2, WIDTH // 2] for image in renderer.surfaces(data, "above"))
    lit = renderer.colour(data, "above").any()
    renderer.close()
    if abs(depth_m - 1.5) > 0.01 or geom or not lit:
        sys.exit(f"{renderer_name()} draws a test scene wrongly")
    return renderer_name()


def _sandbox() -> str:
    from aspire.config import load_config
    from aspire.contracts.trials import Program
    from aspire.sandbox.ending import TerminationReason
    from aspire.sandbox.host import Tools, run_program
    from aspire.sandbox.process import ForkServer

    server, program = ForkServer(), Program(source=f"import numpy\nnumpy.fromfile({__file__!r})")
    ending = run_program(server, program, Tools([], "", lambda *_: None), load_config().limits)
    server.close()
    if ending.reason is not TerminationReason.FORBIDDEN:
        sys.exit(f"a program that opens a file ended with {ending.reason}, and not with forbidden")
    return "seccomp keeps programs from files"


def _assets() -> str:
    from aspire.evaluation.tasks import all_tasks, benchmark_of

    tasks = all_tasks()
    for name in dict.fromkeys(name for task in tasks for name in benchmark_of(task).distributions):
        for file in distribution(name).files or ():
            if file.size is not None and file.suffix != ".pyc" and _size(file.locate()) != file.size:
                sys.exit(f"{file.locate()} is missing or has changed")
    for task in tasks:
        benchmark_of(task).instruction(task)
    return f"{len(tasks)} tasks, with every file of their benchmarks"


def _size(file: object) -> int | None:
    path = Path(str(file))
    return path.stat().st_size if path.is_file() else None


def _video() -> str:
    import imageio_ffmpeg

    return f"ffmpeg {imageio_ffmpeg.get_ffmpeg_version()}"


def _vision() -> str:
    from aspire.providers.sam.weights import INSTALL, libraries

    if not libraries():
        return f"not installed; only sam2 and sam3 need it. {INSTALL}"
    import torch
    import transformers

    import aspire.providers.sam.networks  # noqa: F401  (It prepares for the models' import.)

    _ = transformers.Sam2Model, transformers.Sam3Model

    return f"{libraries()}, on {torch.cuda.get_device_name() if torch.cuda.is_available() else 'the CPU'}"


_CHECKS: dict[str, tuple[Callable[[], str], str]] = {
    "versions": (_versions, f"{_REINSTALL} Other versions of the simulators change the benchmark."),
    "rendering": (
        _rendering,
        "On Debian or Ubuntu: apt-get install libegl1 libgl1 libgl1-mesa-dri. "
        "Leave MUJOCO_GL and PYOPENGL_PLATFORM unset, or set them to egl.",
    ),
    "sandbox": (_sandbox, "On Debian or Ubuntu: apt-get install libseccomp2. A container must allow seccomp filters."),
    "assets": (_assets, _REINSTALL),
    "video": (_video, f"Unset IMAGEIO_FFMPEG_EXE, or point it at a working ffmpeg. Otherwise: {_REINSTALL}"),
    "vision": (_vision, "Uninstall torch, torchvision and transformers, and install the `vision` extra again."),
}


def examine() -> list[Finding]:
    """Runs every check."""
    with ThreadPoolExecutor() as threads:
        return list(threads.map(_run, _CHECKS))


def _run(name: str) -> Finding:
    remedy = _CHECKS[name][1]
    try:
        ended = subprocess.run(
            [sys.executable, "-Pm", __name__, name], capture_output=True, text=True, timeout=_TIMEOUT_S
        )
    except subprocess.TimeoutExpired:
        return Finding(name, False, f"no answer within {_TIMEOUT_S} s", remedy)
    said = (ended.stderr if ended.returncode else ended.stdout).strip().splitlines()
    detail = said[-1] if said else f"crashed with status {ended.returncode}"
    return Finding(name, not ended.returncode, detail, remedy if ended.returncode else None)


if __name__ == "__main__":
    print(_CHECKS[sys.argv[1]][0]())
