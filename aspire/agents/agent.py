"""What an agent is, and what a campaign gives it."""

from concurrent.futures import CancelledError
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from aspire.agents.prompting import Prompts
from aspire.agents.toolbox import Toolbox
from aspire.config import Config
from aspire.evaluation.evaluator import Evaluator


@dataclass(frozen=True)
class Workplace:
    """What the agents of one campaign share.

    Attributes:
        replayed: A run whose transcripts stand in for the agents, so that no model is called.
    """

    config: Config
    evaluator: Evaluator
    replayed: Path | None = None

    @cached_property
    def prompts(self) -> Prompts:
        return Prompts(self.config.prompts)

    def pause(self, seconds: float = 0) -> None:
        """Waits. An agent must wait this way, since it raises `CancelledError` when the command is ending."""
        if self.evaluator.workers.stopping.wait(seconds):
            raise CancelledError


class Agent:
    """Works jobs, several at once. It must carry nothing from one job to another.

    Attributes:
        paid: Whether its proposals cost money, so that constants are better tuned first.
    """

    paid = True

    def __init__(self, workplace: Workplace) -> None:
        """Raises `InputError` if something that it needs is missing. No work has started yet."""
        self.workplace = workplace

    def work(self, toolbox: Toolbox) -> None:
        """Does one job."""
        raise NotImplementedError

    def close(self) -> None:
        """The campaign has ended."""
