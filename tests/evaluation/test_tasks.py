import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspire.contracts.errors import InputError
from aspire.evaluation.tasks import benchmark_of, resolve_seeds, resolve_tasks
from support import TASK

LIBERO = benchmark_of(TASK)


def test_groups_suites_and_tasks_expand_without_repeats():
    assert [len(resolve_tasks([name])) for name in ("libero_pro", "libero_pro_short", "libero_10_task")] == [80, 60, 10]
    assert resolve_tasks(["LIBERO_goal_swap:8, libero_10_task:0", TASK]) == [TASK, "libero_10_task:0"]


@pytest.mark.parametrize("name", ["libero_goal_swap:10", "libero_goal_swap:", "libero_goal_swap:-1", "goal:1", "", ","])
def test_an_unknown_task_names_the_choices(name):
    with pytest.raises(InputError, match=r"Valid choices: .*libero_goal_swap"):
        resolve_tasks([name])


def test_the_other_suites_load():
    sizes = {"libero_90": 90, "libero_goal": 10, "libero_10_lan": 10, "libero_object_object": 10, "robosuite": 7}
    assert {suite: len(resolve_tasks([suite])) for suite in sizes} == sizes
    with pytest.raises(InputError, match="robosuite:cube_lifting, robosuite:cube_stack"):
        resolve_tasks(["robosuite:0"])


def test_the_seed_sets_are_the_protocols():
    robosuite = benchmark_of("robosuite:cube_stack").seeds
    assert robosuite == {"dev": range(101, 126), "unseen": range(126, 131), "heldout": range(1, 101)}
    assert [resolve_seeds(name, LIBERO) for name in ("dev", "Unseen", "heldout")] == [
        list(range(51, 66)),
        list(range(66, 81)),
        list(range(1, 51)),
    ]


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 5)), min_size=1))
def test_a_list_gives_each_of_its_seeds_once(spans):
    text = ", ".join(f"{low}-{low + extra}" if extra else str(low) for low, extra in spans)
    assert sorted(resolve_seeds(text, LIBERO)) == sorted(
        {s for low, extra in spans for s in range(low, low + extra + 1)}
    )


@pytest.mark.parametrize("text", ["", "9-7", "-1", "1,,2", "1.5", "test", "1-999999999", "4294967296", "9" * 5000, "²"])
def test_a_bad_list_names_the_choices(text):
    with pytest.raises(InputError, match="Valid choices: dev, unseen, heldout"):
        resolve_seeds(text, LIBERO)
