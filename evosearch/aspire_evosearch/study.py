"""One task from start to end: search, freeze, score, report and verify."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from aspire.agents.jobs import Version
from aspire.evaluation.evaluator import Episode, score
from aspire.files import write_file
from aspire.reports.comparison import draw_comparison
from aspire_evosearch.bench import Bench
from aspire_evosearch.results import Frozen, Step
from aspire_evosearch.run_folder import RunFolder
from aspire_evosearch.search import Search
from aspire_evosearch.verifier import Lessons, draw_lessons


@dataclass
class Study:
    """What came of one step. Without a frozen program, it has a `note` instead. It holds no held-out score."""

    step: Step
    bench: Bench
    frozen: Frozen | None = None
    note: str | None = None
    first: Sequence[Episode] = ()
    dev: Sequence[Episode] = ()
    unseen: Sequence[Episode] = ()
    lessons: Lessons = field(default_factory=Lessons)

    @property
    def is_weak(self) -> bool:
        return min(score(self.dev).rate, score(self.unseen or self.dev).rate) < self.bench.config.search.threshold

    @property
    def scores(self) -> str:
        return f"development {score(self.dev)}" + f", unseen {score(self.unseen)}" * bool(self.unseen)

    def beats(self, earlier: "Study | None") -> bool:
        """Whether it takes the place of an earlier study of its task."""
        if earlier is None or earlier.frozen is None:
            return True
        return score([*self.dev, *self.unseen]).successes > score([*earlier.dev, *earlier.unseen]).successes


def study_task(step: Step, bench: Bench, folder: RunFolder, earlier: Study | None) -> Study:
    """Does what is left of a step. `earlier` is the study that a rerun has to beat."""
    study = Study(step, bench, folder.read_frozen(step), step.note)
    environment = bench.evaluator.environment_key(bench.task, bench.config.conditions)
    if study.frozen and study.frozen.environment != environment:
        bench.say("The code, libraries or machine have changed since this program was frozen. Scoring it here.")
    if not study.frozen and not step.library_after:
        _search(study, environment, earlier.frozen if earlier else None)
        if study.frozen:  # From here on it never changes, so no later score can have shaped it.
            folder.write_frozen(step, study.frozen)
    if not (frozen := study.frozen):
        return study
    study.first = bench.run(frozen.first, bench.seeds("dev")[: frozen.attempts[0].score.trials], "first program")
    study.dev, study.unseen = (bench.run(frozen.program, bench.seeds(name), name) for name in ("dev", "unseen"))
    bench.say(f"frozen: {study.scores}")
    if not study.is_weak and not step.rerun:  # It is final, and the workers have its task loaded.
        bench.run(frozen.program, bench.seeds("heldout"), "held-out")
    _draw_repair(study, folder)
    if not step.library_after and study.beats(earlier) and not bench.config.frozen_library:
        study.lessons = draw_lessons(bench, frozen, _version(study.first), _version(study.dev))
    return study


def _search(study: Study, environment: str, earlier: Frozen | None) -> None:
    search, library = Search(study.bench), study.bench.library
    if earlier:
        search.start_from(earlier.program.source, earlier.agent)
    search.run()
    lineage = search.lineage
    if not lineage.ranked:
        study.note = " ".join(search.notes) or "No agent wrote a program."
        return
    study.frozen = Frozen(
        environment=environment,
        agent=lineage.attempt_of(lineage.best).agent,
        first=library.link(lineage.attempts[0].source),
        program=library.link(lineage.best.source),
        attempts=lineage.attempts,
        history=search.history(),
        consulted=sorted(search.consulted),
        grades=search.grades,
    )


def _version(episodes: Sequence[Episode]) -> Version:
    return Version(episodes[0].trial.program.source, "", [episode.outcome for episode in episodes])


def _draw_repair(study: Study, folder: RunFolder) -> None:
    picture = folder.picture(study.step)
    for before, after in zip(study.first, study.dev, strict=False):
        if after.outcome.task_success and not before.outcome.task_success and not picture.exists():
            write_file(picture, draw_comparison(study.bench.evaluator.pool, before, after))
