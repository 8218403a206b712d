"""Compares a new program with an old one on a rig, scene by scene."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import get_args

from aspire.contracts.errors import AspireError, ErrorCode
from aspire.contracts.trials import Conditions, Judgement, Program
from aspire.episodes.record import read_calls
from aspire.evaluation.evaluator import Episode
from aspire.evaluation.progress import Progress
from aspire.evaluation.scores import scored
from aspire.files import write_file
from aspire.reports.runs import MANIFEST, ListedArm, Manifest
from aspire_real.trials import RigEvaluator, Session

Episodes = dict[str, list[Episode]]


def alternate(
    session: Session,
    programs: Mapping[str, Program],
    seeds: Sequence[int],
    conditions: Conditions,
    folder: Path,
    progress: Progress,
) -> tuple[Episodes, AspireError | None]:
    """Runs each program in turn on each scene, into an experiment's folder that is whole after every trial.

    The first program is the baseline.

    Returns:
        The episodes by program, and what ended the session early, if anything did.
    """
    arms = [ListedArm(name=name, varied={"program": name}, folders=[name], compared=True) for name in programs]
    manifest = Manifest(name=folder.resolve().name, differences=["program"], baseline=arms[0].name, arms=arms)
    write_file(folder / MANIFEST, manifest.model_dump_json(indent=1))
    episodes: Episodes = {name: [] for name in programs}
    with ExitStack() as stack:
        evaluators = {name: stack.enter_context(RigEvaluator(session, folder / name)) for name in programs}
        try:
            for number, (seed, name) in enumerate(((seed, name) for seed in seeds for name in programs), 1):
                progress.say(f"Trial {number} of {len(seeds) * len(programs)}.")
                episodes[name].append(evaluators[name].run_anew(session.trial(programs[name], seed, conditions)))
                evaluators[name].ledger.set_scores(scored(episodes[name]))
        except AspireError as error:
            return episodes, error
    return episodes, None


def verdicts(episodes: Sequence[Episode]) -> dict[str, int]:
    """Counts yes, no and uncertain."""
    counts = Counter(episode.outcome.verdict for episode in episodes)
    return {verdict: counts[verdict] for verdict in get_args(Judgement)}


def objection(rehearsed: Sequence[Episode]) -> str | None:
    """Returns why a program should not go from its rehearsal to the robot."""
    for episode in rehearsed:
        outcome = episode.outcome
        refusals = (call.error for call in read_calls(episode.path) if call.error_code is ErrorCode.SAFETY_INTERLOCK)
        if problem := next(refusals, outcome.error):
            return f"in scene {outcome.seed}: {problem}"
    return "it solved no scene." if verdicts(rehearsed)["no"] == len(rehearsed) else None
