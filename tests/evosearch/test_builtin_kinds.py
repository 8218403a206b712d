"""The builtin agent's first program for each kind of instruction, on the real simulator."""

import pytest

from aspire.agents.agent import Workplace
from aspire.agents.jobs import Job
from aspire.agents.toolbox import Toolbox
from aspire_evosearch.builtin.agent import BuiltinAgent

QUICK = {
    "open a drawer, then fill it": "libero_goal_swap:3",
    "turn on, then a pot by its handle": "libero_10_swap:2",
    "fill a drawer, then close it": "libero_10_swap:3",
    "push": "libero_goal_task:5",
}
OTHERS = {
    "transfer": "libero_goal_swap:8",
    "between": "libero_spatial_swap:0",
    "open a lower drawer": "libero_goal_swap:0",
    "open a low drawer": "libero_90:6",
    "a bottle on a rack": "libero_goal:9",
    "a bottle in a drawer": "libero_10_task:3",
    "close a drawer": "libero_90:0",
    "open a door": "libero_90:35",
    "close a door": "libero_90:33",
    "turn off": "libero_goal_task:7",
    "both": "libero_10_swap:1",
    "both pots": "libero_10:8",
    "left and right": "libero_10_swap:4",
    "front and middle": "libero_90:16",
    "a stack": "libero_90:63",
    "a spot": "libero_90:34",
    "a compartment": "libero_90:74",
    "a pan": "libero_10_task:2",
    "pick alone": "robosuite:cube_lifting",
}


def work(evaluator, config, library, task, programs):
    toolbox = Toolbox(Job(task, "actor", task, library, [1001], programs), evaluator, config.conditions)
    BuiltinAgent(Workplace(config, evaluator)).work(toolbox)
    assert toolbox.submitted, toolbox.notes
    return toolbox.versions


@pytest.mark.parametrize(
    "task",
    [
        *(pytest.param(task, id=kind) for kind, task in QUICK.items()),
        *(pytest.param(task, id=kind, marks=pytest.mark.exhaustive) for kind, task in OTHERS.items()),
    ],
)
def test_the_first_program_solves_it(evaluator, config, library, task):
    (first,) = work(evaluator, config, library, task, programs=1)
    assert not first.failed, first.failed[0].diagnosis


@pytest.mark.exhaustive
def test_a_blocked_push_is_repaired(evaluator, config, library):
    first, repaired = work(evaluator, config, library, "libero_goal_swap:5", programs=2)
    assert (first.score.successes, repaired.score.successes) == (0, 1)
