"""Times the commands and the Python API from a cold start, and again with their episodes cached."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

ASPIRE = Path(sys.executable).with_name("aspire")
PROGRAM = Path(__file__).parents[1] / "tests/programs/bowl_on_plate.py"
TASK = "libero_spatial_task:2"
EVAL = [ASPIRE, "eval", PROGRAM, "--task", TASK, "--seeds"]
REPLAY = ["sh", "-c", '"$0" replay results/run/episodes/*/*/* "$@"', ASPIRE]
SCRIPT = f"""
from pathlib import Path
from aspire.config import load_config
from aspire.evaluation.evaluator import Evaluator, trials_for
from aspire.library.library import open_library
program = open_library("starter").link(Path({str(PROGRAM)!r}).read_text())
with Evaluator(Path("python"), workers=2) as evaluator:
    evaluator.run(trials_for(program, {TASK!r}, range(1001, 1051), load_config().conditions))
"""
COMMANDS = {
    "--help": [ASPIRE, "--help"],
    "tasks": [ASPIRE, "tasks"],
    "doctor": [ASPIRE, "doctor"],
    "run": [ASPIRE, "run", PROGRAM, "--task", TASK],
    "replay, the check alone": [*REPLAY, "--no-video", "--no-pictures"],
    "replay, with all media": REPLAY,
    "eval, 50 seeds, one worker": [*EVAL, "1001-1050", "--workers", "1", "--out", "one"],
    "eval, 50 seeds, two workers": [*EVAL, "1001-1050", "--workers", "2", "--out", "two"],
    "Python, 50 seeds, two workers": [sys.executable, "-c", SCRIPT],
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, command in COMMANDS.items():
            seconds = []
            for _ in range(1 if name.startswith("replay") else 2):
                started = time.perf_counter()
                subprocess.run(command, cwd=folder, check=True, capture_output=True)
                seconds.append(time.perf_counter() - started)
            print(name, *(f"{taken:.1f} s" for taken in seconds), sep=" | ", flush=True)
