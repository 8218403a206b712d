"""Decides which task comes next, runs several at once, and keeps the library."""

from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait

from aspire.agents.agent import Agent, Workplace
from aspire.evaluation.ledger import Cost
from aspire.evaluation.tasks import benchmark_of
from aspire.library.library import Library
from aspire_evosearch.admission import admit, with_usage
from aspire_evosearch.bench import Bench
from aspire_evosearch.curriculum import choose_task
from aspire_evosearch.results import Step
from aspire_evosearch.run_folder import RunFolder
from aspire_evosearch.study import Study, study_task
from aspire_evosearch.summary import Standing, standing_of


class Coordinator:
    """Lessons enter the library in the order in which their tasks began, so no result depends on who was faster.

    Attributes:
        studies: Those that have ended, in order.
        kept: For each task, the study whose program stands.
    """

    def __init__(self, workplace: Workplace, agents: Mapping[str, Agent], folder: RunFolder, threads: Executor) -> None:
        self._config, self._evaluator = workplace.config, workplace.evaluator
        self._agents, self._folder, self._threads = agents, folder, threads
        self._curriculum = folder.read_curriculum()
        self._begun = 0
        self.snapshot = folder.first_snapshot
        self.library = folder.read_snapshot(self.snapshot)
        self.studies: list[Study] = []
        self.kept: dict[str, Study] = {}

    def run(self) -> None:
        self._work_through(list(self._config.tasks), self._choose, rerun=False)
        if (reruns := self._curriculum.reruns) is None:
            wanted = self._config.coordinator.reruns
            reruns = {task: why for task, study in self.kept.items() if wanted and (why := self._why_rerun(study))}
            self._record(reruns=reruns)
        self._work_through(list(reruns), lambda pending: (pending[0], reruns[pending[0]]), rerun=True)
        self._store_library()

    def standings(self, *, finished: bool) -> list[Standing]:
        """Returns how each task stands."""
        studies = {task: [study for study in self.studies if study.step.task == task] for task in self.kept}
        return [standing_of(self.kept[task], its, self._folder, finished=finished) for task, its in studies.items()]

    def costs(self) -> list[Cost]:
        """Returns what each step took, in order."""
        costs, earlier = [], dict[str, Cost]()
        for study in self.studies:
            task, total = study.step.task, study.step.cost
            assert total
            before, earlier[task] = earlier.get(task, Cost(task, 0, 0, 0)), total
            spent = total.episodes - before.episodes, total.tokens - before.tokens, total.dollars - before.dollars
            costs.append(Cost(task, *spent, final=study is self.kept[task]))
        return costs

    def _work_through(self, pending: list[str], choose: Callable[[list[str]], tuple[str, str]], *, rerun: bool) -> None:
        running: deque[Future[Study]] = deque()
        while pending or running:
            while pending and len(running) < self._config.coordinator.tasks_at_once:
                if self._begun == len(self._curriculum.steps):
                    task, reason = choose(pending)
                    step = Step(task=task, rerun=rerun, reason=reason, snapshot=self.snapshot)
                    self._record(steps=[*self._curriculum.steps, step])
                step = self._curriculum.steps[self._begun]
                self._begun += 1
                pending.remove(step.task)
                running.append(self._begin(step))
            while not running[0].done():  # A failure of any task stops the run at once.
                wait(
                    [future for future in running if not future.done() or future.exception()],
                    return_when=FIRST_COMPLETED,
                )
                for future in running:
                    if future.done():
                        future.result()
            self._take_in(running.popleft().result())

    def _choose(self, pending: list[str]) -> tuple[str, str]:
        if self._config.coordinator.order == "given":
            return pending[0], "It is the next in the order given."
        begun = (step.task for step in self._curriculum.steps)
        in_hand = [task for task in begun if task not in self.kept or not self.kept[task].is_weak]
        return choose_task(pending, self.library.active(), in_hand, self._config.search.threshold)

    def _why_rerun(self, study: Study) -> str | None:
        then, task = {skill.text for skill in study.bench.library}, study.step.task
        news = [s.name for s in self.library.active() if s.text not in then and s.evidence.learned_from[-1:] != [task]]
        if not study.is_weak or not news:
            return None
        state = study.scores if study.frozen else "no program"
        return f"It is weak ({state}), and other tasks have since taught: {', '.join(news)}."

    def _begin(self, step: Step) -> Future[Study]:
        say = self._evaluator.progress.say
        say(f"{step.task}{', again' * step.rerun}: {benchmark_of(step.task).instruction(step.task)}")
        library = self._library_at(step.snapshot).active()
        bench = Bench(step.task, library, self._config, self._evaluator, self._agents)
        bench.say(step.reason)
        return self._threads.submit(study_task, step, bench, self._folder, self.kept.get(step.task))

    def _take_in(self, study: Study) -> None:
        step, library = study.step, self.library
        if study.beats(self.kept.get(step.task)):
            self.kept[step.task] = study
            if study.frozen:
                self._folder.write_program(step.task, study.frozen.program.source)
        if step.library_after:
            library = self._library_at(step.library_after)
        else:
            if study is self.kept[step.task] and study.frozen and not self._config.frozen_library:
                library = with_usage(library, study.dev)
            library, rulings = admit(study.bench, study.lessons, library)
            outcome = {"library_after": self._folder.write_snapshot(library), "rulings": rulings, "note": study.note}
            cost = self._evaluator.ledger.cost_so_far(step.task, study.bench.seeds("heldout"))
            study.step = step.model_copy(update=outcome | {"cost": cost})
            self._record(steps=[study.step if known == step else known for known in self._curriculum.steps])
        for ruling in study.step.rulings:
            study.bench.say(f"{ruling.skill}: {'promoted' if ruling.promoted else 'not promoted'}. {ruling.reason}")
        self.library, self.snapshot = library, study.step.library_after or ""
        self.studies.append(study)
        if not step.library_after:
            self._store_library()

    def _library_at(self, snapshot: str) -> Library:
        return self.library if snapshot == self.snapshot else self._folder.read_snapshot(snapshot)

    def _store_library(self) -> None:
        for file in self._folder.write_library(self.library):
            self._evaluator.progress.say(
                f"{file} has been edited, and is left as it is. The run goes by its snapshots."
            )

    def _record(self, **changes: object) -> None:
        self._curriculum = self._curriculum.model_copy(update=changes)
        self._folder.write_curriculum(self._curriculum)
