"""Many scenarios, several at once since they mostly wait, into a results folder like that of any other experiment."""

import json
import statistics
import tempfile
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import aspire_real
from aspire.config import Config
from aspire.contracts.errors import InputError
from aspire.contracts.trials import TWIN
from aspire.evaluation.ledger import Scored
from aspire.evaluation.progress import Progress
from aspire.evaluation.tasks import resolve_seeds
from aspire.evaluation.workers import Workers
from aspire.experiments.estimates import Estimate, most_dollars
from aspire.files import content_hash, holding, read_stored, shipped, write_file
from aspire_real.scenarios.catalogue import Catalogue
from aspire_real.scenarios.grading import Grade, Proof, prove, run_scenario
from aspire_real.scenarios.labs import Trial, in_labs
from aspire_real.spine.playbooks import load_playbooks
from aspire_real.spine.staff import hired


def planned(config: Config) -> tuple[Catalogue, list[Trial]]:
    """Returns each task with each seed."""
    catalogue, seeds = Catalogue(config.scenarios.fault_file), resolve_seeds(config.scenarios.seeds)
    if not config.scenarios.names:
        raise InputError("Every arm of an experiment on faults needs `scenarios.names`.")
    return catalogue, [(task, seed) for task in catalogue.tasks(config.scenarios.names) for seed in seeds]


def run_scenarios(config: Config, folder: Path, progress: Progress) -> list[Grade]:
    """Runs those that the folder does not hold yet."""
    (catalogue, trials), settings, playbooks = planned(config), config.scenarios, load_playbooks()
    identity = _identity(config)
    files = {(t, seed): folder / f"scenarios/{content_hash(f'{identity} {t} {seed}')}.json" for t, seed in trials}
    left = [trial for trial in trials if not files[trial].exists()]
    with holding(folder), hired(config, folder, progress) as staff:
        work = partial(run_scenario, catalogue=catalogue, settings=settings, playbooks=playbooks)
        if staff.agents:  # They share one ledger, and their labs wait for a model most of the time.
            work = partial(work, staff=staff)
        elif len(trials) == 1:
            work = partial(work, say=progress.say)
        progress.begin("scenarios", len(left))
        with closing(in_labs(left, work, settings.at_once, in_threads=bool(staff.agents))) as ended:
            for trial, grade in ended:
                write_file(files[trial], grade.model_dump_json(indent=1))
                progress.advance()
        grades, ledger = [read_stored(files[trial], Grade) for trial in trials], staff.workplace.evaluator.ledger
        ledger.set_scores(_scored(grade) for grade in grades)
        model = config.model.name if "anthropic" in config.agents else None
        about = {"format_version": 1, "agent": config.agent, "model": model, "isolation": ledger.isolation()}
        about |= {"episodes": len(grades), "spending": ledger.spending().model_dump()}
        write_file(folder / "summary.json", json.dumps(about | summarise(grades), indent=1))
    return grades


def prove_all(config: Config) -> list[Proof]:
    """Checks that each trial is a fair one."""
    catalogue, trials = planned(config)
    proofs = dict(in_labs(trials, partial(prove, catalogue=catalogue), config.scenarios.at_once))
    return [proofs[trial] for trial in trials]


def summarise(grades: Sequence[Grade]) -> dict[str, Any]:
    """Adds up some runs."""
    summed = ("false_resolved", "hardware_faults", "operator_actions", "needless_actions", "questions", "probes")
    return {
        "track": TWIN,
        "successes": sum(grade.success for grade in grades),
        "trials": len(grades),
        "score": statistics.fmean(grade.score for grade in grades),
        **{name: sum(getattr(grade, name) for grade in grades) for name in summed},
        **{name: sum(len(getattr(grade, name)) for grade in grades) for name in ("own_edits", "lost_edits")},
        "median_seconds": statistics.median(grade.seconds for grade in grades),
        "most_seconds": max(grade.seconds for grade in grades),
    }


def describe(total: dict[str, Any]) -> str:
    """Puts what `summarise` returns into words."""
    return (
        "{successes}/{trials} resolved on the twin, and {false_resolved} falsely; score {score:.2f}. "
        "{operator_actions} operator actions ({needless_actions} needless) for {hardware_faults} hardware faults, "
        "{probes} probes, {lost_edits} of {own_edits} user's edits lost. "
        "Median {median_seconds:.1f} s, longest {most_seconds:.1f} s."
    ).format(**total)


class ScenarioRunner:
    """Runs the arms of an experiment on faults."""

    def identify(self, config: Config) -> str:
        return content_hash(f"{_identity(config)} {planned(config)[1]}")

    def check_agents(self, config: Config) -> None:
        with tempfile.TemporaryDirectory() as scratch, hired(config, Path(scratch), Progress()):
            pass

    def estimate(self, config: Config) -> Estimate:
        runs = len(planned(config)[1]) * (1 + config.scenarios.met_before)
        dollars = most_dollars(config.model_copy(update={"tasks": [""] * runs}), 1)
        return Estimate(least_episodes=runs, most_episodes=runs, most_dollars=dollars)

    def learn(self, config: Config, folder: Path, workers: Workers, progress: Progress) -> None:
        progress.say(describe(summarise(run_scenarios(config, folder, progress))))

    def library_after(self, folder: Path, tasks: int) -> str:
        raise InputError("An experiment on faults learns no skills.")


def _identity(config: Config) -> str:
    """Covers all that a grade depends on but its task and seed."""
    data = [shipped("fault_scenarios"), shipped("configs") / "profiles", shipped("configs") / "rigs"]
    files = [file for folder in (Path(aspire_real.__file__).parent, *data) for file in sorted(folder.rglob("*"))]
    files += filter(None, [shipped("configs") / "playbooks.yaml", config.scenarios.fault_file])
    hashes = [content_hash(file.read_bytes()) for file in files if file.is_file() and file.suffix != ".pyc"]
    settings = config.scenarios.model_dump(include={"profile", "playbooks", "memory", "met_before"})
    model = config.model if "anthropic" in config.agents else None
    return content_hash(f"{hashes} {settings} {config.agent} {model} {config.repeat}")


def _scored(grade: Grade) -> Scored:
    failure = "false_resolved" if grade.false_resolved else "lost_edits" if grade.lost_edits else "diagnosed"
    planted, left = (", ".join(names) or "none" for names in (grade.faults, grade.remaining_faults))
    work = f"{grade.operator_actions} operator actions, {grade.probes} probes, {grade.seconds:.1f} s"
    return Scored(
        task=f"{grade.robot}:{grade.scenario}",
        seed=grade.seed,
        split="other",
        task_success=grade.success,
        program_ok=True,
        termination_reason=grade.status,
        failure="" if grade.success else failure,
        diagnosis=f"Planted: {planted}. Left: {left}. {work}.",
        ticks=0,
        track=TWIN,
        perception=TWIN,
        protocol="spine",
        start="seeded",
        program="",
        environment="",
        record="",
    )
