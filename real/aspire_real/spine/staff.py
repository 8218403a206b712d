"""The agents that read manuals and take over cases. They are the same as those that write programs."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from aspire import plugins
from aspire.agents.agent import Agent, Workplace
from aspire.agents.jobs import Job, Role
from aspire.agents.toolbox import Errand, Toolbox
from aspire.config import Config
from aspire.evaluation.evaluator import Evaluator
from aspire.evaluation.progress import Progress
from aspire.library.library import open_library

BUILTIN = "builtin"


class Staff:
    """The models of a chain of agents. Its `builtin` is the playbooks, which need no job."""

    def __init__(self, workplace: Workplace, agents: dict[str, Agent]) -> None:
        self.workplace, self.agents = workplace, agents

    def work(self, agent: str, role: Role, name: str, errand: Errand) -> str:
        """Has an agent do a job, and returns its notes. `name` must be a new one."""
        evaluator, job = self.workplace.evaluator, Job(name, role, name, open_library("none"), (), agent=agent)
        toolbox = Toolbox(job, evaluator, self.workplace.config.conditions, errand)
        self.agents[agent].work(toolbox)
        evaluator.ledger.add_job(job.id, role, job.task, agent, toolbox.isolation, 0, 0)
        return toolbox.notes


@contextmanager
def hired(config: Config, folder: Path, progress: Progress) -> Iterator[Staff]:
    """Raises `InputError` at once if an agent lacks its key. Transcripts and spending go to `folder`."""
    with Evaluator(folder, progress=progress) as evaluator, ExitStack() as stack:
        workplace, names = Workplace(config, evaluator), [name for name in config.agents if name != BUILTIN]
        yield Staff(workplace, {n: stack.enter_context(closing(plugins.load("agents", n)(workplace))) for n in names})
