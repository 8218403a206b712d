"""Where a model runs: in one Ray actor for all the workers of a command, or else in this process."""

import sys
from functools import lru_cache
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aspire.contracts.errors import EngineError
from aspire.contracts.providers import Match
from aspire.contracts.trials import PerceptionData
from aspire.files import content_hash
from aspire.providers.sam.prompts import NetworkName, Prompt
from aspire.providers.sam.server import Server

_ATTEMPTS = 3
_REQUESTS_AT_ONCE = 64
_GPU_SHARE = 0.01  # Enough to be placed beside one, and to leave room for the other models.


class _Actor:
    """The first worker that needs the model starts it. It ends with that worker, and the next to ask starts another."""

    def __init__(self, ray: ModuleType, network: NetworkName, data: PerceptionData) -> None:
        self._ray, self._network, self._data = ray, network, data
        self._handle = self._find()

    def load(self) -> None:
        self._call("load")

    def ask(self, rgb: NDArray[np.uint8], prompt: Prompt) -> list[Match]:
        return list(self._call("ask", rgb, prompt))

    def _find(self) -> Any:
        ray = self._ray
        if ray.cluster_resources().get("GPU"):
            place = {"num_gpus": _GPU_SHARE}
        else:  # Our own Ray counts no GPU, but hides none either.
            here = ray.get_runtime_context().get_node_id()
            place = {"scheduling_strategy": ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(here, True)}
        name = f"{self._network}-{content_hash(self._data.content)}"
        # The workers hold every core, and each leaves its own idle while it waits for an answer.
        actor = ray.remote(num_cpus=0, max_concurrency=_REQUESTS_AT_ONCE, **place)(Server)
        return actor.options(name=name, get_if_exists=True).remote(self._network, self._data)

    def _call(self, method: str, *arguments: object) -> Any:
        for _ in range(_ATTEMPTS):
            try:
                return self._ray.get(getattr(self._handle, method).remote(*arguments))
            except self._ray.exceptions.RayActorError as error:
                cause, self._handle = error, self._find()
        raise EngineError(f"The process of the model {self._network} died {_ATTEMPTS} times in a row: {cause}")


@lru_cache(maxsize=4)
def shared(network: NetworkName, data: PerceptionData) -> Server | _Actor:
    """Returns a model that is ready, and that outlives the episode."""
    ray = sys.modules.get("ray")
    in_actor = ray and ray.is_initialized() and ray.get_runtime_context().worker.mode == ray.WORKER_MODE
    server = _Actor(ray, network, data) if ray and in_actor else Server(network, data)
    server.load()
    return server
