"""The order in which a pool takes its work. None of it needs a simulator's physics."""

import threading
from concurrent.futures import wait
from contextlib import closing

import pytest

from aspire.evaluation import pools
from aspire.evaluation.worker import Worker
from support import LIFT

STACK = "robosuite:cube_stack"


@pytest.mark.parametrize("batch", [25, 100])  # A search screens a program 25 seeds at a time.
def test_a_few_episodes_wait_neither_for_the_running_batch_nor_for_longer_ones_which_go_in_turn(monkeypatch, batch):
    monkeypatch.setattr(pools, "_MAKING_WAY_S", 0)
    order, begun, queued = [], threading.Event(), threading.Event()
    with closing(pools.Pool()) as pool:

        def submit(task, count):
            return pool.submit(task, [lambda _: (begun.set(), queued.wait(60), order.append(task))] * count)

        pool.add(Worker())
        futures = submit("running", batch)
        assert begun.wait(60)
        futures += submit("long", 200) + submit("later", 30) + submit("look", 1)
        queued.set()
        wait(futures)
    assert order == ["running", "look", *["running"] * (batch - 1), *["long"] * 200, *["later"] * 30]


def test_a_worker_keeps_only_the_tasks_that_it_is_called_back_to():
    with closing(Worker(spare_tasks=1)) as worker:
        first, _, second, _, third = (worker.simulator(task) for task in (LIFT, STACK, LIFT, STACK, LIFT))
    assert (second is first, third is second) == (False, True)
