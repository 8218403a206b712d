"""Times each command, the Python API and Gymnasium from a cold start, and again, on usual and tenfold inputs.

Give `simulation`, `skills` or `robots` for that part alone. benchmarks/toolbox.py has `aspire job` and MCP.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from toolbox import thousand_skills

from aspire.library.exchange import write_library
from aspire_real.scenarios.lab import open_lab

ROOT = Path(__file__).parents[1]
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    "TASK": "libero_object_task:5",
    "PROGRAM": str(ROOT / "results/reference/programs/libero_object_task/5.py"),
    "STACK": str(ROOT / "tests/programs/stack_cubes.py"),
}
FILES = {
    "evaluate.py": """
import os, sys
from pathlib import Path
from aspire.config import load_config
from aspire.evaluation.evaluator import Evaluator, trials_for
from aspire.library.library import open_library
count, program = int(sys.argv[1]), open_library("shipped").link(Path(os.environ["PROGRAM"]).read_text())
with Evaluator(Path(f"python{count}"), workers=1 if count <= 10 else 2) as evaluator:
    evaluator.run(trials_for(program, os.environ["TASK"], range(3001, 3001 + count), load_config().conditions))
""",
    "stepping.py": """
import sys
import gymnasium, aspire_envs
with gymnasium.make("aspire/libero_object_task-5-v0") as env:
    for seed in range(3001, 3001 + int(sys.argv[1])):
        env.reset(seed=seed)
        for _ in range(400):
            env.step(env.action_space.sample())
""",
    "quick.yaml": "checks: []\n",
    "arms.yaml": "settings: {tasks: libero_object_task:5, checks: []}\ngrid: {skills: [starter, shipped]}\n",
}
EVAL = "aspire eval $PROGRAM --task $TASK --skills shipped"
TWIN = "--robot piper --twin --allow-motion"
# What would only do the same again is marked with a leading 1.
SIMULATION = f"""
aspire --help
aspire tasks
aspire api
aspire doctor
aspire run $PROGRAM --task $TASK --skills shipped --seed 3001
1 aspire replay results/run/episodes/*/*/* --no-video --no-pictures
1 aspire replay results/run/episodes/*/*/*
{EVAL} --seeds 3001-3010 --out eval10
{EVAL} --seeds 3001-3100 --out eval100
python evaluate.py 10
python evaluate.py 100
1 python stepping.py 1
1 python stepping.py 10
aspire learn $TASK --config quick.yaml
aspire learn libero_object_task --config quick.yaml
aspire ablate arms.yaml
aspire ablate leave-one-out --dry-run
aspire compare eval10 eval100
aspire export eval100
aspire export eval100 --wandb offline
aspire report eval100
1 aspire teach --task robosuite:cube_stack
1 aspire teach block --task robosuite:cube_stack --point 375,302 --point 362,325 --point 390,325
"""
SKILLS = "".join(
    f"""
aspire skills list --skills {library}
aspire skills search grasp a bowl --skills {library}
1 aspire skills check --skills {library} || test $? = 1
1 aspire skills export exported-{library} --skills {library} --unverified
1 aspire skills snapshot copy-{library} --skills {library}
"""
    for library in ("shipped", "thousand")
)
SKILLS += "aspire skills reverify locate-on-top --skills copy-shipped"
ROBOTS = f"""
1 aspire real init lab.yaml --robot piper
1 aspire real faults --robot piper
1 aspire real teleop {TWIN} --seconds 1
1 aspire real calibrate {TWIN}
1 aspire real run $STACK {TWIN}
1 aspire real validate $STACK --against $STACK {TWIN} --trials 1
aspire real scenario P-HY1
1 aspire real scenario paper --out twelve
"""


def time_each(lines, folder):
    """Runs a shell command from each line."""
    for line in filter(None, lines.splitlines()):
        command, seconds = line.removeprefix("1 "), []
        for _ in range(2 if command == line else 1):
            started = time.perf_counter()
            ended = subprocess.run(command, shell=True, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
            seconds.append(time.perf_counter() - started)
            assert not ended.returncode, f"{command}: {ended.stderr}"
        print(command, *(f"{taken:.1f} s" for taken in seconds), sep=" | ", flush=True)


if __name__ == "__main__":
    parts = sys.argv[1:] or ["simulation", "skills", "robots"]
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in FILES.items():
            Path(scratch, name).write_text(content)
        if "simulation" in parts:
            time_each(SIMULATION, scratch)
        if "skills" in parts:
            write_library(Path(scratch, "thousand"), thousand_skills(), evidence=True)
            time_each(SKILLS, scratch)
        if "robots" in parts:
            time_each(ROBOTS, scratch)
            with open_lab("piper") as lab:
                time_each(f"1 aspire real profile lab --robot piper --workspace {lab.workspace.root} --probe", scratch)
                time_each(f"1 aspire real check {lab.profile.folder}", scratch)
