"""The time and memory of `aspire report` on 100,000 made-up scores, which have no records to render.

Give a folder to keep the scores and their pages.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from aspire.episodes.record import Failure
from aspire.evaluation.ledger import Cost, Ledger, Scored
from aspire.reports.runs import MANIFEST, ListedArm, Manifest

DIAGNOSIS = "move_linear at line 12 in carry_over, tick 214: the gripper closed fully, so what it held was lost"


def fill(folder, tasks, seeds, skill=0.7):
    """Writes a run whose tasks differ in how hard they are."""
    chance, names = random.Random(folder.name), [f"libero_90:{number}" for number in range(tasks)]
    rows = []
    for task in names:
        rate, failures = skill + chance.uniform(-0.3, 0.3), chance.sample(list(Failure), 3)
        for seed in range(1001, 1001 + seeds):
            solved = chance.random() < rate
            why = ("", "") if solved else (chance.choice(failures).value, DIAGNOSIS)
            how = 300, "sim-masks", "sim-masks", "v1", "seeded", "program", "environment", f"episodes/{task}/seed{seed}"
            rows.append(Scored(task, seed, "other", solved, True, "completed", *why, *how))
    costs = [Cost(task, chance.randrange(400), chance.randrange(10**6), chance.uniform(0, 9)) for task in names]
    folder.mkdir(parents=True, exist_ok=True)
    with Ledger(folder / "ledger.sqlite") as ledger:
        ledger.set_scores(rows, costs)


def fill_experiment(folder, arms, tasks, seeds):
    """Writes an experiment with one run in each arm."""
    listed = [
        ListedArm(name=f"arm {n}", varied={"repeat": n}, folders=[f"arms/{n}"], compared=True) for n in range(arms)
    ]
    for number in range(arms):
        fill(folder / f"arms/{number}", tasks, seeds, 0.4 + 0.4 * number / arms)
    manifest = Manifest(name="made-up", differences=[], baseline="arm 0", arms=listed)
    (folder / MANIFEST).write_text(manifest.model_dump_json())


def measure(label, folder):
    """Runs the whole command, from the interpreter's start."""
    began = time.perf_counter()
    command = [Path(sys.executable).with_name("aspire"), "report", folder]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    wall, sizes = time.perf_counter() - began, [page.stat().st_size for page in folder.glob("report/*.html")]
    assert status == 0
    print(
        f"{label}: {wall:.1f} s wall, {usage.ru_utime + usage.ru_stime:.1f} s CPU, {usage.ru_maxrss / 1024:.0f} MiB; "
        f"{len(sizes)} pages, {sum(sizes) / 1e6:.0f} MB, the largest {max(sizes) / 1e6:.1f} MB"
    )


def main(root):
    """Measures three shapes of folder."""
    fill(root / "run", 80, 1250)
    measure("80 tasks x 1,250 seeds", root / "run")
    fill_experiment(root / "experiment", 25, 80, 50)
    measure("25 runs of 80 tasks x 50 seeds", root / "experiment")
    fill(root / "task", 1, 100_000)
    measure("1 task x 100,000 seeds", root / "task")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
