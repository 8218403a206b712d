"""The learning loop as an experiment sees it."""

import tempfile
from pathlib import Path

from aspire import plugins
from aspire.agents.agent import Workplace
from aspire.config import Config
from aspire.evaluation.evaluator import Evaluator
from aspire.evaluation.programs import library_of
from aspire.evaluation.progress import Progress
from aspire.evaluation.workers import Workers
from aspire.experiments.estimates import Estimate, most_dollars
from aspire.files import read_stored
from aspire_evosearch import campaign
from aspire_evosearch.bench import seeds_of
from aspire_evosearch.per_seed import own_seeds
from aspire_evosearch.results import Curriculum
from aspire_evosearch.run_folder import default_folder, stored_config


class CampaignLearner:
    """Runs the arms that learn."""

    def identify(self, config: Config) -> str:
        """A run may be resumed with another command or other budgets, but an arm is then another arm."""
        name = default_folder(campaign.checked(config), library_of(config)).name
        command = config.external.command if "external" in config.agents else None
        return f"{name} {command} {config.budgets.job} {config.budgets.task}"

    def check_agents(self, config: Config) -> None:
        with tempfile.TemporaryDirectory() as scratch, Evaluator(Path(scratch)) as evaluator:
            for name in config.agents:
                plugins.load("agents", name)(Workplace(config, evaluator)).close()

    def estimate(self, config: Config) -> Estimate:
        """The least is for first programs that succeed. The most leaves out looks, and the tests of edits to skills."""
        config = campaign.checked(config)
        search, agents, teaches = config.search, len(config.agents), not config.frozen_library
        passes = 1 + (config.coordinator.reruns and teaches and len(config.tasks) > 1)
        if config.agent_per_seed:
            seeds = [len(own_seeds(task, config)) for task in config.tasks]
            most = sum(seeds) * search.versions * agents
            return Estimate(
                least_episodes=sum(seeds), most_episodes=most, most_dollars=most_dollars(config, max(seeds))
            )
        a_round = search.candidates / 2 if search.early_dropping else search.candidates - 1
        programs = agents * (search.versions + (search.rounds + search.tuning_rounds) * a_round)
        programs += teaches * (config.reporter.programs + 1)
        verifying = teaches * config.verifier.programs * config.verifier.seeds
        least = most = 0
        for task in config.tasks:
            dev, unseen, heldout = (len(seeds_of(task, name, config)) for name in ("dev", "unseen", "heldout"))
            least += dev + unseen + heldout
            most += passes * (round(programs * dev) + unseen + verifying) + heldout
        return Estimate(
            least_episodes=least, most_episodes=most, most_dollars=most_dollars(config, passes * (search.rounds + 3))
        )

    def learn(self, config: Config, folder: Path, workers: Workers, progress: Progress) -> str | None:
        return campaign.learn(config, folder, workers, progress).stopped

    def library_after(self, folder: Path, tasks: int) -> str:
        steps = [step for step in read_stored(folder / "curriculum.json", Curriculum).steps if not step.rerun]
        return f"{folder}@{steps[tasks - 1].library_after}" if tasks else stored_config(folder).skills
