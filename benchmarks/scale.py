"""Times what bounds a large sweep: `workers`, `driver` and `folder`. With no argument, all three."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from unittest import mock

from aspire.config import load_config
from aspire.episodes.record import Record, read_outcome
from aspire.evaluation.evaluator import Evaluator, trials_for
from aspire.evaluation.progress import Progress
from aspire.evaluation.worker import Worker
from aspire.evaluation.workers import Workers
from aspire.experiments.design import read_experiment
from aspire.experiments.sweep import Sweep
from aspire.library.library import open_library
from aspire_evosearch.learner import CampaignLearner

ASPIRE = Path(sys.executable).with_name("aspire")
PROGRAM = Path(__file__).parents[1] / "tests/programs/bowl_on_plate.py"
TASK = "libero_spatial_task:2"


@cache
def real_record():
    """One real episode's record, which the driver has left for the workers."""
    return pickle.loads(Path(os.environ["SCALE_RECORD"]).read_bytes())


def without_cost(worker, trial):
    """Stands in for `Worker.run`."""
    record = real_record()
    return Record(record.outcome.model_copy(update={"task": trial.task, "seed": trial.seed}), record.files)


def outcome_only(worker, trial):
    """A resume reads nothing else of a record, and 100,000 whole ones would take 15 GB."""
    outcome = without_cost(worker, trial).outcome
    return Record(outcome, {"outcome.json": outcome.model_dump_json().encode()})


def trials(seeds):
    """Returns the same program on some seeds."""
    return trials_for(open_library("starter").link(PROGRAM.read_text()), TASK, seeds, load_config().conditions)


def rate(folder, count, episodes):
    """Returns the episodes a second of workers that have their task loaded, and the driver's CPU time for each."""
    with Evaluator(folder, count) as evaluator:
        evaluator.run(trials(range(1001, 1013)))
        wanted, started, cpu = trials(range(2001, 2001 + episodes)), time.perf_counter(), time.process_time()
        evaluator.run(wanted)
        return episodes / (time.perf_counter() - started), (time.process_time() - cpu) / episodes


def workers(scratch):
    """Two workers on Ray against one in the driver's process, each on its own core."""
    os.environ["LP_NUM_THREADS"] = "0"
    (one, _), (two, _) = (rate(scratch / str(count), count, 20 * count) for count in (1, 2))
    print(f"Episodes a second: one worker {one:.2f}, two {two:.2f}: {two / one:.2f}x")


def driver(scratch):
    """Each episode is its own call to a Ray actor, and its real record is stored and indexed."""
    import scale  # Under this name, Ray's workers can import the stand-in.

    with mock.patch.object(Worker, "run", scale.without_cost):
        for name, count in (("two Ray workers", 2), ("no Ray", 1)):
            per_second, cpu = rate(scratch / name, count, 5000)
            print(
                f"Episodes of no cost, {name}: {per_second:.0f} a second, {1000 * cpu:.2f} ms of the driver's CPU each"
            )


def timed(*words, cwd):
    """Prints a command's time and its peak memory."""
    started = time.perf_counter()
    process = subprocess.Popen([ASPIRE, *words], cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status
    print(
        f"aspire {' '.join(words)}: {time.perf_counter() - started:.2f} s, {usage.ru_maxrss / 1024:.0f} MB", flush=True
    )


def fill(scratch):
    """Stores 100,000 episodes: 80 tasks on 1,250 seeds."""
    with mock.patch.object(Worker, "run", outcome_only), Workers(1) as shared:
        sweep = Sweep(read_experiment(str(scratch / "big.yaml"), {}), CampaignLearner())
        sweep.run(scratch / "big", shared, Progress(), lambda *_: None)


def folder(scratch):
    """Resumes, compares, exports and reports a sweep of 100,000 episodes."""
    settings = {"tasks": "libero_pro", "programs": str(PROGRAM), "seeds": "1001-2250"}
    (scratch / "big.yaml").write_text(json.dumps({"settings": settings}))
    subprocess.run(
        [sys.executable, __file__, "fill", scratch], check=True
    )  # A child inherits its parent's peak memory.
    (scratch / "copy").mkdir()
    shutil.copy(next(scratch.glob("big/arms/*/0/ledger.sqlite")), scratch / "copy")
    for command in ("--help", "sweep big.yaml --out big", "compare big copy", "export big", "report big"):
        timed(*command.split(), cwd=scratch)


if __name__ == "__main__":
    if sys.argv[1:2] == ["fill"]:
        sys.exit(fill(Path(sys.argv[2])))
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["SCALE_RECORD"] = f"{temporary}/record"
        subprocess.run(
            [ASPIRE, "run", PROGRAM, "--task", TASK, "--out", f"{temporary}/one"], capture_output=True, check=True
        )
        (stored,) = Path(temporary).glob("one/episodes/*/*/*")
        files = {str(file.relative_to(stored)): file.read_bytes() for file in stored.rglob("*") if file.is_file()}
        Path(os.environ["SCALE_RECORD"]).write_bytes(pickle.dumps(Record(read_outcome(stored), files)))
        print(f"A record is {len(files)} files, {sum(map(len, files.values())) / 1000:.0f} kB.")
        for part in sys.argv[1:] or ["folder", "driver", "workers"]:
            {"workers": workers, "driver": driver, "folder": folder}[part](Path(temporary))
