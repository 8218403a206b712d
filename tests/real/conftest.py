from contextlib import ExitStack
from functools import cache

import pytest

from aspire_real.twin.control import start_twin
from aspire_real.twin.scene import load_scene
from rigs import DOBOT, PIPER, ROBOTS, mend


@pytest.fixture(scope="module")
def twins():
    """Starts each robot's twin once for a module."""
    with ExitStack() as running:
        yield cache(lambda robot: running.enter_context(start_twin(robot, load_scene("stack"))))


@pytest.fixture
def twin_of(twins):
    used = []

    def twin_of(robot):
        used.append(twins(robot))
        return used[-1]

    yield twin_of
    for twin in used:
        mend(twin)


@pytest.fixture(params=ROBOTS)
def twin(request, twin_of):
    return twin_of(request.param)


@pytest.fixture
def dobot(twin_of):
    return twin_of(DOBOT)


@pytest.fixture
def piper(twin_of):
    return twin_of(PIPER)
