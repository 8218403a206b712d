"""`aspire run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from aspire.cli import options

if TYPE_CHECKING:
    from aspire.evaluation.evaluator import Episode

_SHOWN_CALLS = 60


def run(
    program: Annotated[Path, Argument(help="The program's file.")],
    task: Annotated[str, Option(help="One task, such as libero_goal_swap:8.")],
    seed: Annotated[str | None, Option(help="One seed. Default: the first development seed.")] = None,
    config_file: options.ConfigFile = None,
    protocol: options.Protocol = None,
    perception: options.Perception = None,
    start: options.Start = None,
    skills: options.Skills = None,
    out: options.Out = Path("results/run"),
    as_json: options.Json = False,
) -> None:
    """Run one episode, and show its trace and diagnosis."""
    from aspire.cli.output import working
    from aspire.config import load_config
    from aspire.contracts.errors import InputError
    from aspire.evaluation.evaluator import Evaluator
    from aspire.evaluation.programs import plan_trials
    from aspire.evaluation.tasks import benchmark_of, resolve_tasks

    config = load_config(config_file, protocol=protocol, perception=perception, start=start, skills=skills)
    tasks = resolve_tasks([task])
    trials = plan_trials(program, tasks, seed or str(benchmark_of(tasks[0]).seeds["dev"][0]), config)
    if len(trials) > 1:
        raise InputError(
            f"`run` takes one task and one seed, such as {tasks[0]} and 1001. For more, use `aspire eval`."
        )
    with working() as progress, Evaluator(out, progress=progress) as evaluator:
        (episode,) = evaluator.run(trials, tasks[0])
    show_episode(episode, as_json)


def show_episode(episode: "Episode", as_json: bool) -> None:
    """Prints an episode's trace, output and diagnosis."""
    from aspire.cli.output import show, show_json, show_table
    from aspire.contracts.trials import name_perception
    from aspire.episodes.record import read_calls, read_info, read_output

    if as_json:
        return show_json(episode.summary())
    outcome, calls = episode.outcome, read_calls(episode.path)
    show(f"{outcome.task}, seed {outcome.seed}: {read_info(episode.path).instruction}")
    rows = [
        (c.line, " > ".join([*c.skills[:1], c.tool]) + f" x{c.repeats}" * (c.repeats > 1), c.ticks[1], c.error or "ok")
        for c in calls[:_SHOWN_CALLS]
    ]
    if rows:
        show_table(["Line", "Call", "Tick", "Result"], rows)
    if len(calls) > len(rows):
        show(f"... and {len(calls) - len(rows)} more calls in the record.")
    printed = read_output(episode.path).splitlines()
    if len(printed) > _SHOWN_CALLS:
        printed[_SHOWN_CALLS:] = [f"... and {len(printed) - _SHOWN_CALLS} more lines in trace/output.txt."]
    show(*printed, "")
    verdict = "solved" if outcome.task_success else "uncertain" if outcome.verdict == "uncertain" else "not solved"
    show(f"Task:      {verdict} ({name_perception(outcome.perception)}, {outcome.ticks} ticks)")
    problem = f" at line {outcome.line}: {outcome.error}" if outcome.line else f": {outcome.error}"
    show(f"Program:   {outcome.termination_reason}{problem if outcome.error else ''}")
    if outcome.result is not None:
        show(f"Result:    {outcome.result}")
    if outcome.diagnosis:
        show(f"Diagnosis: {outcome.diagnosis.failure}. {outcome.diagnosis.summary}")
    return show(f"Record:    {episode.path}", "For pictures and a video: aspire replay RECORD")
