"""Programs, episodes and skills in a few lines each, for a model to read."""

import textwrap
from collections.abc import Iterable

from aspire.agents.jobs import Version
from aspire.episodes.record import Call, Outcome, read_calls, read_output, rounded_json
from aspire.evaluation.evaluator import Episode
from aspire.evaluation.tasks import spell_seeds
from aspire.library.library import Library
from aspire.library.search import search
from aspire.library.skill import Skill

_PRINTED, _RESULT, _ARGUMENTS = 6000, 3000, 160
_CALLS, _SEEDS = 150, 25


def clipped(text: str, limit: int) -> str:
    """Keeps the start and the end of a long text."""
    return text if len(text) <= limit else f"{text[: limit // 2]} [{len(text) - limit} left out] {text[-limit // 2 :]}"


def compact(content: object, limit: int) -> str:
    """Returns a value as short JSON."""
    return clipped(rounded_json(content), limit)


def describe_version(number: int, version: Version, library: Library | None = None) -> str:
    """Gives a version's score and its failures by kind. With a library, it adds the skills that speak of each."""
    solved = spell_seeds(outcome.seed for outcome in version.outcomes if outcome.task_success)
    ticks = max((outcome.ticks for outcome in version.outcomes), default=0)
    hypothesis = f" ({textwrap.shorten(version.hypothesis, 300)})" if version.hypothesis else ""
    which = f", seeds {solved}" if solved else ""
    lines = [f"Version {number}{hypothesis}: {version.score} solved{which}{f'; at most {ticks} ticks' * bool(ticks)}."]
    for failure in version.failures:
        failed = version.failed_with(failure)
        diagnosis = failed[0].diagnosis
        assert diagnosis
        lines.append(
            f"- {failure}, seeds {spell_seeds(o.seed for o in failed)}. On {failed[0].seed}: {diagnosis.summary}"
        )
        if library and (related := search(library, f"{failure} {diagnosis.skill or ''}", limit=3)):
            lines.append(f"  Skills that may help: {', '.join(skill.name for skill in related)}")
    return "\n".join(lines)


def describe_output(episode: Episode) -> list[str]:
    """Gives how the program ended if that went wrong, what it printed, and its `result`."""
    outcome, lines = episode.outcome, []
    if outcome.error:
        lines.append(f"The program ended with {outcome.termination_reason} at line {outcome.line}: {outcome.error}")
    if printed := read_output(episode.path).rstrip():
        lines.append(f"Printed on seed {outcome.seed}:\n{clipped(printed, _PRINTED)}")
    if outcome.result is not None:
        lines.append(f"result on seed {outcome.seed}: {compact(outcome.result, _RESULT)}")
    return lines


def describe_results(outcomes: Iterable[Outcome]) -> list[str]:
    """Gives the `result` of each of some episodes, where it is short."""
    results = ((outcome.seed, compact(outcome.result, _RESULT)) for outcome in outcomes if outcome.result is not None)
    lines = [f"result on seed {seed}: {text}" for seed, text in results if len(text) <= _ARGUMENTS]
    return lines[:_SEEDS] + [f"For the other {len(lines) - _SEEDS}, run it on those seeds."] * (len(lines) > _SEEDS)


def describe_episode(episode: Episode) -> str:
    """Gives an episode's verdict, its calls and its output."""
    diagnosis = episode.outcome.diagnosis
    calls = [describe_call(index, call) for index, call in enumerate(read_calls(episode.path))]
    if len(calls) > _CALLS:
        calls[_CALLS // 2 : -_CALLS // 2] = ["..."]
    verdict = f"{diagnosis.failure}. {diagnosis.summary}" if diagnosis else "Solved."
    return "\n".join([f"Seed {episode.outcome.seed}: {verdict}", *calls, *describe_output(episode)])


def describe_call(index: int, call: Call) -> str:
    """Gives one call on one line: where it was made, with what, and what came of it."""
    first, last = call.ticks
    name = " > ".join([*call.skills, call.tool]) + f" x{call.repeats}" * (call.repeats > 1)
    arguments = compact(call.arguments, _ARGUMENTS)[1:-1].replace('"', "")
    effects = [f"{call.error_code.value}: {call.error}" if call.error_code else "ok"]
    match call.result:
        case {"ok": True, "diagnostics": {"end": "stalled"}, "final_errors": {"position_m": float(metres)}}:
            effects.append(f"held still {1000 * metres:.0f} mm from its target")
    if call.masks:
        effects.append(f"{len(call.masks)} mask(s)")
    if last > first:
        effects.append(f"ticks {first}-{last}, gripper {compact([*(call.gripper_positions or {}).values()], 40)[1:-1]}")
    return f"call {index}, line {call.line}: {name}({arguments}) -> {', '.join(effects)}"


def describe_skills(skills: Iterable[Skill]) -> str:
    """Gives each skill's name, description and record, and how to call it."""
    return "\n".join(
        f"- {skill.name} ({skill.evidence}): {skill.description}"
        + (f" `{skill.function}({', '.join(skill.parameters)})`" if skill.code else " (guidance, no code)")
        for skill in skills
    )
