import pytest

from aspire.agents.jobs import Job, RefusedError
from aspire.agents.toolbox import Toolbox
from aspire.contracts.errors import InputError
from aspire.episodes.record import Failure, read_calls
from aspire.library.evidence import Evidence
from aspire.library.library import Library
from aspire.library.skill import parse_skill
from lifting import skill_text
from support import TASK


@pytest.fixture
def toolbox(evaluator, config, library):
    return Toolbox(Job("test", "actor", TASK, library, [51, 52], 5, 2), evaluator, config.conditions)


@pytest.mark.parametrize("seed", [1, 53, 66])
def test_a_seed_outside_the_job_is_refused(toolbox, seed):
    with pytest.raises(RefusedError, match=r"Valid choices: 51-52"):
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
    seen = toolbox.look("result = [localize_object('plate').ok, close_gripper().status]", 51).outcome
    assert (seen.result, seen.ticks, toolbox.versions) == ([True, "truncated"], 0, [])


def test_only_what_the_job_ran_can_be_read_or_submitted(toolbox):
    toolbox.run("close_gripper()", [51])
    assert [call.tool for call in read_calls(toolbox.episode(1, 51).path)] == ["close_gripper"]
    with pytest.raises(RefusedError):
        toolbox.episode(1, 52)
    with pytest.raises(RefusedError, match="no version 2"):
        toolbox.episode(2, 51)
    with pytest.raises(RefusedError):
        toolbox.submit("open_gripper()")
    with pytest.raises(RefusedError):
        toolbox.propose_skill("")


def test_comments_layout_and_a_program_that_cannot_start_cost_nothing(toolbox):
    toolbox.run("result = [1,2]", [51])
    again = toolbox.run("# The same.\nresult = [\n  1, 2]\n", [52])
    with pytest.raises(InputError, match=r"Line 2: .*import os"):
        toolbox.run("pass\nimport os")
    with pytest.raises(InputError, match="Unknown skill"):
        toolbox.run("from skills import fly")
    assert (again.score.trials, toolbox.programs_run) == (2, 1)


def test_a_proposal_that_was_tried_before_takes_no_place(evaluator, config, library):
    toolbox = Toolbox(Job("test", "proposer", TASK, library, [51], tried=["x=1"]), evaluator, config.conditions)
    with pytest.raises(RefusedError, match="tried or proposed already"):
        toolbox.submit("x = 1  # Once more.")
    toolbox.submit("x = 2")
    with pytest.raises(RefusedError, match="no more than 1"):
        toolbox.submit("x = 3")


def test_only_a_skill_that_was_read_or_called_can_be_graded(toolbox):
    toolbox.run("from skills import locate_object\nlocate_object('plate')", [51])
    toolbox.read_skill("set_down")
    for name in ("find-objects", "set-down"):
        toolbox.grade_skill(name, "useful", "")
    with pytest.raises(RefusedError, match="read or called"):
        toolbox.grade_skill("carry-over", "wrong", "")
    assert list(toolbox.report.grades) == ["find-objects", "set-down"]


def test_a_skill_that_only_computes_is_seen_to_be_used(evaluator, config):
    skills = [skill_text(name, "x", "return 2 * x") for name in ("double", "idle")]
    library = Library(parse_skill(text, "test", Evidence()) for text in skills)
    toolbox = Toolbox(Job("test", "actor", TASK, library, [51]), evaluator, config.conditions)
    seen = toolbox.look("from skills import double, idle\nresult = double(2)", 51).outcome
    assert (seen.result, seen.skills_used) == (4, ("double",))
