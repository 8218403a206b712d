"""The builtin agent's part in each role."""

import random

from aspire.agents.agent import Agent
from aspire.agents.toolbox import Toolbox
from aspire_evosearch.builtin.mutations import propose
from aspire_evosearch.builtin.repairs import repair
from aspire_evosearch.builtin.rules import write_rules
from aspire_evosearch.builtin.situation import NothingFitsError, assess


class BuiltinAgent(Agent):
    """Composes programs from the library's skills and searches over their settings. It holds no table of tasks."""

    paid = False

    def work(self, toolbox: Toolbox) -> None:
        try:
            self._work(toolbox)
        except NothingFitsError as reason:
            toolbox.give_up(str(reason))

    def _work(self, toolbox: Toolbox) -> None:
        job, situation = toolbox.job, assess(toolbox)
        match job.role:
            case "actor" | "verifier":
                toolbox.submit(repair(toolbox, situation).source)
            case "proposer":
                # Seeded by the job, so that a resumed run proposes the same programs again.
                for candidate in propose(situation, job.versions, job.tried, job.submissions, random.Random(job.name)):
                    toolbox.submit(*candidate)
            case "reporter":
                for rule in write_rules(situation, job.versions[0], job.versions[-1]):
                    toolbox.propose_skill(rule)
