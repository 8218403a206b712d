"""Finds a task's program on its development seeds: for each agent of the chain the fix loop, then evolution."""

import random
from collections.abc import Sequence
from itertools import filterfalse, islice

from aspire.agents.jobs import Job, Version
from aspire.agents.toolbox import Submission, Toolbox
from aspire.episodes.record import Outcome
from aspire.evaluation.evaluator import trials_for
from aspire.library.evidence import Grade
from aspire_evosearch.bench import Bench
from aspire_evosearch.lineage import Lineage
from aspire_evosearch.racing import Heat, race
from aspire_evosearch.tuning import tuned_candidates


class Search:
    """One task's search.

    Attributes:
        notes: What its agents said when they finished.
        consulted: The skills that they read.
    """

    def __init__(self, bench: Bench) -> None:
        self._bench, self._budget, self._seeds = bench, bench.config.search, bench.seeds("dev")
        self._rounds = 0
        self.lineage = Lineage()
        self.notes: list[str] = []
        self.consulted: set[str] = set()
        self.grades: dict[str, Grade] = {}

    def start_from(self, source: str, agent: str) -> None:
        """Makes an earlier search's program the incumbent."""
        version = self._bench.complete(Submission(source, "the earlier program"), "earlier program")
        self.lineage.add(version, [], "earlier", 0, agent)
        self.lineage.rank([version])

    def run(self) -> None:
        """Gives the task to one agent after another, until one reaches the threshold."""
        for agent in self._bench.config.agents:
            if not self.fix(agent):
                continue
            if self._bench.agents[agent].paid:  # A free agent's rounds have room for tuning.
                for _ in range(self._budget.tuning_rounds):
                    self.evolve(None)
            for _ in range(self._budget.rounds):
                if not self.evolve(agent):
                    break
            if self._is_done():
                return
        self._complete_scores("fix loop")

    def fix(self, agent: str) -> bool:
        """Has an actor write a program and repair it. Returns whether it ran any."""
        bench, budget, parents = self._bench, self._budget, self.lineage.ranked[:1]
        job = Job(
            f"{bench.task} fix loop",
            "actor",
            bench.task,
            bench.library,
            self._seeds,
            budget.versions,
            budget.versions_per_failure,
            versions=parents[:],
            history=self.history(),
            target=budget.threshold,
        )
        toolbox = self._assign(agent, job)
        if not (toolbox.versions and toolbox.chosen):
            bench.say(f"{agent} wrote no program. {toolbox.notes}")
            return False
        first, *repairs = toolbox.versions
        versions = [bench.screen(first, "first program"), *repairs]
        chosen = bench.screen(toolbox.chosen, "fix loop")
        for version in (*versions, chosen):
            self.lineage.add(version, parents, "fix", 0, agent)
            parents.insert(0, version)
        self.lineage.rank([chosen, versions[0], *filter(self._is_complete, repairs)])
        failures = f" ({', '.join(versions[0].failures)})" if versions[0].failures else ""
        bench.say(f"{agent}'s first program: {versions[0].score}{failures}")
        for repair in repairs:
            bench.say(f"repair: {repair.hypothesis}: {self.lineage.attempt_of(repair).score}")
        return True

    def evolve(self, agent: str | None) -> bool:
        """Runs one round of K programs: the incumbent, an agent's proposals, and for the rest moved constants.

        Returns:
            Whether there was a need for one, and anything new to try.
        """
        if self._is_done():
            return False
        bench, lineage, room = self._bench, self.lineage, self._budget.candidates - 1
        label = f"{'evolution' if agent else 'tuning'} round {self._rounds + 1}"
        self._complete_scores(label)
        parents, tried = lineage.ranked[: self._budget.parents], [attempt.source for attempt in lineage.attempts]
        proposed = self._ask_for_proposals(agent, label, parents, tried) if agent else []
        tried += [candidate.source for candidate in proposed]
        # Seeded by the round, so that a resumed run draws the same programs again.
        tuned = tuned_candidates(
            parents, bench.library, tried, random.Random(f"{bench.task} {label} {bench.config.repeat}")
        )
        if not (candidates := [*proposed, *islice(tuned, room - len(proposed))]):
            return False
        self._rounds += 1
        incumbent, versions = lineage.best, self._compete(candidates, label)
        for index, version in enumerate(versions):
            author = agent if index < len(proposed) else None
            lineage.add(version, parents, "evolution" if agent else "tuning", self._rounds, author)
        lineage.rank(filter(self._is_complete, versions))
        winner = "the incumbent stays" if lineage.best is incumbent else lineage.best.hypothesis
        bench.say(f"{label}, {len(candidates) + 1} candidates: {winner}: {lineage.best.score}")
        return True

    def history(self) -> list[str]:
        """Returns what has been tried and noted, for the next job."""
        tried = (f"{attempt.hypothesis or 'A program'}: {attempt.score}" for attempt in self.lineage.attempts)
        return [*tried, *self.notes]

    def _is_done(self) -> bool:
        return self.lineage.best.score.rate >= self._budget.threshold

    def _complete_scores(self, label: str) -> None:
        """Programs that fell short have stopped on different seeds, so nothing is chosen among them before this."""
        for version in filterfalse(self._is_complete, self.lineage.ranked):
            complete = self._bench.complete(version, label)
            self.lineage.add(complete, [], "fix", 0, None)
            self.lineage.rank([complete])

    def _is_complete(self, version: Version) -> bool:
        return version.score.trials == len(self._seeds)

    def _assign(self, agent: str, job: Job) -> Toolbox:
        toolbox = self._bench.assign(agent, job)
        if toolbox.notes and (note := f"{agent}: {toolbox.notes}") not in self.notes:
            self.notes.append(note)
        self.consulted |= toolbox.read
        self.grades |= toolbox.report.grades
        return toolbox

    def _ask_for_proposals(
        self, agent: str, label: str, parents: Sequence[Version], tried: Sequence[str]
    ) -> list[Submission]:
        job = Job(
            f"{self._bench.task} {label}",
            "proposer",
            self._bench.task,
            self._bench.library,
            self._seeds,
            submissions=self._budget.candidates - 1,
            versions=parents,
            tried=tuple(tried),
            history=self.history(),
            target=self._budget.threshold,
        )
        return self._assign(agent, job).submitted

    def _compete(self, candidates: Sequence[Submission], label: str) -> list[Version]:
        bench = self._bench
        programs = [bench.library.link(candidate.source) for candidate in candidates]
        outcomes: list[dict[int, Outcome]] = [{} for _ in candidates]

        def run(heat: Heat) -> list[bool]:
            trials = [
                trials_for(programs[index], bench.task, [seed], bench.config.conditions)[0] for index, seed in heat
            ]
            episodes = bench.evaluator.run(trials, f"{bench.task} {label}")
            for (index, seed), episode in zip(heat, episodes, strict=True):
                outcomes[index][seed] = episode.outcome
            return [episode.outcome.task_success for episode in episodes]

        if self._budget.early_dropping:
            incumbent = {outcome.seed: outcome.task_success for outcome in self.lineage.best.outcomes}
            race(incumbent, len(candidates), self._budget.candidates * len(self._seeds) // 2, run)
        else:
            run([(index, seed) for index in range(len(candidates)) for seed in self._seeds])
        return [
            Version(*candidate, [outcome for _, outcome in sorted(by_seed.items())])
            for candidate, by_seed in zip(candidates, outcomes, strict=True)
        ]
