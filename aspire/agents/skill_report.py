"""What a job says about skills: grades, edits and new ones."""

from aspire.agents.jobs import Job, RefusedError
from aspire.library.evidence import Evidence, Grade
from aspire.library.library import Library
from aspire.library.likeness import find_twin, holds_program
from aspire.library.policy import violations
from aspire.library.skill import Skill, parse_skill

_ORIGIN = "The proposed skill"
_MAX_CHARACTERS = 20_000


class SkillReport:
    """Takes only the proposals that a verifier could pass.

    Attributes:
        proposals: By name. One with the name of a skill in the job's library is an edit of it.
        merged: For each known skill that a proposal turned out to be, that proposal's name.
    """

    def __init__(self, job: Job) -> None:
        self._job = job
        self.library: Library = job.library
        self.grades: dict[str, Grade] = {}
        self.proposals: dict[str, Skill] = {}
        self.merged: dict[str, str] = {}

    def propose(self, text: str) -> Skill:
        """Checks and keeps a proposal, in place of an earlier one of its name. Returns it, or its twin."""
        job = self._job
        if len(text) > _MAX_CHARACTERS:
            raise RefusedError(
                f"A skill may have {_MAX_CHARACTERS:,} characters. About 400 words and its code is usual."
            )
        evidence = Evidence(author=f"{job.agent} agent", learned_from=[job.task])
        skill = parse_skill(text.removeprefix("\ufeff").replace("\r\n", "\n"), _ORIGIN, evidence)
        library = self.library.plus([skill])
        library.check_references(skill, _ORIGIN)
        self._check_content(skill)
        if skill.name not in job.library and (twin := find_twin(skill, self.library)):
            self.merged[twin.name] = skill.name
            return twin
        if skill.name not in self.proposals and len(self.proposals) >= job.submissions:
            raise RefusedError(f"This job may propose no more than {job.submissions} skills.")
        self.proposals[skill.name], self.library = skill, library
        return skill

    def _check_content(self, skill: Skill) -> None:
        if problems := violations(skill):
            raise RefusedError(f"{_ORIGIN}, " + "\n".join(problems))
        if any(holds_program(skill, version.source) for version in self._job.versions):
            raise RefusedError(
                "That is the task's whole program, which a verifier must not be handed, in code or as an example. "
                "A skill is one step of it, and takes what it acts on as arguments."
            )
        if skill.name in self.library:
            before = self.library[skill.name]
            if before.code and not skill.code:
                raise RefusedError(f"Programs may import {skill.name}, so an edit must keep its Python block.")
            if skill.name in self._job.library and skill.text.split() == self._job.library[skill.name].text.split():
                raise RefusedError(f"The library's {skill.name} says just that already.")
