"""The order in which a pool takes its work. None of it needs a simulator."""

import threading
from concurrent.futures import wait
from contextlib import closing

from aspire.evaluation import pools
from aspire.evaluation.worker import Worker


def test_a_few_episodes_wait_neither_for_the_running_batch_nor_for_longer_ones(monkeypatch):
    monkeypatch.setattr(pools, "_MAKING_WAY_S", 0)
    order, begun, queued = [], threading.Event(), threading.Event()
    with closing(pools.Pool()) as pool:

        def submit(task, count):
            return pool.submit(task, [lambda _: (begun.set(), queued.wait(60), order.append(task))] * count)

        pool.add(Worker())
        futures = submit("running", 100)
        assert begun.wait(60)
        futures += submit("long", 200) + submit("look", 1)
        queued.set()
        wait(futures)
    assert order == ["running", "look", *["running"] * 99, *["long"] * 200]
