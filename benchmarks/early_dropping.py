"""Replays early dropping on recorded rounds, in which every candidate ran on all 15 seeds.

`early_dropping.py` prints the figures. `early_dropping.py TASKS AGENT N` records N more rounds, with the proposals of
AGENT or, for `tuning`, moved constants alone.
"""

import ast
import json
import random
import re
import sys
from itertools import count
from pathlib import Path

from aspire.agents.agent import Workplace
from aspire.agents.jobs import Job
from aspire.config import load_config
from aspire.evaluation.evaluator import Evaluator
from aspire.evaluation.tasks import resolve_tasks
from aspire.library.library import Library, open_library
from aspire.library.skill import Tunable, parse_skill
from aspire_evosearch.bench import Bench
from aspire_evosearch.builtin.agent import BuiltinAgent
from aspire_evosearch.racing import race
from aspire_evosearch.search import Search

ROUNDS = Path(__file__).with_name("rounds.jsonl")
SEEDS, K = 15, 8
STACK = """from skills import carry_over, grasp_from_above, locate_object, set_down

open_gripper()
cube, base = locate_object("red cube"), locate_object("green cube")
held = grasp_from_above(cube)
carry_over(held, base)
set_down(held, base)
"""


class FifteenSeeds(Bench):
    """Robosuite has 25 development seeds."""

    def seeds(self, name):
        return super().seeds(name)[:SEEDS]


def detuned(library, rng):
    """The starter skills leave most tasks nothing to evolve, so half of their constants are drawn at random."""

    def draw(found):
        marked = Tunable(*ast.literal_eval(found[1]))
        value = marked.nearest(rng.uniform(marked.low, marked.high)) if rng.random() < 0.5 else marked.default
        return f"tune({value}, {marked.low}, {marked.high})"

    return Library(parse_skill(re.sub(r"tune(\([-\d., ]+\))", draw, s.text), s.name, s.evidence) for s in library)


def first_program(bench):
    """Returns a program that fails on one of the first two seeds, or None."""
    if bench.task.startswith("robosuite"):
        episodes = bench.run(bench.library.link(STACK), bench.seeds("dev")[:2], "")
        return None if all(episode.outcome.task_success for episode in episodes) else STACK
    version = bench.assign(
        "builtin", Job("first", "actor", bench.task, bench.library, bench.seeds("dev")[:2], 1)
    ).chosen
    return version.source if version and version.failed else None


def bits(version):
    """Writes a program's outcomes as 0 and 1."""
    return "".join(str(int(outcome.task_success)) for outcome in version.outcomes)


def rounds_of(bench, agent):
    """Yields a search's rounds, up to three, until it reaches the threshold or a round solves nothing."""
    if not (source := first_program(bench)):
        return
    search = Search(bench)
    search.start_from(source, "builtin")
    for _ in range(3):
        incumbent, before = search.lineage.best, len(search.lineage.attempts)
        if not search.evolve(None if agent == "tuning" else agent):
            return
        versions = {version.source: version for version in search.lineage.ranked}
        candidates = [bits(versions[attempt.source]) for attempt in search.lineage.attempts[before:]]
        yield {"task": bench.task, "proposer": agent, "incumbent": bits(incumbent), "candidates": candidates}
        if not search.lineage.best.score.successes:
            return


def record(tasks, agent, wanted):
    """Appends rounds to the file."""
    config, tasks = load_config(search={"early_dropping": False}), resolve_tasks([tasks])
    with Evaluator(Path("results/rounds")) as evaluator, ROUNDS.open("a", buffering=1) as file:
        agents = {"builtin": BuiltinAgent(Workplace(config, evaluator))}
        for draw in count(1000 * len(ROUNDS.read_text().splitlines())):  # Other draws than those already recorded.
            rng = random.Random(f"{tasks} {draw}")
            bench = FifteenSeeds(rng.choice(tasks), detuned(open_library("starter"), rng), config, evaluator, agents)
            for recorded in rounds_of(bench, agent):
                print(json.dumps(recorded), file=file)
                if not (wanted := wanted - 1):
                    return


def replay(recorded):
    """Returns the episodes that early dropping uses, its winner's score, and the best score of the eight."""
    incumbent = {seed: bit == "1" for seed, bit in enumerate(recorded["incumbent"])}
    rows = recorded["candidates"]
    results = race(incumbent, len(rows), K * SEEDS // 2, lambda heat: [rows[row][seed] == "1" for row, seed in heat])
    winner = max(sum(scores.values()) for scores in (incumbent, *results) if len(scores) == SEEDS)
    return sum(map(len, results)), winner, max(row.count("1") for row in (recorded["incumbent"], *rows))


def report(name, rounds):
    """Prints one row."""
    episodes, winners, best = zip(*map(replay, rounds), strict=True)
    losses = [top - winner for winner, top in zip(winners, best, strict=True)]
    mean = sum(episodes) / len(rounds)
    print(name, len(rounds), f"{mean:.1f}", max(episodes), losses.count(0), max(losses), sep=" | ")


if __name__ == "__main__":
    if sys.argv[1:]:
        record(sys.argv[1], sys.argv[2], int(sys.argv[3]))
    stored = [json.loads(line) for line in ROUNDS.read_text().splitlines()]
    print(f"Rounds | Count | Episodes of {K * SEEDS}: mean | most | Equally good winner | Most seeds lost")
    report("all", stored)
    for proposer in sorted({recorded["proposer"] for recorded in stored}):
        report(proposer, [recorded for recorded in stored if recorded["proposer"] == proposer])
    improved = [r for r in stored if max(row.count("1") for row in r["candidates"]) > r["incumbent"].count("1")]
    report("with a better candidate", improved)
