"""Learns tasks one after another, each with the library that the earlier ones left."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from aspire.agents.jobs import Version
from aspire.config import Config
from aspire.contracts.trials import Program
from aspire.evaluation.evaluator import Episode, Evaluator, score, trials_for
from aspire.evaluation.identity import environment_key
from aspire.evaluation.progress import Progress
from aspire.evaluation.tasks import benchmark_of, resolve_tasks
from aspire.files import write_file
from aspire.library.library import Library, open_library
from aspire.reports.comparison import draw_comparison
from aspire_evosearch.bench import Bench
from aspire_evosearch.results import Frozen, Learned, TaskResult
from aspire_evosearch.run_folder import RunFolder, default_folder
from aspire_evosearch.search import NoProgramError, evolve, fix_loop
from aspire_evosearch.verifier import report, verify


def learn(config: Config, out: Path | None = None, workers: int = 1, progress: Progress | None = None) -> Learned:
    """Runs the learning loop on `config.tasks`. Calling it again with the same folder resumes it.

    Args:
        out: The run's folder. Default: one under `results/` that is named after the settings.
    """
    config = config.model_copy(update={"tasks": resolve_tasks(config.tasks)})
    for task in config.tasks:  # Refuses conditions that a task does not allow, before anything is written.
        trials_for(Program(source=""), task, benchmark_of(task).seeds["dev"], config.conditions)
    library = open_library(config.skills)
    path = out or default_folder(config, library)
    with RunFolder(path, config, library) as folder, Evaluator(path, workers, progress) as evaluator:
        results = []
        for task in config.tasks:
            evaluator.progress.say(f"{task}: {benchmark_of(task).instruction(task)}")
            result, library = _learn_task(Bench(task, library, config, evaluator), folder)
            results.append(result)
            folder.write_library(library)
        learned = Learned(
            agent=config.agent,
            track=config.perception,
            protocol=config.protocol,
            tasks=results,
            promoted=[name for result in results for name in result.promoted],
            episodes=evaluator.ledger.count_episodes(),
            folder=path.absolute(),
        )
        folder.write_summary(learned)
        return learned


def _learn_task(bench: Bench, folder: RunFolder) -> tuple[TaskResult, Library]:
    instruction = benchmark_of(bench.task).instruction(bench.task)
    try:
        frozen = _freeze(bench, folder)
    except NoProgramError as excuse:
        bench.say(str(excuse))
        return TaskResult(task=bench.task, instruction=instruction, note=str(excuse)), bench.library

    first = bench.run(frozen.first, bench.seeds("dev"), "first program")
    dev, unseen, heldout = (bench.run(frozen.program, bench.seeds(name), name) for name in ("dev", "unseen", "heldout"))
    bench.say(f"frozen: development {score(dev)}, unseen {score(unseen)}, held-out {score(heldout)}")

    promoted = folder.read_promoted(bench.task)
    if promoted is None:
        proposals = report(bench, _version(first), _version(dev)) if score(dev).rate > score(first).rate else []
        promoted = verify(bench, proposals) if proposals else []
        folder.write_promoted(bench.task, promoted)
    result = TaskResult(
        task=bench.task,
        instruction=instruction,
        first_dev_score=score(first).rate,
        dev_score=score(dev).rate,
        dev=score(dev),
        unseen=score(unseen),
        heldout=score(heldout),
        repairs=sum(attempt.round == 0 for attempt in frozen.attempts) - 1,
        rounds=frozen.attempts[-1].round,
        promoted=[skill.name for skill in promoted],
        picture=_draw_repair(bench, folder, first, dev),
    )
    library = _with_usage(bench.library, bench.task, dev)
    for skill in library:
        if skill.evidence.status != bench.library[skill.name].evidence.status:
            bench.say(f"{skill.evidence.status}: {skill.name}")
    return result, library.plus(promoted)


def _freeze(bench: Bench, folder: RunFolder) -> Frozen:
    """Searches once. After that the program never changes, so no held-out score can have shaped it."""
    environment = environment_key(bench.task, bench.config.conditions)
    if frozen := folder.read_frozen(bench.task):
        if frozen.environment != environment:
            bench.say("The code, libraries or machine have changed since this program was frozen. Scoring it here.")
        return frozen
    search = fix_loop(bench)
    evolve(bench, search)
    first, program = bench.library.link(search.first.source), bench.library.link(search.best.source)
    frozen = Frozen(environment=environment, first=first, program=program, attempts=search.attempts)
    folder.write_frozen(bench.task, frozen)
    return frozen


def _version(episodes: Sequence[Episode]) -> Version:
    return Version(episodes[0].trial.program.source, "", [episode.outcome for episode in episodes])


def _with_usage(library: Library, task: str, episodes: Sequence[Episode]) -> Library:
    """Adds to each skill's evidence the score of the episodes whose traces show it."""
    used = []
    for skill in library:
        if calling := [episode for episode in episodes if skill.function in episode.outcome.skills_used]:
            usage = skill.evidence.usage | {task: score(calling)}
            used.append(replace(skill, evidence=skill.evidence.model_copy(update={"usage": usage})))
    return library.plus(used)


def _draw_repair(bench: Bench, folder: RunFolder, first: Sequence[Episode], frozen: Sequence[Episode]) -> Path | None:
    for before, after in zip(first, frozen, strict=True):
        if after.outcome.task_success and not before.outcome.task_success:
            picture = folder.picture(bench.task)
            if not picture.exists():
                write_file(picture, draw_comparison(bench.evaluator.pool, before, after))
            return picture.absolute()
    return None
