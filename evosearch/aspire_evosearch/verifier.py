"""The gate of the library: a skill gets in only if a fresh agent reproduces its effect."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from aspire.agents.jobs import Job, Version
from aspire.agents.toolbox import Toolbox
from aspire.episodes.record import read_calls
from aspire.evaluation.evaluator import Episode, score
from aspire.library.evidence import Grade, Verification
from aspire.library.skill import Skill
from aspire_evosearch.bench import Bench
from aspire_evosearch.results import Frozen, Ruling


@dataclass
class Lessons:
    """What a task has for the library. `merged` maps a known skill to the proposal that was the same."""

    grades: dict[str, Grade] = field(default_factory=dict)
    merged: dict[str, str] = field(default_factory=dict)
    verified: list[Skill] = field(default_factory=list)
    rejected: list[Ruling] = field(default_factory=list)


def draw_lessons(bench: Bench, frozen: Frozen, first: Version, final: Version) -> Lessons:
    """Asks for a report on a program that works at all, and has its proposals verified."""
    if not final.score.successes:
        return Lessons(frozen.grades)
    rules = bench.config.reporter
    job = Job(
        f"{bench.task} report",
        "reporter",
        bench.task,
        bench.library,
        bench.seeds("dev"),
        rules.programs,
        submissions=rules.proposals,
        versions=[final] if first.source == final.source else [first, final],
        history=frozen.history,
        consulted=sorted({*frozen.consulted, *bench.library.imported_by(final.source)} - set(frozen.grades)),
    )
    report = bench.assign(frozen.agent, job).report
    lessons = verify(bench, frozen.agent, list(report.proposals.values()))
    lessons.grades, lessons.merged = frozen.grades | report.grades, report.merged
    return lessons


def verify(bench: Bench, agent: str, proposals: Sequence[Skill]) -> Lessons:
    """Has a fresh agent solve the task. Its job holds the library and the proposals, and no program and no history."""
    lessons, rules = Lessons(), bench.config.verifier
    if not proposals:
        return lessons
    seeds, library = bench.seeds("dev")[: rules.seeds], bench.library.plus(proposals)
    names, target = [skill.name for skill in proposals], rules.successes / len(seeds)
    job = Job(
        f"{bench.task} verifier", "verifier", bench.task, library, seeds, rules.programs, proposals=names, target=target
    )
    toolbox = bench.assign(agent, job)
    if not (chosen := toolbox.chosen):
        reason = f"The verifier wrote no program. {toolbox.notes}".strip()
        return Lessons(rejected=[Ruling(skill=name, promoted=False, reason=reason) for name in names])
    episodes = bench.run(library.link(chosen.source), seeds, "verifier")
    verification = Verification(
        task=bench.task,
        agent=agent,
        isolation=toolbox.isolation,
        track=bench.config.track,
        perception=bench.config.perception,
        protocol=bench.config.protocol,
        seeds=list(seeds),
        score=score(episodes),
        program=_without_idle_imports(chosen.source, proposals, episodes),
    )
    for skill in proposals:
        if objection := _objection(skill, episodes, toolbox, rules.successes):
            lessons.rejected.append(Ruling(skill=skill.name, promoted=False, reason=objection))
        else:
            lessons.verified.append(skill.noting(verification=verification))
    return lessons


def _without_idle_imports(source: str, proposals: Sequence[Skill], episodes: Sequence[Episode]) -> str:
    """A proposal that was never called is kept out, and the program must still run without it."""
    idle = {skill.function for skill in proposals}.difference(*(episode.outcome.skills_used for episode in episodes))
    tree = ast.parse(source)
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.module == "skills"]
    if not any(alias.name in idle for node in imports for alias in node.names):
        return source
    for node in imports:
        node.names = [alias for alias in node.names if alias.name not in idle]
    return re.sub(r"from skills import *$", "pass", ast.unparse(tree), flags=re.MULTILINE) + "\n"


def solved_with(skill: Skill, episodes: Sequence[Episode]) -> list[Episode]:
    """Returns the solved episodes that called a skill. Advice without code shows in no trace, so for that all count."""
    solved = (episode for episode in episodes if episode.outcome.task_success)
    return [episode for episode in solved if not skill.code or skill.function in episode.outcome.skills_used]


def _objection(skill: Skill, episodes: Sequence[Episode], toolbox: Toolbox, needed: int) -> str | None:
    if score(episodes).successes < needed:
        return f"The verifier solved only {score(episodes)}."
    grade = toolbox.report.grades.get(skill.name)
    skill = skill if toolbox.job.linking else replace(skill, code=None)
    if grade and grade.verdict != "useful":
        return f"The verifier found it {grade.verdict.replace('_', ' ')}: {grade.reason}"
    with_it = solved_with(skill, episodes)
    if len(with_it) < needed or not (skill.code or grade):
        return "The verifier did not use it."
    if all(_does_everything(skill, episode) for episode in with_it):
        return "It is the task's whole solution: the verifier's program found nothing and moved nothing without it."
    return None


def _does_everything(skill: Skill, episode: Episode) -> bool:
    calls = (call for call in read_calls(episode.path) if "gripper" not in call.tool and call.tool != "go_home")
    deeds = (call for call in calls if call.masks or call.ticks[1] > call.ticks[0])
    return all(skill.function in call.skills for call in deeds)
