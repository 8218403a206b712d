"""Scores the builtin agent's first program on the 80 LIBERO-Pro tasks, by kind of instruction."""

import argparse
from collections import defaultdict
from itertools import chain
from pathlib import Path

from aspire.agents.agent import Workplace
from aspire.agents.jobs import Job
from aspire.agents.toolbox import Toolbox
from aspire.config import load_config
from aspire.contracts.trials import name_perception
from aspire.evaluation.evaluator import Evaluator
from aspire.evaluation.tasks import resolve_tasks
from aspire.library.library import open_library
from aspire_evosearch.builtin.agent import BuiltinAgent
from aspire_evosearch.builtin.instruction import read_actions

SEEDS = (2001, 2002)
SINGLE = {"open": "Open", "close": "Close", "turn on": "Turn", "turn off": "Turn", "push": "Push", "pick": "Pick"}


def kind_of(instruction):
    """Returns the row of the table that an instruction counts in."""
    first, *later = actions = read_actions(instruction)
    if later:
        verbs = {action.verb for action in actions}
        return "Two transfers" if verbs == {"put"} else f"Transfer with {min(verbs - {'put'})}"
    return SINGLE.get(first.verb) or ("Transfer, spatial reference" if first.item.relation else "Transfer")


def main(names, perception):
    """A job with a budget of one program cannot repair it. A task that the agent declines counts as unsolved."""
    library, config = open_library("starter"), load_config(perception=perception)
    conditions = config.conditions
    solved = defaultdict(list)
    with Evaluator(Path("results/builtin")) as evaluator:
        for task in resolve_tasks(names):
            toolbox = Toolbox(Job(task, "actor", task, library, SEEDS, programs=1), evaluator, conditions)
            BuiltinAgent(Workplace(config, evaluator)).work(toolbox)
            successes = sum(version.score.successes for version in toolbox.versions)
            solved[kind_of(toolbox.instruction)].append(successes)
            if successes < len(SEEDS):
                why = toolbox.notes or ", ".join(toolbox.versions[0].failures)
                print(f"{task}: {successes}/{len(SEEDS)}, {why}: {toolbox.instruction}", flush=True)
    perception = name_perception(conditions.perception)
    print(f"\nAgent builtin, perception {perception}, seeds {SEEDS[0]}-{SEEDS[-1]}, one trial each")
    print("| Kind | Tasks | Solved on every seed | Episodes solved |\n|---|---|---|---|")
    for kind, counts in [*sorted(solved.items()), ("All", list(chain(*solved.values())))]:
        print(f"| {kind} | {len(counts)} | {counts.count(len(SEEDS))} | {sum(counts)}/{len(counts) * len(SEEDS)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["libero_pro"], metavar="TASKS")
    parser.add_argument("--perception")
    main(**vars(parser.parse_args()))
