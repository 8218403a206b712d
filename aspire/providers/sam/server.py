"""One model for many askers. The same class runs in-process and as a Ray actor."""

import hashlib
import os
from collections import OrderedDict, deque
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aspire.contracts.providers import Match
from aspire.contracts.trials import PerceptionData
from aspire.providers.sam.prompts import NetworkName, Prompt
from aspire.providers.sam.weights import folder_of

if TYPE_CHECKING:
    from aspire.providers.sam.networks import Embedding, Network

_IMAGES_KEPT = 16  # An embedding takes 17 MB, or 110 MB for SAM3's text.

_ImageKey = tuple[tuple[int, ...], bytes]


class _Request(NamedTuple):
    key: _ImageKey
    rgb: NDArray[np.uint8]
    prompt: Prompt
    answer: Future[list[Match]]


class Server:
    """Any thread may ask. The requests that arrive while the model is busy are its next batch, so none waits idly."""

    def __init__(self, network: NetworkName, data: PerceptionData) -> None:
        self._name, self._data = network, data
        self._waiting: deque[_Request] = deque()
        self._embeddings: OrderedDict[_ImageKey, Embedding] = OrderedDict()
        self._thread = ThreadPoolExecutor(1)

    @cached_property
    def network(self) -> "Network":
        folder = folder_of(self._data)
        # PyTorch reads it on import. Threads that spin while they wait crawl on cores that workers are using.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        from aspire.providers.sam import networks

        network: Network = getattr(networks, self._name)(folder)
        return network

    def load(self) -> None:
        """Returns once the model is ready."""
        self._thread.submit(lambda: self.network).result()

    def ask(self, rgb: NDArray[np.uint8], prompt: Prompt) -> list[Match]:
        request = _Request((rgb.shape, hashlib.sha256(rgb.tobytes()).digest()), rgb, prompt, Future())
        self._waiting.append(request)
        self._thread.submit(self._serve)
        return request.answer.result()

    def _serve(self) -> None:
        requests = [self._waiting.popleft() for _ in range(len(self._waiting))]
        try:
            # Known images go first, before new ones can push them out.
            while requests := [request for request in requests if not self._answer(request)]:
                self._embed({request.key: request.rgb for request in requests})
        except Exception as error:  # noqa: BLE001  (It is raised again where the answer is awaited.)
            for request in requests:
                if not request.answer.done():
                    request.answer.set_exception(error)

    def _answer(self, request: _Request) -> bool:
        """Answers a request if its image is embedded."""
        key, rgb, prompt, answer = request
        if key in self._embeddings:
            self._embeddings.move_to_end(key)
            answer.set_result(self.network.answer(self._embeddings[key], prompt, rgb.shape[:2]))
        return answer.done()

    def _embed(self, images: dict[_ImageKey, NDArray[np.uint8]]) -> None:
        keys = list(images)[: self.network.batch]
        self._embeddings.update(zip(keys, self.network.embed([images[key] for key in keys]), strict=True))
        while len(self._embeddings) > _IMAGES_KEPT:
            self._embeddings.popitem(last=False)
