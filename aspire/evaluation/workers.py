"""The workers of one command: in this process, on a Ray of its own, or on a cluster."""

import os
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from aspire.evaluation.cluster import Cluster
from aspire.evaluation.hosts import RayHost, default_workers, spare_tasks
from aspire.evaluation.pools import Pool
from aspire.evaluation.progress import Progress
from aspire.evaluation.ray_start import join_cluster, start_local_ray
from aspire.evaluation.worker import Worker


class Workers:
    """They start when they are first needed. Several evaluators may share them.

    Args:
        count: How many. Default: one for each core of this machine, or of the cluster. One alone needs no Ray.
        address: Of an existing Ray cluster.

    Attributes:
        stopping: Set when the command is ending. Whoever waits for anything else should then give up too.
        ran_in: For evaluators that reuse each other's episodes, the results folder that holds each, by its key.
    """

    def __init__(self, count: int | None = None, address: str | None = None, progress: Progress | None = None) -> None:
        self._count, self._address = count, address
        self._say: Callable[[str], None] = (progress or Progress()).say
        self._pool: Pool | None = None
        self._cluster: Cluster | None = None
        self._lock = threading.Lock()
        self._cleanup = ExitStack()
        self.stopping = threading.Event()
        self.ran_in: dict[str, Path] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def pool(self) -> Pool:
        with self._lock:
            if self.stopping.is_set():
                raise CancelledError
            self._pool = self._pool or self._start()
            return self._pool

    @property
    def machine(self) -> Mapping[str, str] | None:
        """The kind of machine that runs the episodes, or None for this one."""
        return self._cluster.machine if self._address and self.pool and self._cluster else None

    def stop(self) -> None:
        """Ends them. Every thread that waits for an episode, or asks for one, gets `CancelledError`."""
        self.stopping.set()
        with self._lock:
            self._cleanup.close()

    def _start(self) -> Pool:
        pool, count = Pool(), self._count or default_workers()
        with ExitStack() as cleanup:
            if self._address:
                ray = join_cluster(self._address)
                cleanup.callback(ray.shutdown)
                cleanup.callback(pool.close)
                self._cluster = Cluster(ray, pool, self._count, self._say, self.stopping)
                cleanup.callback(self._cluster.close)
            elif count > 1:
                os.environ.setdefault("LP_NUM_THREADS", "0")  # The workers fill the cores; Mesa's would be in the way.
                # Ray's processes die with the thread that starts them, and the caller's may be a short-lived one.
                ray = cleanup.enter_context(ThreadPoolExecutor(1)).submit(start_local_ray, count).result()
                cleanup.callback(ray.shutdown)
                cleanup.callback(pool.close)
                for _ in range(count):
                    pool.add(RayHost(ray, spare_tasks=spare_tasks(count)))
            else:
                cleanup.callback(pool.close)
                pool.add(Worker(spare_tasks(1)))
            self._cleanup = cleanup.pop_all()
        return pool
