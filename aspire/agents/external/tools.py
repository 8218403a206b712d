"""The tools of an external agent, which also reports what it has spent."""

from pydantic import Field

from aspire.agents import tools
from aspire.agents.desk import Desk
from aspire.evaluation.ledger import Spending


def note_spending(desk: Desk, spending: Spending) -> None:
    """Books what the agent says that the whole job has cost, in place of what it said before."""
    job = desk.toolbox.job
    if not desk.workplace.replayed:
        desk.workplace.evaluator.ledger.add_spending(job.id, job.id, job.task, spending, settled=True)


class Finish(tools.Finish):
    """End the job. Its folder is then removed."""

    input_tokens: int = Field(0, ge=0, le=10**12)
    """What the job has used, if you know it."""
    output_tokens: int = Field(0, ge=0, le=10**12)
    dollars: float = Field(0, ge=0)

    def use(self, desk: Desk) -> tools.Finding:
        finding = super().use(desk)
        if not desk.workplace.evaluator.ledger.spending(job=desk.toolbox.job.id).tokens:
            note_spending(desk, Spending(**self.model_dump(include={"input_tokens", "output_tokens", "dollars"})))
        return finding


TOOLS: tuple[type[tools.Tool], ...] = (tools.Brief, tools.Api, *tools.WORKING_TOOLS, Finish)
