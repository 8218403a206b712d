"""A whole pick-and-place on a warm worker, beside its own physics and beside the stock loop, in one run."""

import multiprocessing
import resource
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

SEEDS = range(1001, 1006)
CAMERAS = {
    "has_offscreen_renderer": True,
    "use_camera_obs": True,
    "camera_widths": 800,
    "camera_heights": 512,
    "camera_depths": True,
}


def ours(task):
    """Times each episode with its reset, sandbox, record and ledger, and the compiled loop's share of it."""
    from cases import trials

    from aspire.episodes.record import read_recording
    from aspire.evaluation.evaluator import Evaluator
    from aspire_envs import control_loop

    compiled, in_loop = control_loop.run, []

    def timed(*arguments):
        started = time.perf_counter()
        ending = compiled(*arguments)
        in_loop.append(time.perf_counter() - started)
        return ending

    control_loop.run = timed
    rows = []
    with tempfile.TemporaryDirectory() as folder, Evaluator(Path(folder)) as evaluator:
        evaluator.run(trials(task, [1000]))
        for trial in trials(task, SEEDS):
            in_loop.clear()
            started = time.perf_counter()
            (episode,) = evaluator.run([trial])
            rows.append((time.perf_counter() - started, sum(in_loop), read_recording(episode.path)))
    return rows, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def stock(task, recordings, options):
    """Times the stock reset and the same commands on a reused environment. It computes no perception and no IK."""
    import mujoco  # noqa: F401  (First, so that stock keeps the asset cache which we turn off.)

    from aspire_envs.libero.stock import make_env, start_episode, step_toward

    env = make_env(task, **options)
    start_episode(env, 1000)
    seconds = []
    for seed, recording in zip(SEEDS, recordings, strict=False):
        started = time.perf_counter()
        start_episode(env, seed)
        for command in zip(recording["joint_targets"], recording["gripper_commands"], strict=True):
            step_toward(env, *command)
        seconds.append(time.perf_counter() - started)
    env.close()
    return seconds


def alone(function, *arguments):
    """Runs a function in a new process, so that neither side warms or burdens the other."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def main():
    """Prints medians over the seeds. With cameras, stock runs the first seed only."""
    from cases import CASES

    print("task | ticks | ours | physics | stock | stock with cameras | peak memory")
    for task in sys.argv[1:] or CASES:
        rows, memory_gb = alone(ours, task)
        totals, physics, recordings = zip(*rows, strict=True)
        blind = alone(stock, task, recordings, {})
        (rendering,) = alone(stock, task, recordings[:1], CAMERAS)
        total, own, plain = map(statistics.median, (totals, physics, blind))
        print(
            task,
            statistics.median(len(recording["joint_targets"]) for recording in recordings),
            f"{total:.2f} s",
            f"{own:.2f} s (ours {total / own:.2f}x)",
            f"{plain:.2f} s ({plain / total:.1f}x ours)",
            f"{rendering:.0f} s ({rendering / totals[0]:.0f}x ours)",
            f"{memory_gb:.2f} GB",
            sep=" | ",
            flush=True,
        )


if __name__ == "__main__":
    main()
