"""A skill as it would be had it learned from some tasks only."""

from collections.abc import Callable

from aspire.library.evidence import Revision
from aspire.library.skill import Skill, parse_skill


def reverted(skill: Skill, allowed: Callable[[str], bool]) -> Skill | None:
    """Undoes the edits that other tasks taught, and drops their evidence. If one of them added it, returns None."""
    evidence = skill.evidence
    revisions = [*evidence.earlier, revision_of(skill)]
    while revisions and not all(map(allowed, revisions[-1].learned_from)):
        revisions.pop()
    if not revisions:
        return None
    *earlier, kept = revisions
    by_task = {
        field: {task: entry for task, entry in getattr(evidence, field).items() if allowed(task)}
        for field in ("usage", "grades", "rediscovered")
    }
    then = skill if kept.text == skill.text else parse_skill(kept.text, skill.name, evidence)
    check = kept.verification if kept.verification and allowed(kept.verification.task) else None
    return then.noting(learned_from=kept.learned_from, verification=check, earlier=earlier, **by_task)


def revision_of(skill: Skill) -> Revision:
    """Returns what an edit has to keep of a skill, so that it can be undone."""
    return Revision(text=skill.text, learned_from=skill.evidence.learned_from, verification=skill.evidence.verification)
