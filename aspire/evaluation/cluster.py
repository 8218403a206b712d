"""Keeps workers on the nodes of an existing Ray cluster, as nodes come and go. They need no shared folder."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from functools import partial
from types import ModuleType
from typing import Any

from aspire.contracts.errors import EngineError
from aspire.evaluation import identity
from aspire.evaluation.hosts import RayHost, workers_for
from aspire.evaluation.pools import Pool

_POLL_S = 2
_PROBE_TIMEOUT_S = 300
# The workers fill the cores; Mesa's threads would be in the way.
_WORKER_ENVIRONMENT = {"env_vars": {"LP_NUM_THREADS": "0"}}

_Node = Mapping[str, Any]


def _describe_node() -> tuple[dict[str, str], dict[str, str]]:
    return identity.installation(), identity.machine()


class Cluster:
    """Uses the nodes that have the driver's software, and all the same kind of machine: the commonest at the start.

    Args:
        most: How many workers to have at most.
        closing: Must be set before `close` is called.
    """

    def __init__(
        self, ray: ModuleType, pool: Pool, most: int | None, say: Callable[[str], None], closing: threading.Event
    ) -> None:
        self._ray, self._pool, self._most, self._say = ray, pool, most, say
        self._seen: set[str] = set()
        self._accepted: dict[str, _Node] = {}
        self._workers: Counter[str] = Counter()
        self._closing = closing
        if not (nodes := self._new_nodes()):
            say("Waiting for a node with cores to join the cluster.")
        while not nodes:
            if closing.wait(_POLL_S):
                raise CancelledError
            nodes = self._new_nodes()
        if not (sound := self._with_our_software(nodes)):
            raise EngineError("Every node of the cluster was refused. Give each the same installation as this machine.")
        kinds = Counter(tuple(machine.items()) for _, machine in sound)
        self.machine = dict(min(kinds, key=lambda kind: (-kinds[kind], kind)))
        self._accept(sound)
        self._staff()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def close(self) -> None:
        self._watcher.join()

    def _watch(self) -> None:
        while not self._closing.wait(_POLL_S):
            for name in self._accepted.keys() - self._alive().keys():
                del self._accepted[name], self._workers[name]
                self._say(f"A node has left.{'' if self._accepted else ' Waiting for another to join.'}")
            self._accept(self._with_our_software(self._new_nodes()))
            self._staff()

    def _alive(self) -> dict[str, _Node]:
        return {node["NodeID"]: node for node in self._ray.nodes() if node["Alive"]}

    def _new_nodes(self) -> list[_Node]:
        nodes = [
            node
            for name, node in self._alive().items()
            if name not in self._seen and node["Resources"].get("CPU", 0) >= 1
        ]
        self._seen |= {node["NodeID"] for node in nodes}
        return nodes

    def _on(self, node: _Node) -> dict[str, Any]:
        strategy = self._ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
        return {"scheduling_strategy": strategy, "runtime_env": _WORKER_ENVIRONMENT}

    def _with_our_software(self, nodes: list[_Node]) -> list[tuple[_Node, dict[str, str]]]:
        probes = [
            self._ray.remote(num_cpus=0, max_calls=1, **self._on(node))(_describe_node).remote() for node in nodes
        ]
        sound = []
        for node, probe in zip(nodes, probes, strict=True):
            try:
                software, machine = self._ray.get(probe, timeout=_PROBE_TIMEOUT_S)
            except self._ray.exceptions.RayError as error:
                self._refuse(
                    node, f"it cannot run episodes: {str(getattr(error, 'cause', error)).strip().splitlines()[-1]}"
                )
            else:
                if self._is_same(node, software, identity.installation(), "the driver"):
                    sound.append((node, machine))
        return sound

    def _is_same(self, node: _Node, its: Mapping[str, str], ours: Mapping[str, str], whose: str) -> bool:
        names = [name for name in {**ours, **its} if its.get(name) != ours.get(name)]
        if names:
            self._refuse(
                node, "; ".join(f"it has {name} {its.get(name)}, and {whose} {ours.get(name)}" for name in names)
            )
        return not names

    def _refuse(self, node: _Node, reason: str) -> None:
        self._say(f"The node {node['NodeManagerHostname']} ({node['NodeID'][:8]}) is refused: {reason}.")

    def _accept(self, nodes: list[tuple[_Node, dict[str, str]]]) -> None:
        self._accepted |= {n["NodeID"]: n for n, its in nodes if self._is_same(n, its, self.machine, "the other nodes")}

    def _staff(self) -> None:
        """Fills the accepted nodes, as far as the limit allows. After a loss, it may allow more on the others."""
        for name, node in self._accepted.items():
            room = workers_for(node["Resources"]["CPU"], node["Resources"].get("memory", 0)) - self._workers[name]
            for _ in range(min(room, self._most - self._workers.total()) if self._most else room):
                self._workers[name] += 1
                host = RayHost(self._ray, partial(self._is_lost, name), **self._on(node))
                threading.Thread(target=self._enlist, args=[host], daemon=True).start()

    def _is_lost(self, node: str) -> bool:
        self._closing.wait(_POLL_S)  # An actor's death is known before its node's.
        return node not in self._alive()

    def _enlist(self, host: RayHost) -> None:
        """Only a worker that has started is given work, so that none waits behind another user's job."""
        try:
            while not self._closing.is_set():
                if host.wait_until_ready(_POLL_S):
                    self._pool.add(host)
                    return
        except self._ray.exceptions.RayError as error:
            if not self._closing.is_set():
                self._say(f"A worker did not start: {error}")
