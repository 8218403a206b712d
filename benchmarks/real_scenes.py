"""One pick-and-place program on a Robosuite Panda and on both twins, and a two-arm program on the twins.

Every object is taught with three clicks in scene 1000, and the trials are scenes 1001 to 1010.
Usage: python benchmarks/real_scenes.py [panda] [dobot_xtrainer] [piper]
"""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
from scipy.ndimage import distance_transform_edt

from aspire.api.sight import frame_of
from aspire.cli.real.sessions import Request, open_session
from aspire.config import load_config
from aspire.evaluation.evaluator import Evaluator, score
from aspire.evaluation.programs import plan_trials
from aspire.evaluation.tasks import benchmark_of
from aspire.providers.exemplar.clicked import teach_by_clicks
from aspire.providers.sim_masks import SimMasks
from aspire_real.trials import RigEvaluator

PROGRAMS = Path(__file__).parents[1] / "tests/programs"
SEEDS = range(1001, 1011)


def report(label, episodes, more=""):
    """Prints a score, and each failure."""
    print(f"{label}: {score(episodes)}{more}", flush=True)
    for outcome in (episode.outcome for episode in episodes):
        if outcome.diagnosis:
            print(f"  scene {outcome.seed}: {outcome.diagnosis.failure}. {outcome.diagnosis.summary}")


def on_panda(folder, task="robosuite:cube_stack"):
    """Teaches the two cubes, and runs the program in simulation."""
    with closing(benchmark_of(task).open(task)) as simulator:
        simulator.reset(1000, "seeded", 0)
        for name in ("red cube", "green cube"):  # The simulator's mask only stands in for the eye that aims the clicks.
            inside = distance_transform_edt(SimMasks(simulator).segment_text("agentview", name)[0].mask)
            row, column = map(int, np.unravel_index(inside.argmax(), inside.shape))
            clicks = [(column, row), (column + 5, row), (column, row + 5)]
            teach_by_clicks(
                folder / "exemplars", name, frame_of(simulator.now(), "agentview"), simulator.chains, clicks
            )
    config = load_config(perception="exemplar", exemplars=[str(folder / "exemplars")])
    with Evaluator(folder) as evaluator:
        trials = plan_trials(PROGRAMS / "stack_cubes.py", [task], f"{SEEDS[0]}-{SEEDS[-1]}", config)
        report("panda, stack_cubes.py", evaluator.run(trials))


def on_twin(folder, robot, scene, file):
    """Runs a program as `aspire real run --twin` does."""
    request = Request(robot, None, True, scene, None, True, None, {})
    with (
        open_session(request, request.task_text(), PROGRAMS / file, own_exemplars=False) as (session, config, linked),
        RigEvaluator(session, folder) as evaluator,
    ):
        episodes = evaluator.run([session.trial(linked[0], seed, config.conditions) for seed in SEEDS])
        report(f"{robot}, {file}", episodes, f", {session.seconds / session.trials:.1f} s a trial")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for robot in sys.argv[1:] or ("panda", "dobot_xtrainer", "piper"):
            if robot == "panda":
                on_panda(Path(scratch))
            else:
                on_twin(Path(scratch), robot, "stack", "stack_cubes.py")
                on_twin(Path(scratch), robot, "two_cubes", "lift_two_cubes.py")
