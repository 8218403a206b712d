"""A library as it would be had it learned from some tasks only."""

from collections.abc import Callable, Iterable

from aspire.library.evidence import Revision
from aspire.library.library import Library
from aspire.library.skill import Skill, parse_skill


def learned_only_from(library: Library, allowed: Callable[[str], bool]) -> Library:
    """Undoes the edits that other tasks taught, and leaves out their skills and all that build on those."""
    reverted = (_reverted(skill, allowed) for skill in library)
    return Library(skill for skill in reverted if skill).without([])


def taught_by(library: Library, task: str, names: Iterable[str]) -> list[str]:
    """Returns those of the named skills that were learned from a task. A score with them is no transfer."""
    return [library[name].name for name in names if task in library[name].evidence.learned_from]


def _reverted(skill: Skill, allowed: Callable[[str], bool]) -> Skill | None:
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
    reverted = parse_skill(kept.text, skill.name, evidence)
    return reverted.noting(learned_from=kept.learned_from, verification=kept.verification, earlier=earlier, **by_task)


def revision_of(skill: Skill) -> Revision:
    """Returns what an edit has to keep of a skill, so that it can be undone."""
    return Revision(text=skill.text, learned_from=skill.evidence.learned_from, verification=skill.evidence.verification)
