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
    """Books the most that a call can cost before it is made.

    One that is never settled stays booked at that against the campaign. It spares its job and task, whose limits end
    them for good, which an outage should not.
    """

    def __init__(self, ledger: Ledger, budgets: Budgets) -> None:
        self._ledger, self._budgets = ledger, budgets
        self._changed = threading.Condition()
        self._open: dict[str, tuple[Job, Spending]] = {}

    @contextmanager
    def booking(self, job: Job, most: Spending) -> Iterator[Callable[[Spending], None]]:
        """Yields the function that settles the call. Short of room, it first waits for the calls that may make some."""
        call = uuid.uuid4().hex
        with self._changed:
            while (scope := next(self._shortfalls(job, most), None)) and self._open_in(scope[0], job):
                self._changed.wait()
            self.check(job, most)
            self._ledger.add_spending(call, job.id, job.task, most, settled=False)
            self._open[call] = job, most
        try:
            yield lambda spent: self._ledger.add_spending(call, job.id, job.task, spent, settled=True)
        finally:
            with self._changed:
                del self._open[call]
                self._changed.notify_all()

    def check(self, job: Job, more: Spending) -> None:
        """Raises unless every budget has room for so much more."""
        for scope, message in self._shortfalls(job, more):
            raise (CampaignOverBudgetError if scope == "campaign" else OverBudgetError)(message)

    def _open_in(self, scope: str, job: Job) -> list[Spending]:
        same = {"job": "id", "task": "task"}.get(scope)
        return [most for other, most in self._open.values() if not same or getattr(other, same) == getattr(job, same)]

    def _shortfalls(self, job: Job, more: Spending) -> Iterator[tuple[str, str]]:
        booked = {
            "job": [self._ledger.spending(job=job.id, settled=True), *self._open_in("job", job)],
            "task": [self._ledger.spending(task=job.task, settled=True), *self._open_in("task", job)],
            "campaign": [self._ledger.spending()],
        }
        for scope, spendings in booked.items():
            for unit, shown in (("dollars", "${:,.2f}"), ("tokens", "{:,} tokens")):
                limit, used = getattr(getattr(self._budgets, scope), unit), sum(getattr(s, unit) for s in spendings)
                if limit is not None and used + getattr(more, unit) > limit:
                    spent = f"The {scope} has used {shown.format(used)} of its {shown.format(limit)}"
                    yield scope, f"{spent}, and one more call could pass that (the setting budgets.{scope}.{unit})."
