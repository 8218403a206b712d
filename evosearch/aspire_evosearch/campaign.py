"""A whole learning run."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from aspire import plugins
from aspire.agents.agent import Workplace
from aspire.agents.budgets import CampaignOverBudgetError
from aspire.config import Config
from aspire.contracts.errors import InputError
from aspire.contracts.trials import Program
from aspire.evaluation.evaluator import Evaluator, trials_for
from aspire.evaluation.programs import library_of
from aspire.evaluation.progress import Progress
from aspire.evaluation.tasks import resolve_tasks
from aspire.evaluation.workers import Workers
from aspire_evosearch.bench import seeds_of
from aspire_evosearch.coordinator import Coordinator
from aspire_evosearch.per_seed import AgentPerSeed, own_seeds
from aspire_evosearch.results import Learned
from aspire_evosearch.run_folder import RunFolder, default_folder, stored_config
from aspire_evosearch.summary import sum_up


def checked(config: Config) -> Config:
    """Returns the settings with each task spelt out. Refuses conditions and seeds that a task does not allow."""
    config = config.model_copy(update={"tasks": resolve_tasks(config.tasks)})
    for task in config.tasks:
        seeds = own_seeds(task, config) if config.agent_per_seed else seeds_of(task, "dev", config)
        trials_for(Program(source=""), task, seeds, config.conditions)
    return config


def learn(
    config: Config,
    out: Path | None = None,
    workers: int | Workers = 1,
    progress: Progress | None = None,
    replayed: Path | None = None,
    open_evaluator: Callable[[Path, int | Workers, Progress | None], Evaluator] = Evaluator,
) -> Learned:
    """Runs the learning loop on `config.tasks`. Calling it again with the same folder resumes it.

    Args:
        out: The run's folder. Default: one under `results/` that is named after the settings.
        replayed: See `replay`.
        open_evaluator: A real robot brings its own.
    """
    config, library = checked(config), library_of(config)
    path = out or default_folder(config, library)
    with ExitStack() as stack:
        folder = stack.enter_context(RunFolder(path, config, library))
        evaluator = stack.enter_context(open_evaluator(path, workers, progress))
        workplace = Workplace(config, evaluator, replayed)
        agents = {name: stack.enter_context(closing(plugins.load("agents", name)(workplace))) for name in config.agents}
        folder.begin()
        evaluator.progress.say(f"Run: {path}")
        threads = stack.enter_context(ThreadPoolExecutor(config.coordinator.tasks_at_once))
        loop = (AgentPerSeed if config.agent_per_seed else Coordinator)(workplace, agents, folder, threads)
        stopped = None
        try:
            loop.run()
        except CampaignOverBudgetError as error:
            stopped = f"{error} Run the command again with a higher --max-cost to go on."
            threads.shutdown(cancel_futures=True)  # Calls under way are paid for, so their replies are awaited.
        except BaseException:
            evaluator.workers.stop()  # This ends the threads.
            raise
        standings = loop.standings(finished=not stopped)
        if not stopped:  # Until then only the tasks that went well have held-out scores, which would flatter the run.
            evaluator.ledger.set_scores([row for _, rows in standings for row in rows], loop.costs())
        learned = sum_up(workplace, standings, loop.snapshot, stopped)
        folder.write_summary(learned)
        return learned


def replay(run: Path, out: Path | None = None, workers: int | Workers = 1, progress: Progress | None = None) -> Learned:
    """Runs a run again with its own settings, its transcripts standing in for its agents. No model is called."""
    out = out or run.resolve().with_name(f"{run.resolve().name}-replay")
    if out.resolve() == run.resolve():
        raise InputError("A replay needs a folder of its own. Choose another --out.")
    return learn(stored_config(run), out, workers, progress, replayed=run)
