import pytest

from aspire.agents.jobs import Job, RefusedError
from aspire.agents.toolbox import Toolbox
from aspire.episodes.record import Failure
from support import TASK


@pytest.fixture
def toolbox(evaluator, config, library):
    return Toolbox(Job("test", "actor", TASK, library, [51, 52], 5, 2), evaluator, config.conditions)


@pytest.mark.parametrize("seed", [1, 53, 66])
def test_a_seed_outside_the_job_is_refused(toolbox, seed):
    with pytest.raises(RefusedError, match=r"Valid choices: \[51, 52\]"):
        toolbox.run("pass", [51, seed])
    with pytest.raises(RefusedError, match="outside this job"):
        toolbox.look("pass", seed)
    assert toolbox.versions == []


def test_both_budgets_are_enforced_and_a_known_program_is_free(toolbox):
    for number in range(3):
        toolbox.run(f"{number} / 0", [51])
    with pytest.raises(RefusedError, match="2 programs against program_error"):
        toolbox.run("3 / 0", [51])
    with pytest.raises(RefusedError, match="has failed with dropped"):
        toolbox.run("3 / 0", [51], fixes=Failure.DROPPED)
    assert toolbox.run("0 / 0").score.trials == 2


def test_a_program_beyond_the_total_is_refused(evaluator, config, library):
    toolbox = Toolbox(Job("test", "verifier", TASK, library, [51], programs=2), evaluator, config.conditions)
    toolbox.run("1")
    toolbox.run("2")
    with pytest.raises(RefusedError, match="may run 2 programs"):
        toolbox.run("3")


def test_a_look_cannot_move_and_costs_no_version(toolbox):
    seen = toolbox.look("result = [localize_object('plate').ok, close_gripper().status]", 51)
    assert (seen.result, seen.ticks, toolbox.versions) == ([True, "truncated"], 0, [])


def test_only_what_the_job_ran_can_be_read_or_submitted(toolbox):
    toolbox.run("close_gripper()", [51])
    assert [call.tool for call in toolbox.read_calls("close_gripper()", 51)] == ["close_gripper"]
    with pytest.raises(RefusedError):
        toolbox.read_calls("close_gripper()", 52)
    with pytest.raises(RefusedError):
        toolbox.submit("open_gripper()")
    with pytest.raises(RefusedError):
        toolbox.propose_skill("")
