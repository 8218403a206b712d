"""The gate of the library: a skill gets in only if a fresh agent reproduces its effect."""

from dataclasses import replace

from aspire.agents.jobs import Job, Version
from aspire.agents.toolbox import Submission
from aspire.library.skill import Skill, Verification
from aspire_evosearch.bench import Bench

_MAX_PROPOSALS = 4


def report(bench: Bench, first: Version, frozen: Version) -> list[Skill]:
    """Asks the agent which skills explain the difference between the first program and the frozen one."""
    job = Job(
        f"{bench.task} report",
        "reporter",
        bench.task,
        bench.library,
        bench.seeds("dev"),
        submissions=_MAX_PROPOSALS,
        versions=[first, frozen],
    )
    return bench.assign(job).proposed


def verify(bench: Bench, proposals: list[Skill]) -> list[Skill]:
    """Returns the proposals that a verifier used with success. It sees them and the library, and no program."""
    rules = bench.config.verifier
    seeds = bench.seeds("dev")[: rules.seeds]
    bench = replace(bench, library=bench.library.plus(proposals))
    toolbox = bench.assign(Job(f"{bench.task} verifier", "verifier", bench.task, bench.library, seeds, rules.programs))
    if not toolbox.submitted:
        bench.say(f"verifier: {toolbox.excuse or 'no program'}")
        return []
    (checked,) = bench.compare([Submission(toolbox.submitted[0].source, "")], seeds, "verifier")
    verification = Verification(
        task=bench.task,
        agent=bench.config.agent,
        track=bench.config.perception,
        seeds=list(seeds),
        score=checked.score,
        program=checked.source,
    )
    verified = []
    for skill in proposals:
        solved_with_it = sum(o.task_success and skill.function in o.skills_used for o in checked.outcomes)
        passed = solved_with_it >= rules.successes
        bench.say(f"verifier: {skill.name}: {solved_with_it}/{len(seeds)}, {'promoted' if passed else 'not promoted'}")
        if passed:
            evidence = skill.evidence.model_copy(
                update={"author": f"{bench.config.agent} agent", "verification": verification}
            )
            verified.append(replace(skill, evidence=evidence))
    return verified
