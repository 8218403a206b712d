"""What an episode's result depends on, beyond its trial."""

import json
import platform
import sys
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

from numpy._core._multiarray_umath import __cpu_features__

from aspire import plugins
from aspire.api.rig import Backend
from aspire.contracts.protocols import Benchmark
from aspire.contracts.trials import Conditions
from aspire.evaluation.tasks import benchmark_of, benchmarks
from aspire.files import content_hash

_ENGINE = tuple(f"aspire.{name}" for name in ("contracts", "api", "providers", "sandbox", "episodes", "scene"))
_LIBRARIES = ("mujoco", "mink", "daqp", "numpy", "scipy", "numba")


def environment(task: str, conditions: Conditions, on: Mapping[str, str] | None = None) -> dict[str, str]:
    """Describes the source, the libraries, the renderer and the processor that would run a task.

    Args:
        on: Another computer's `machine()`. Default: this one's.
    """
    taught = {conditions.perception: content} if (content := conditions.perception_data.content) else {}
    return {**_software([benchmark_of(task)], [conditions.perception]), **taught, **(on or machine())}


def environment_key(task: str, conditions: Conditions, on: Mapping[str, str] | None = None) -> str:
    """Returns a hash of `environment`."""
    return content_hash(json.dumps(environment(task, conditions, on)))


def installation() -> dict[str, str]:
    """Describes all the software that can run an episode here, whatever its task."""
    return _software(list(benchmarks().values()), list(plugins.installed("segmenters")))


@cache
def machine() -> dict[str, str]:
    """Describes this computer's renderer and processor."""
    from aspire.scene.renderer import renderer_name

    features = " ".join(name for name, present in __cpu_features__.items() if present)
    return {"renderer": renderer_name(), "cpu": f"{platform.machine()} {content_hash(features)}"}


def _software(used: list[Benchmark], segmenters: list[str]) -> dict[str, str]:
    # A program can name any installed back end.
    backends = [point for kind in get_args(Backend) for point in plugins.installed(kind).values()]
    providers = [*(plugins.find("segmenters", name) for name in segmenters), *backends]
    modules = (kind.__module__ for benchmark in used for kind in type(benchmark).__mro__)
    packages = {name.partition(".")[0] for name in modules} - {"aspire", *sys.stdlib_module_names}
    sources = (source for benchmark in used for source in benchmark.sources)
    distributions = (name for benchmark in used for name in benchmark.distributions)
    code = (*_ENGINE, *sorted(packages), *sources, *(point.module for point in providers))
    return _describe(code, (*_LIBRARIES, *distributions))


@cache
def _describe(modules: tuple[str | Path, ...], distributions: tuple[str, ...]) -> dict[str, str]:
    return {
        "source": content_hash(b"\0".join(file.read_bytes() for module in modules for file in _files_of(module))),
        "python": platform.python_version(),
        **{name: version(name) for name in distributions},
    }


def _files_of(module: str | Path) -> list[Path]:
    if isinstance(module, Path):
        return [module]
    spec = find_spec(module)
    assert spec and spec.origin
    origin = Path(spec.origin)
    if origin.stem != "__init__":
        return [origin]
    return sorted(file for file in origin.parent.rglob("*") if file.suffix in (".py", ".yaml", ".xml"))
