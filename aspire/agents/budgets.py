"""Holds model calls to the budgets of their job, their task and the campaign."""

import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from aspire.agents.jobs import Job
from aspire.config import Budgets
from aspire.contracts.errors import AspireError
from aspire.evaluation.ledger import Ledger, Spending


class OverBudgetError(AspireError):
    """A job or its task can afford no more. The job ends with what it has."""


class CampaignOverBudgetError(AspireError):
    """The campaign can afford no more. It stops, and can be resumed with a larger budget."""


class Purse:
    """Books the most that a call can cost before it is made. One that is never settled stays booked at that."""

    def __init__(self, ledger: Ledger, budgets: Budgets) -> None:
        self._ledger, self._budgets = ledger, budgets
        self._settled = threading.Condition()
        self._open_calls = 0

    @contextmanager
    def booking(self, job: Job, most: Spending) -> Iterator[Callable[[Spending], None]]:
        """Yields the function that settles the call. Short of room, it first waits for the calls under way."""
        call = uuid.uuid4().hex
        with self._settled:
            self._settled.wait_for(lambda: not self._open_calls or not self._shortfall(job, most))
            self.check(job, most)
            self._ledger.add_spending(call, job.id, job.task, most, settled=False)
            self._open_calls += 1
        try:
            yield lambda spent: self._ledger.add_spending(call, job.id, job.task, spent, settled=True)
        finally:
            with self._settled:
                self._open_calls -= 1
                self._settled.notify_all()

    def check(self, job: Job, more: Spending) -> None:
        """Raises unless every budget has room for so much more."""
        if error := self._shortfall(job, more):
            raise error

    def _shortfall(self, job: Job, more: Spending) -> AspireError | None:
        for scope, calls in (("job", {"job": job.id}), ("task", {"task": job.task}), ("campaign", {})):
            spent = self._ledger.spending(**calls)
            for unit, shown in (("dollars", "${:,.2f}"), ("tokens", "{:,} tokens")):
                limit, used = getattr(getattr(self._budgets, scope), unit), getattr(spent, unit)
                if limit is not None and used + getattr(more, unit) > limit:
                    kind = CampaignOverBudgetError if scope == "campaign" else OverBudgetError
                    return kind(
                        f"The {scope} has used {shown.format(used)} of its {shown.format(limit)}, and one more call "
                        f"could pass that (the setting budgets.{scope}.{unit})."
                    )
        return None
