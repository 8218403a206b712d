"""Checks that verified skills still do what they were verified for."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from aspire.config import Config
from aspire.contracts.errors import InputError
from aspire.contracts.trials import Model, Score
from aspire.evaluation.evaluator import Evaluator, trials_for
from aspire.evaluation.tasks import resolve_tasks
from aspire.library.library import Library, library_folder, open_library, write_evidence
from aspire.library.skill import Skill
from aspire_evosearch.verifier import solved_with


class Recheck(Model):
    """How a skill's verification went this time."""

    skill: str
    task: str
    track: str
    score: Score
    status: str


def reverify(config: Config, names: Sequence[str], evaluator: Evaluator) -> Iterator[Recheck]:
    """Runs the verifiers' programs on today's library. A skill that fails is retired until it passes again."""
    library, folder = open_library(config.skills), library_folder(config.skills)
    if not folder.is_dir():
        raise InputError(
            f"Only a folder of skills can be updated, and {config.skills!r} is none. See `aspire skills snapshot`."
        )
    skills = [library[name] for name in names] or list(library)
    if names and (unverified := [skill.name for skill in skills if not skill.evidence.verification]):
        raise InputError(f"{unverified[0]} has never been verified, so there is no program to run again.")
    for skill in skills:
        if skill.evidence.verification:
            yield _recheck(skill, library, folder, config, evaluator)


def _recheck(skill: Skill, library: Library, folder: Path, config: Config, evaluator: Evaluator) -> Recheck:
    check, rules = skill.evidence.verification, config.verifier
    assert check
    (task,) = resolve_tasks([check.task])
    conditions = config.conditions.model_copy(update={"perception": check.track, "protocol": check.protocol})
    episodes = []
    if library.can_link(check.program):
        episodes = evaluator.run(trials_for(library.link(check.program), task, check.seeds, conditions), skill.name)
    solved = Score(successes=len(solved_with(skill, episodes)), trials=len(check.seeds))
    holds = solved.rate >= min(rules.successes / rules.seeds, check.score.rate)
    now = f"now gives {solved}" if episodes else "imports a skill that is gone"
    checked = skill.noting(retired=None if holds else f"Its verification, once {check.score}, {now}.")
    if checked != skill:
        write_evidence(folder, checked)
    return Recheck(skill=skill.name, task=task, track=check.track, score=solved, status=checked.evidence.status)
