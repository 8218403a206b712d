"""Verifies skills outside a run: for the first time, or to see that they still do what they were verified for."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from aspire import plugins
from aspire.agents.agent import Workplace
from aspire.config import Config, VerifierConfig
from aspire.contracts.errors import InputError
from aspire.contracts.trials import Conditions, Model, Score, Track
from aspire.evaluation.evaluator import Evaluator, trials_for
from aspire.evaluation.tasks import resolve_tasks
from aspire.library.library import Library, open_library, own_folder, write_evidence
from aspire.library.skill import Skill
from aspire_evosearch.bench import Bench
from aspire_evosearch.results import Ruling
from aspire_evosearch.verifier import solved_with, verify


class Recheck(Model):
    """How a skill's verification went this time."""

    skill: str
    task: str
    track: Track
    perception: str
    score: Score
    status: str


def verify_known(config: Config, names: Sequence[str], evaluator: Evaluator) -> list[Ruling]:
    """Has a fresh agent solve the one task with some of the library's skills. Those that pass keep the proof."""
    library, folder, tasks = open_library(config.skills), own_folder(config.skills), resolve_tasks(config.tasks)
    skills, name = [library[name] for name in dict.fromkeys(names)], config.agent
    if len(tasks) > 1 or len(config.agents) > 1:
        raise InputError("A verification takes one task and one agent.")
    with closing(plugins.load("agents", name)(Workplace(config, evaluator))) as agent:
        lessons = verify(Bench(tasks[0], library.active(), config, evaluator, {name: agent}), name, skills)
    for skill in lessons.verified:
        write_evidence(folder, skill.noting(retired=None))
    return [*(Ruling(skill=s.name, promoted=True, reason="Verified.") for s in lessons.verified), *lessons.rejected]


def reverify(config: Config, names: Sequence[str], evaluator: Evaluator) -> Iterator[Recheck]:
    """Runs the verifiers' programs on today's library. A skill that fails is retired until it passes again."""
    library, folder = open_library(config.skills), own_folder(config.skills)
    skills = [library[name] for name in names] or list(library)
    if names and (unverified := [skill.name for skill in skills if not skill.evidence.verification]):
        raise InputError(f"{unverified[0]} has never been verified, so there is no program to run again.")
    # All of them first, so that missing weights stop it before any evidence has changed.
    conditions = [
        (skill, config.model_copy(update={"perception": check.perception, "protocol": check.protocol}).conditions)
        for skill in skills
        if (check := skill.evidence.verification)
    ]
    for skill, its in conditions:
        yield _recheck(skill, its, library, folder, config.verifier, evaluator)


def _recheck(
    skill: Skill, conditions: Conditions, library: Library, folder: Path, rules: VerifierConfig, evaluator: Evaluator
) -> Recheck:
    check = skill.evidence.verification
    assert check
    (task,) = resolve_tasks([check.task])
    episodes = []
    if library.can_link(check.program):
        episodes = evaluator.run(trials_for(library.link(check.program), task, check.seeds, conditions), skill.name)
    solved = Score(successes=len(solved_with(skill, episodes)), trials=len(check.seeds))
    holds = solved.rate >= min(rules.successes / rules.seeds, check.score.rate)
    now = f"now gives {solved}" if episodes else "imports a skill that is gone"
    checked = skill.noting(retired=None if holds else f"Its verification, once {check.score}, {now}.")
    if checked != skill:
        write_evidence(folder, checked)
    return Recheck(
        skill=skill.name,
        task=task,
        track=check.track,
        perception=check.perception,
        score=solved,
        status=checked.evidence.status,
    )
