"""A whole learning run."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from aspire import plugins
from aspire.agents.agent import Workplace
from aspire.agents.budgets import CampaignOverBudgetError
from aspire.config import Config
from aspire.contracts.errors import InputError
from aspire.contracts.trials import Program
from aspire.evaluation.evaluator import Evaluator, score, trials_for
from aspire.evaluation.progress import Progress
from aspire.evaluation.tasks import benchmark_of, resolve_tasks, spell_seeds
from aspire.library.library import open_library
from aspire.library.provenance import taught_by
from aspire_evosearch.bench import seeds_of
from aspire_evosearch.coordinator import Coordinator
from aspire_evosearch.results import Learned, TaskResult
from aspire_evosearch.run_folder import RunFolder, default_folder, stored_config


def learn(
    config: Config,
    out: Path | None = None,
    workers: int = 1,
    progress: Progress | None = None,
    replayed: Path | None = None,
) -> Learned:
    """Runs the learning loop on `config.tasks`. Calling it again with the same folder resumes it.

    Args:
        out: The run's folder. Default: one under `results/` that is named after the settings.
        replayed: See `replay`.
    """
    config = config.model_copy(update={"tasks": resolve_tasks(config.tasks)})
    for task in config.tasks:  # Refuses conditions that a task does not allow, before anything is written.
        trials_for(Program(source=""), task, seeds_of(task, "dev", config), config.conditions)
    library = open_library(config.skills)
    path = out or default_folder(config, library)
    with ExitStack() as stack:
        folder = stack.enter_context(RunFolder(path, config, library))
        evaluator = stack.enter_context(Evaluator(path, workers, progress))
        workplace = Workplace(config, evaluator, replayed)
        agents = {name: stack.enter_context(closing(plugins.load("agents", name)(workplace))) for name in config.agents}
        folder.begin()
        evaluator.progress.say(f"Run: {path}")
        threads = stack.enter_context(ThreadPoolExecutor(config.coordinator.tasks_at_once))
        stack.callback(evaluator.stop)  # On the way out, these two end the threads.
        stack.callback(workplace.stopping.set)
        coordinator, stopped = Coordinator(workplace, agents, folder, threads), None
        try:
            coordinator.run()
        except CampaignOverBudgetError as error:
            stopped = f"{error} Run the command again with a higher --max-cost to go on."
            threads.shutdown()  # Calls under way are paid for, so their replies are awaited and kept.
        learned = _sum_up(workplace, coordinator, folder, stopped)
        folder.write_summary(learned)
        return learned


def replay(run: Path, out: Path | None = None, workers: int = 1, progress: Progress | None = None) -> Learned:
    """Runs a run again with its own settings, its transcripts standing in for its agents. No model is called."""
    out = out or run.resolve().with_name(f"{run.resolve().name}-replay")
    if out.resolve() == run.resolve():
        raise InputError("A replay needs a folder of its own. Choose another --out.")
    return learn(stored_config(run), out, workers, progress, replayed=run)


def _sum_up(workplace: Workplace, coordinator: Coordinator, folder: RunFolder, stopped: str | None) -> Learned:
    config, ledger = workplace.config, workplace.evaluator.ledger
    tasks = [_task_result(task, workplace, coordinator, folder, finished=not stopped) for task in config.tasks]
    rulings = (ruling for study in coordinator.studies for ruling in study.step.rulings)
    return Learned(
        agent=config.agent,
        model=config.model.name if "anthropic" in config.agents else None,
        isolation=ledger.isolation(),
        track=config.perception,
        protocol=config.protocol,
        extra_seeds=config.search.extra_seeds,
        tasks=tasks,
        promoted=list(dict.fromkeys(ruling.skill for ruling in rulings if ruling.promoted)),
        snapshot=coordinator.snapshot,
        episodes=ledger.count_episodes(),
        spending=ledger.spending(settled=True),
        unsettled_dollars=ledger.spending(settled=False).dollars,
        stopped=stopped,
        folder=workplace.evaluator.folder.absolute(),
    )


def _task_result(
    task: str, workplace: Workplace, coordinator: Coordinator, folder: RunFolder, *, finished: bool
) -> TaskResult:
    kept, studies = coordinator.kept.get(task), [study for study in coordinator.studies if study.step.task == task]
    result = TaskResult(
        task=task,
        instruction=benchmark_of(task).instruction(task),
        rerun=len(studies) > 1,
        spending=workplace.evaluator.ledger.spending(task=task, settled=True),
        note=kept.note if kept else "The run stopped before this task was done.",
    )
    if not kept or not (frozen := kept.frozen):
        return result
    # A weak program may yet be replaced, and each task is to have one held-out score.
    heldout = (
        kept.bench.run(frozen.program, kept.bench.seeds("heldout"), "held-out") if finished or not kept.is_weak else []
    )
    picture = folder.picture(kept.step)
    scores = {
        "agent": frozen.agent,
        "snapshot": kept.step.snapshot,
        "dev_seeds": spell_seeds(kept.bench.seeds("dev")),
        "first_dev_score": score(next(study.first for study in studies if study.frozen)).rate,
        "dev_score": score(kept.dev).rate,
        "dev": score(kept.dev),
        "unseen": score(kept.unseen),
        "heldout": score(heldout),
        "repairs": sum(attempt.stage == "fix" for attempt in frozen.attempts[1:]),
        "rounds": max(attempt.round for attempt in frozen.attempts),
        "promoted": [ruling.skill for study in studies for ruling in study.step.rulings if ruling.promoted],
        "taught_by_task": taught_by(kept.bench.library, task, frozen.program.skills),
        "picture": picture.absolute() if picture.exists() else None,
    }
    return result.model_copy(update=scores)
