"""The builtin agent's part in each role."""

from contextlib import suppress
from itertools import islice

from aspire.agents.agent import Agent
from aspire.agents.jobs import RefusedError
from aspire.agents.toolbox import Toolbox
from aspire_evosearch.builtin.errors import NothingFitsError
from aspire_evosearch.builtin.mutations import propose
from aspire_evosearch.builtin.repairs import repair
from aspire_evosearch.builtin.rules import is_a_lesson, write_rules
from aspire_evosearch.builtin.situation import Situation, assess, read_situation


class BuiltinAgent(Agent):
    """Composes programs from the library's skills and searches over their settings. It holds no table of tasks."""

    paid = False

    def work(self, toolbox: Toolbox) -> None:
        try:
            self._work(toolbox)
        except NothingFitsError as reason:
            toolbox.give_up(str(reason))

    def _work(self, toolbox: Toolbox) -> None:
        job = toolbox.job
        match job.role, job.versions:
            case "actor" | "verifier", _:
                toolbox.submit(repair(toolbox, _situation(toolbox)).source)
            case "proposer", [_, *_]:
                for candidate in propose(_situation(toolbox), job.versions, job.tried, job.submissions):
                    with suppress(RefusedError):  # Another agent has tried it, in other words.
                        toolbox.submit(*candidate)
            case "reporter", [first, *_, frozen] if is_a_lesson(first, frozen):
                for rule in islice(write_rules(_situation(toolbox), first, frozen), job.submissions):
                    with suppress(RefusedError):  # A rule that the library cannot take is no reason to stop.
                        toolbox.propose_skill(rule)


def _situation(toolbox: Toolbox) -> Situation:
    return assess(toolbox, read_situation(toolbox.instruction, toolbox.job.library))
