"""The anthropic agent: one conversation for a job, which for a proposer forks into one for each hypothesis."""

from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

from pydantic import Field

from aspire.agents.agent import Agent, Workplace
from aspire.agents.anthropic.conversation import Conversation
from aspire.agents.anthropic.service import Service
from aspire.agents.desk import Desk
from aspire.agents.jobs import RefusedError
from aspire.agents.toolbox import Toolbox
from aspire.agents.tools import WORKING_TOOLS, Finding, Finish, Remark, Tool
from aspire.agents.transcript import Setup
from aspire.library.search import keywords, stem

_SAME_HYPOTHESIS = 0.8


class PlanCandidates(Tool):
    """Name the hypotheses to test, each a different cause or strategy. You will then be asked for their programs."""

    changes_job = False
    hypotheses: list[Remark] = Field(min_length=1)

    def use(self, desk: Desk) -> Finding:
        room = desk.toolbox.job.submissions - len(desk.toolbox.submitted)
        if len(self.hypotheses) > room:
            raise RefusedError(f"There is room for {room} candidates.")
        words = [{stem(word) for word in keywords(hypothesis)} for hypothesis in self.hypotheses]
        for (first, some), (second, others) in combinations(enumerate(words, 1), 2):
            if len(some & others) >= _SAME_HYPOTHESIS * len(some | others):
                raise RefusedError(f"Hypotheses {first} and {second} say the same. Constants are tuned without you.")
        return Finding("Noted.")


class AnthropicAgent(Agent):
    """The model reaches nothing but the toolbox."""

    def __init__(self, workplace: Workplace) -> None:
        super().__init__(workplace)
        self._service = None if workplace.replayed else Service(workplace)

    def work(self, toolbox: Toolbox) -> None:
        proposes = toolbox.job.role == "proposer"
        desk = Desk(self.workplace, toolbox, [*WORKING_TOOLS, PlanCandidates if proposes else Finish], "jpeg")
        if not desk.transcript.entries:
            prompts = self.workplace.prompts
            system = prompts.render("errand") if toolbox.errand else prompts.render("system", manual=desk.manual())
            desk.transcript.add(Setup(system=system, tools=[tool.definition() for tool in desk.tools.values()]))
        if proposes:
            self._propose(desk)
        else:
            Conversation(desk, self._service, "finish").hold()

    def close(self) -> None:
        if self._service:
            self._service.close()

    def _propose(self, desk: Desk) -> None:
        """The forks share the evidence that the model has read, which is then cached for all of them."""
        prompts = self.workplace.prompts
        opening = prompts.render("plan", candidates=desk.toolbox.job.submissions)
        if not (planned := Conversation(desk, self._service, "plan_candidates", opening).hold()):
            return
        forks = [
            Conversation(desk, self._service, "propose_program", prompts.render("fork", hypothesis=hypothesis), branch)
            for branch, hypothesis in enumerate(PlanCandidates.model_validate(planned.arguments).hypotheses, 1)
        ]
        with ThreadPoolExecutor(len(forks)) as threads:
            list(threads.map(Conversation.hold, forks))
