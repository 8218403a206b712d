import ast
import json
import random
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspire.agents.jobs import RefusedError, Version
from aspire.config import load_config
from aspire.evaluation.evaluator import Evaluator
from aspire.library.library import Library
from aspire_evosearch.bench import Bench
from aspire_evosearch.curriculum import choose_task
from aspire_evosearch.racing import race
from aspire_evosearch.search import Search
from aspire_evosearch.tuning import find_knobs, tuned_candidates, turned
from lifting import GRASP, SOLUTION, Scripted
from support import LIFT

PROGRAM = """from skills import grasp_from_above as grasp, set_down
größe = tune(2, 1, 5)  # A comment.
held = grasp(
    item, (0.01),
)
set_down(held, target, gap=tune(-0.01, -0.02, 0.05), retreat=0.07); set_down(*both)
"""


@pytest.fixture(scope="module")
def search(few_robosuite_seeds, tmp_path_factory, library):
    def search(agent, earlier=None, settings=(), **budget):
        search = Search(
            Bench(
                LIFT,
                library,
                load_config(agent="external", search=budget, **dict(settings)),
                evaluator,
                {"external": agent},
            )
        )
        if earlier:
            search.start_from(earlier, "external")
        search.run()
        return search.lineage

    with Evaluator(tmp_path_factory.mktemp("search")) as evaluator:
        yield search


def test_constants_are_tuned_before_an_agent_is_paid_for_proposals(search):
    too_low = SOLUTION.replace("height = 0.1", "height = tune(0.0, 0.0, 0.3)")
    agent = Scripted(actor=lambda toolbox: toolbox.run(too_low))
    lineage = search(agent)
    best = lineage.attempt_of(lineage.best)
    assert ([job.role for job in agent.jobs], best.stage, best.score.rate, best.parent) == (["actor"], "tuning", 1, 1)
    assert "-height = tune(0.0," in best.diff
    assert "height=" in best.hypothesis


def test_the_incumbent_stays_unless_it_is_beaten_and_the_rounds_are_limited(search):
    def proposer(toolbox):
        toolbox.submit(f"result = {len(toolbox.job.tried)}", "do nothing")

    agent = Scripted(actor=lambda toolbox: toolbox.run("pass"), proposer=proposer)
    lineage = search(agent, rounds=2)
    assert (lineage.best.source, [attempt.round for attempt in lineage.attempts]) == ("pass", [0, 1, 2])
    assert agent.jobs[-1].history == ["A program: 0/2", "do nothing: 0/2"]


def test_the_best_version_stands_even_if_the_actor_submits_a_worse_one(search):
    def actor(toolbox):
        toolbox.run(SOLUTION)
        toolbox.submit(toolbox.run(GRASP, [101]).source)

    assert search(Scripted(actor=actor)).best.source == SOLUTION


def test_a_program_that_falls_short_is_spared_the_extra_seeds_unless_it_may_be_the_best(search):
    def actor(toolbox):
        toolbox.run("pass", [101])
        toolbox.submit(toolbox.run(last, [101]).source)

    for last, trials in ((SOLUTION, [25, 26]), ("result = 1", [26, 26])):  # noqa: B007  (The actor reads it.)
        lineage = search(Scripted(actor=actor), extra_seeds=24, threshold=0.9, rounds=0, tuning_rounds=0)
        assert [attempt.score.trials for attempt in lineage.attempts] == trials


def test_an_actor_may_just_submit_the_version_that_it_was_given(search):
    assert search(Scripted(actor=lambda toolbox: toolbox.submit(GRASP)), earlier=GRASP).best.source == GRASP


def test_without_traces_an_agent_learns_only_success_and_without_linking_it_cannot_import(search):
    def actor(toolbox):
        (outcome,) = toolbox.run("result = 1; print(2); 1 / 0", [101]).outcomes
        assert (outcome.error, outcome.result, outcome.diagnosis.summary) == (None, None, "The task is not solved.")
        with pytest.raises(RefusedError, match="nothing is shown"):
            toolbox.episode(1, 101)
        with pytest.raises(RefusedError, match="guidance only"):
            toolbox.run(GRASP)

    agent = Scripted(actor=actor)
    search(agent, settings={"traces": False, "linking": False})
    assert agent.jobs[-1].versions[0].failures == ["goal_missed"]


def test_marked_constants_and_skills_defaults_are_knobs(library):
    knobs = {knob.name: knob for knob in find_knobs(PROGRAM, library)}
    assert set(knobs) >= {"größe", "turn", "gap", "reach"}
    assert not {"depth", "retreat"} & set(knobs)
    assert turned(PROGRAM, knobs["größe"], 4) == PROGRAM.replace("tune(2,", "tune(4,")
    assert "held = grasp(item, 0.01, turn=tune(45, -90, 90))\nset_down" in turned(PROGRAM, knobs["turn"], 45)


@given(seed=st.integers())
def test_tuned_candidates_are_new_and_within_their_bounds(library, seed):
    parents = [Version(PROGRAM, "", [])]
    sources = [source for source, _ in islice(tuned_candidates(parents, library, [PROGRAM], random.Random(seed)), 7)]
    assert len({ast.dump(ast.parse(source)) for source in [PROGRAM, *sources]}) == 8
    for value, low, high in (knob.tunable for source in sources for knob in find_knobs(source, library)):
        assert low <= value <= high


def raced(incumbent, rows):
    asked = []
    results = race(
        dict(enumerate(incumbent)), len(rows), 60, lambda heat: asked.extend(heat) or [rows[i][s] for i, s in heat]
    )
    assert len(set(asked)) == len(asked) == sum(map(len, results))
    return len(asked), max([sum(incumbent), *(sum(scores.values()) for scores in results if len(scores) == 15)])


OUTCOMES = st.lists(st.booleans(), min_size=15, max_size=15)


@given(OUTCOMES, st.lists(OUTCOMES, min_size=1, max_size=7))
def test_a_race_keeps_to_its_allowance_and_asks_nothing_twice(incumbent, rows):
    assert raced(incumbent, rows)[0] <= 60


@pytest.mark.parametrize("place", range(7))
def test_a_perfect_candidate_among_hopeless_ones_wins_quickly(place):
    episodes, winner = raced([True] * 5 + [False] * 10, [[row == place] * 15 for row in range(7)])
    assert (episodes <= 40, winner) == (True, 15)


def test_on_the_recorded_rounds_half_the_episodes_find_an_equally_good_winner():
    rounds = list(map(json.loads, (Path(__file__).parents[2] / "benchmarks/rounds.jsonl").read_text().splitlines()))
    tables = [[[bit == "1" for bit in row] for row in (r["incumbent"], *r["candidates"])] for r in rounds]
    equally_good = [raced(table[0], table[1:])[1] == max(map(sum, table)) for table in tables]
    assert len(rounds) >= 50
    assert sum(equally_good) >= 0.95 * len(rounds)


def test_the_next_task_is_the_smallest_gap_that_most_tasks_share():
    stove, drawer, drawer_and_bowl, bowl_on_stove = (f"libero_goal_swap:{number}" for number in (7, 0, 3, 1))
    task, reason = choose_task([drawer_and_bowl, drawer, stove, bowl_on_stove], Library(), [], 0.8)
    assert (task, reason) == (
        stove,
        "The library has nothing on: turn, stove. Waiting tasks that need some of that: 2 of 4.",
    )
    assert choose_task([stove, drawer], Library(), [stove], 0.8)[0] == drawer
    assert "accounts for every" in choose_task([stove], Library(), [stove], 0.8)[1]
