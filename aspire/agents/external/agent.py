"""The external agent: each job gets a folder of its own, in which a coding agent is started or awaited."""

import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from aspire.agents.agent import Agent, Workplace
from aspire.agents.budgets import OverBudgetError, Purse
from aspire.agents.desk import Desk, NotRecordedError
from aspire.agents.external import client
from aspire.agents.external.confinement import Confinement
from aspire.agents.external.counter import Counter
from aspire.agents.external.launch import launch
from aspire.agents.external.tools import TOOLS
from aspire.agents.toolbox import Toolbox
from aspire.agents.transcript import Prompt
from aspire.evaluation.ledger import Spending
from aspire.files import write_file
from aspire.library.library import library_folder

_POLL_S = 0.2
# Its spending is known only afterwards, so a job starts unless a budget is used up.
_ANYTHING = Spending(input_tokens=1, dollars=1e-6)


class ExternalAgent(Agent):
    """An agent that we start is confined. One that attaches by itself cannot be."""

    def __init__(self, workplace: Workplace) -> None:
        super().__init__(workplace)
        config, run = workplace.config, workplace.evaluator.folder
        self._purse = Purse(workplace.evaluator.ledger, config.budgets)
        self._open_jobs = run / client.OPEN_JOBS
        self._confinement = None
        if config.external.command and not workplace.replayed:
            self._confinement = Confinement(config.external, [run, library_folder(config.skills)])

    def work(self, toolbox: Toolbox) -> None:
        desk = Desk(self.workplace, toolbox, TOOLS, "png")
        if not desk.finished:
            if self.workplace.replayed:
                raise NotRecordedError(toolbox.job.id)
            try:
                self._purse.check(toolbox.job, _ANYTHING)
            except OverBudgetError as error:
                desk.end(str(error))
            else:
                self._open(desk)
        if any(isinstance(entry, Prompt) and entry.attached for entry in desk.transcript.entries):
            toolbox.isolation = "advisory"

    def close(self) -> None:
        shutil.rmtree(self._open_jobs, ignore_errors=True)

    def _open(self, desk: Desk) -> None:
        tools = [tool.definition() for tool in desk.tools.values()]
        listed = [tool | {"usage": client.usage(tool)} for tool in tools]
        is_errand = bool(desk.toolbox.errand)
        brief = self.workplace.prompts.render("external", brief=desk.brief(), tools=listed, is_errand=is_errand)
        desk.transcript.add(Prompt(text=brief, fresh=True, attached=not self._confinement))
        # Away from the run's folder, so that no other job's program lies next door.
        with tempfile.TemporaryDirectory(prefix="aspire-job-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch)
            write_file(folder / "BRIEF.md", f"{brief}\n")
            if not is_errand:
                write_file(folder / "API.md", desk.manual())
            with Counter(desk, folder) as counter:
                launch(self._confinement, counter) if self._confinement else self._await_agent(counter)
        if counter.failure:
            raise counter.failure

    def _await_agent(self, counter: Counter) -> None:
        job, run = counter.desk.toolbox.job, self._open_jobs.parent
        notice = self._open_jobs / f"{time.time_ns()}-{job.id}"
        write_file(notice, str(counter.folder))
        self.workplace.evaluator.progress.say(f"{job.name}: waiting for an agent: aspire job claim --run {run}")
        try:
            while not counter.over.wait(_POLL_S):
                self.workplace.pause()
        finally:
            with suppress(FileNotFoundError):
                notice.unlink()
