"""What an episode's result depends on, beyond its trial."""

import json
import platform
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

from numpy._core._multiarray_umath import __cpu_features__

from aspire import plugins
from aspire.api.rig import Backend
from aspire.contracts.trials import Conditions, Trial
from aspire.evaluation.tasks import benchmark_of
from aspire.files import content_hash
from aspire.scene.renderer import renderer_name

_ENGINE = tuple(f"aspire.{name}" for name in ("contracts", "api", "providers", "sandbox", "episodes", "scene"))
_LIBRARIES = ("mujoco", "mink", "daqp", "numpy", "scipy", "numba")


def environment(task: str, conditions: Conditions) -> dict[str, str]:
    """Describes the source, the libraries, the renderer and the processor that would run a task here."""
    benchmark = benchmark_of(task)
    # A program can name any installed back end.
    backends = [point for kind in get_args(Backend) for point in plugins.installed(kind).values()]
    providers = [plugins.find("segmenters", conditions.perception), *backends]
    modules = (*_ENGINE, type(benchmark).__module__.partition(".")[0], *(point.module for point in providers))
    return _describe(modules, (*_LIBRARIES, *benchmark.distributions))


def episode_key(trial: Trial) -> str:
    """Returns a hash that two episodes share only if they must give the same result."""
    return content_hash(f"{trial.digest()} {environment_key(trial.task, trial.conditions)}")


def environment_key(task: str, conditions: Conditions) -> str:
    """Returns a hash of `environment`."""
    return content_hash(json.dumps(environment(task, conditions)))


@cache
def _describe(modules: tuple[str, ...], distributions: tuple[str, ...]) -> dict[str, str]:
    features = " ".join(name for name, present in __cpu_features__.items() if present)
    return {
        "source": content_hash(b"\0".join(file.read_bytes() for module in modules for file in _files_of(module))),
        "python": platform.python_version(),
        **{name: version(name) for name in distributions},
        "renderer": renderer_name(),
        "cpu": f"{platform.machine()} {content_hash(features)}",
    }


def _files_of(module: str) -> list[Path]:
    spec = find_spec(module)
    assert spec and spec.origin
    origin = Path(spec.origin)
    if origin.stem != "__init__":
        return [origin]
    return sorted(file for file in origin.parent.rglob("*") if file.suffix in (".py", ".yaml"))
