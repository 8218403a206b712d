"""Takes a task's lessons into the library, which other tasks may have changed meanwhile."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from graphlib import TopologicalSorter

from aspire.contracts.errors import InputError
from aspire.evaluation.evaluator import Episode, score
from aspire.library.evidence import Use
from aspire.library.library import Library, needs
from aspire.library.likeness import find_twin
from aspire.library.provenance import revision_of
from aspire.library.skill import Skill
from aspire_evosearch.bench import Bench
from aspire_evosearch.results import Ruling
from aspire_evosearch.verifier import Lessons


def with_usage(library: Library, episodes: Sequence[Episode]) -> Library:
    """Notes in each skill's evidence how a frozen program did in the episodes that called it."""
    trial, outcomes, used = episodes[0].trial, [episode.outcome for episode in episodes], []
    for skill in library:
        usage = {task: use for task, use in skill.evidence.usage.items() if task != trial.task}
        if solved := [outcome.task_success for outcome in outcomes if skill.function in outcome.skills_used]:
            usage[trial.task] = Use(
                successes=sum(solved),
                trials=len(solved),
                track=trial.conditions.track,
                perception=trial.conditions.perception,
                program=trial.program.source,
            )
        used.append(skill.noting(usage=usage))
    return Library(used)


def admit(bench: Bench, lessons: Lessons, library: Library) -> tuple[Library, list[Ruling]]:
    """Returns the library with all that may go in, and a ruling on each proposal. The bench has the task's snapshot."""
    grown, rulings = _admit_each(bench, lessons, library)
    promoted = {ruling.skill for ruling in rulings if ruling.promoted}
    # The verifier had every proposal and an older library, and may have relied on what is now missing.
    if promoted and not _still_verified(bench, grown[min(promoted)], grown):
        reason = "The verifier's program fails without the proposals that were kept out, or with other tasks' edits."
        verified = [skill for skill in lessons.verified if skill.name not in promoted]
        rejected = [
            *lessons.rejected,
            *(Ruling(skill=name, promoted=False, reason=reason) for name in sorted(promoted)),
        ]
        return _admit_each(bench, replace(lessons, verified=verified, rejected=rejected), library)
    return grown, rulings


def _still_verified(bench: Bench, skill: Skill, library: Library) -> bool:
    check = skill.evidence.verification
    assert check
    episodes = (
        bench.run(library.link(check.program), check.seeds, "verifier") if library.can_link(check.program) else []
    )
    return score(episodes).successes >= bench.config.verifier.successes


def _admit_each(bench: Bench, lessons: Lessons, library: Library) -> tuple[Library, list[Ruling]]:
    task, rulings = bench.task, list(lessons.rejected)
    for name, grade in lessons.grades.items():
        if name in bench.library:
            library = library.plus([library[name].noting(grades=library[name].evidence.grades | {task: grade})])
    merged = {known: name for known, name in lessons.merged.items() if known in bench.library}
    kept_out = {ruling.skill for ruling in rulings}
    for skill in _dependencies_first(lessons.verified):
        if skill.name not in bench.library and (twin := _twin_in(library, skill)):
            merged[twin.name] = skill.name
            kept_out.add(skill.name)
        elif objection := _objection(bench, skill, library, kept_out):
            rulings.append(Ruling(skill=skill.name, promoted=False, reason=objection))
            kept_out.add(skill.name)
        else:
            assert skill.evidence.verification
            reason = f"Verified, {skill.evidence.verification.score}."
            if skill.name in library:
                skill, reason = _edited(library[skill.name], skill), f"{reason} The edit makes no program worse."
            rulings.append(Ruling(skill=skill.name, promoted=True, reason=reason))
            library = library.plus([skill])
    for known, name in merged.items():
        library = library.plus(
            [library[known].noting(rediscovered=library[known].evidence.rediscovered | {task: name})]
        )
        rulings.append(
            Ruling(skill=name, promoted=False, reason=f"It is nearly the same as {known}, and was merged into it.")
        )
    return library, rulings


def _dependencies_first(skills: Sequence[Skill]) -> Iterator[Skill]:
    by_name = {skill.name: skill for skill in skills}
    graph = {skill.name: [name for name in needs(skill) if name in by_name] for skill in skills}
    return (by_name[name] for name in TopologicalSorter(graph).static_order())


def _twin_in(library: Library, skill: Skill) -> Skill | None:
    """Also finds one of the same name, which a task that ran alongside may have added."""
    return find_twin(replace(skill, name=""), library.active())


def _objection(bench: Bench, skill: Skill, library: Library, kept_out: set[str]) -> str | None:
    if missing := kept_out.intersection(needs(skill)):
        return f"It builds on {min(missing)}, which was not promoted."
    if skill.name not in library:
        return None
    if skill.name not in bench.library or library[skill.name].text != bench.library[skill.name].text:
        return "Another skill of this name has been added, edited or retired since the task began."
    edited = library.plus([skill])
    try:
        edited.check_references(skill, "With other tasks' edits")
    except InputError as error:
        return str(error)
    for task, source in _users(skill, library, bench.evaluator.retestable_tasks()):
        there = replace(bench, task=task)
        before, after = (
            score(there.run(version.link(source), there.seeds("dev"), f"with {skill.name}"))
            for version in (library, edited)
        )
        if after.successes < before.successes:
            return f"With this edit, a program for {task} falls from {before} to {after}."
    return None


def _users(skill: Skill, library: Library, tasks: set[str]) -> list[tuple[str, str]]:
    """Returns the frozen programs and the verifiers' programs that link a skill, each with its task."""
    programs = {(task, use.program) for other in library for task, use in other.evidence.usage.items()}
    programs |= {(check.task, check.program) for other in library if (check := other.evidence.verification)}
    runnable = ((task, source) for task, source in sorted(programs) if task in tasks and library.can_link(source))
    return [(task, source) for task, source in runnable if skill.function in library.link(source).skills]


def _edited(before: Skill, edit: Skill) -> Skill:
    return replace(edit, evidence=before.evidence).noting(
        learned_from=list(dict.fromkeys([*before.evidence.learned_from, *edit.evidence.learned_from])),
        verification=edit.evidence.verification,
        earlier=[*before.evidence.earlier, revision_of(before)],
    )
