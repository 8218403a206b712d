"""The tool-use loop. Its whole state is the transcript, so it resumes wherever it was stopped."""

from aspire.agents.anthropic.messages import as_messages, conversation, is_kept, most_tokens
from aspire.agents.anthropic.service import CONTEXT_FULL, Service
from aspire.agents.budgets import OverBudgetError
from aspire.agents.desk import Desk, NotRecordedError
from aspire.agents.transcript import Called, Ended, Entry, Prompt, Reply, Setup

_IDLE_REPLIES = 3


class Conversation:
    """One branch of a job's transcript, which goes on until the tool `goal` has been called with success.

    Args:
        service: None in a replay.
        opening: What this branch is to do, beyond the job's brief.
    """

    def __init__(self, desk: Desk, service: Service | None, goal: str, opening: str = "", branch: int = 0) -> None:
        self._desk, self._service, self._goal, self._opening, self._branch = desk, service, goal, opening, branch
        self._transcript = desk.transcript

    def hold(self) -> Called | None:
        """Returns the call that reached the goal, or None if the conversation ended without one."""
        if not self._own():
            self._tell(self._opening) if self._branch else self._begin()
        while not any(isinstance(entry, Ended) for entry in self._own()):
            self._answer_calls()
            calls = (entry for entry in self._own() if isinstance(entry, Called) and not entry.is_error)
            if reached := next((called for called in calls if called.tool == self._goal), None):
                return reached
            last = self._own()[-1]
            if isinstance(last, Reply) and not (last.stop_reason == "pause_turn" and is_kept(last)):
                self._react(last)
            else:
                self._ask()
        return None

    def _own(self) -> list[Entry]:
        return [
            entry for entry in self._transcript.entries if entry.branch == self._branch and not isinstance(entry, Setup)
        ]

    def _tell(self, text: str, *, fresh: bool = False) -> None:
        self._transcript.add(Prompt(branch=self._branch, text=text, fresh=fresh))

    def _begin(self) -> None:
        """The brief sums up the job so far, so it also serves when the context is full."""
        self._tell(f"{self._desk.brief()}\n\n{self._opening}".strip(), fresh=True)

    def _ask(self) -> None:
        desk, job = self._desk, self._desk.toolbox.job
        turns = desk.workplace.config.model.turns
        if sum(isinstance(entry, Reply) for entry in self._own()) >= turns:
            return desk.end(f"The model has had its {turns} turns (the setting model.turns).", self._branch)
        if job.role == "proposer" and len(desk.toolbox.submitted) == job.submissions:
            return desk.end("Every candidate is in.", self._branch)
        if self._service is None:
            raise NotRecordedError(job.id)
        setup = next(entry for entry in self._transcript.entries if isinstance(entry, Setup))
        entries = conversation(self._transcript, self._branch)
        messages, most_input = as_messages(entries, self._transcript), most_tokens(setup, entries)
        try:
            return self._transcript.add(self._service.reply(job, self._branch, setup, messages, most_input))
        except OverBudgetError as error:
            return desk.end(str(error), self._branch)

    def _answer_calls(self) -> None:
        own = self._own()
        latest = max((index for index, entry in enumerate(own) if isinstance(entry, Reply)), default=0)
        reply, *since = own[latest:]
        if isinstance(reply, Reply) and is_kept(reply):
            wanted = [block for block in reply.content if block["type"] == "tool_use"]
            for block in wanted[sum(isinstance(entry, Called) for entry in since) :]:
                self._desk.call(str(block["name"]), block["input"], branch=self._branch, call_id=str(block["id"]))

    def _react(self, reply: Reply) -> None:
        """Deals with a reply that has led to no tool call."""
        own = self._own()
        last_call = max((index for index, entry in enumerate(own) if isinstance(entry, Called)), default=0)
        if reply.stop_reason == "refusal":
            self._desk.end(f"The model refused. {reply.refusal or ''}".strip(), self._branch)
        elif sum(isinstance(entry, Reply) for entry in own[last_call:]) >= _IDLE_REPLIES:
            self._desk.end(
                f"{_IDLE_REPLIES} replies in a row called no tool; the last ended with {reply.stop_reason}.",
                self._branch,
            )
        elif reply.stop_reason == CONTEXT_FULL:
            self._begin()
        else:
            self._tell(self._desk.workplace.prompts.render("nudge", stop_reason=reply.stop_reason, goal=self._goal))
