"""The protocol that asks whether a frozen library helps a newcomer: a fresh agent for each scene."""

from collections.abc import Mapping
from concurrent.futures import Executor
from functools import partial

from aspire.agents.agent import Agent, Workplace
from aspire.agents.jobs import Job
from aspire.config import Config
from aspire.contracts.errors import InputError
from aspire.evaluation.ledger import Cost, Scored
from aspire.evaluation.scores import scored, unattempted
from aspire.evaluation.tasks import benchmark_of, resolve_seeds, spell_seeds
from aspire.reports.runs import total
from aspire_evosearch.bench import Bench
from aspire_evosearch.results import TaskResult
from aspire_evosearch.run_folder import RunFolder
from aspire_evosearch.summary import Standing


def own_seeds(task: str, config: Config) -> list[int]:
    """Returns the seeds that each get an agent. It sees how it does there, so none may be held-out or unseen."""
    benchmark = benchmark_of(task)
    seeds = resolve_seeds(config.agent_per_seed or "", benchmark)
    if reserved := set(seeds).intersection([*benchmark.seeds["heldout"], *benchmark.seeds["unseen"]]):
        raise InputError(
            f"No agent may see seed {min(reserved)} of {task}. For `agent_per_seed`, choose some from 1001 up."
        )
    return seeds


class AgentPerSeed:
    """Its scores say how often an agent solves the scene before it, and not how a fixed program does on new ones."""

    def __init__(self, workplace: Workplace, agents: Mapping[str, Agent], folder: RunFolder, threads: Executor) -> None:
        self._workplace, self._agents, self._threads = workplace, agents, threads
        self.snapshot = folder.first_snapshot
        self._library = folder.read_snapshot(self.snapshot).active()
        self._ended: list[Standing] = []

    def run(self) -> None:
        config = self._workplace.config
        for task in config.tasks:
            bench, seeds = (
                Bench(task, self._library, config, self._workplace.evaluator, self._agents),
                own_seeds(task, config),
            )
            # The protocol is part of a score's name, which keeps these from being pooled with a fixed program's.
            rows = [
                row._replace(protocol=f"{row.protocol}, an agent per seed")
                for row in self._threads.map(partial(_attempt, bench), seeds)
            ]
            solved = total(rows)
            bench.say(f"an agent for each seed: {solved}")
            result = TaskResult(
                task=task,
                instruction=benchmark_of(task).instruction(task),
                agent=config.agent,
                snapshot=self.snapshot,
                dev_seeds=spell_seeds(seeds),
                dev_score=solved.rate,
                dev=solved,
            )
            self._ended.append(Standing(result, rows))

    def standings(self, *, finished: bool) -> list[Standing]:
        return self._ended

    def costs(self) -> list[Cost]:
        return [self._workplace.evaluator.ledger.cost_so_far(result.task, ()) for result, _ in self._ended]


def _attempt(bench: Bench, seed: int) -> Scored:
    (row,) = unattempted(bench.task, [seed], "other", bench.config.conditions)
    budget = bench.config.search
    job = Job(
        f"{bench.task} seed {seed}",
        "actor",
        bench.task,
        bench.library,
        [seed],
        budget.versions,
        budget.versions_per_failure,
    )
    for agent in bench.config.agents:
        if not row.task_success and (chosen := bench.assign(agent, job).chosen):
            (row,) = scored(bench.run(bench.library.link(chosen.source), [seed], f"seed {seed}"), "other")
    return row
