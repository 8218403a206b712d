"""The simulated benchmarks. Importing this registers each task with Gymnasium, as `aspire/SUITE-ID-v0`."""

import gymnasium

from aspire_envs.libero.benchmark import LiberoBenchmark
from aspire_envs.robosuite.benchmark import RobosuiteBenchmark


def _register() -> None:
    for benchmark in (LiberoBenchmark(), RobosuiteBenchmark()):
        for suite, ids in benchmark.suites.items():
            for task_id in ids:
                task = {"task": f"{suite}:{task_id}"}
                gymnasium.register(f"aspire/{suite}-{task_id}-v0", "aspire_envs.gym_env:AspireEnv", kwargs=task)


_register()
