"""Whole episodes on a warm worker, beside their own physics and beside the stock loop, in one run."""

import multiprocessing
import resource
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

SEEDS = range(1001, 1004)
# Stock with cameras takes minutes for an episode, so it runs this many ticks, and each other one counts as their mean.
RENDERED_TICKS = 20
CAMERAS = {
    "has_offscreen_renderer": True,
    "use_camera_obs": True,
    "camera_names": ["agentview", "robot0_eye_in_hand"],
    "camera_widths": 800,
    "camera_heights": 512,
    "camera_depths": True,
}


def ours(task):
    """Times each episode with its reset, sandbox, record and ledger."""
    from cases import trials

    from aspire.episodes.record import read_info, read_recording
    from aspire.evaluation.evaluator import Evaluator

    rows = []
    with tempfile.TemporaryDirectory() as folder, Evaluator(Path(folder)) as evaluator:
        evaluator.run(trials(task, [1004]))
        for trial in trials(task, SEEDS):
            started = time.perf_counter()
            (episode,) = evaluator.run([trial])
            seconds = time.perf_counter() - started
            size = sum(file.stat().st_size for file in episode.path.rglob("*") if file.is_file())
            rows.append(
                (seconds, read_info(episode.path).seconds_by_use["physics"], size, read_recording(episode.path))
            )
    return rows, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def stock(task, seed, recording):
    """Times the stock reset and the same commands on a reused environment. It computes no perception and no IK."""
    import mujoco  # noqa: F401  (First, so that stock keeps the asset cache which we turn off.)

    from aspire_envs import reference

    seconds, ticks = [], len(recording["joint_targets"])
    for options, count in (({}, ticks), (CAMERAS, RENDERED_TICKS)):
        env = reference.new_episode(task, 1004, **options)
        started = time.perf_counter()
        reference.restart(env, seed)
        reset = time.perf_counter()
        reference.repeat(env, {name: commands[:count] for name, commands in recording.items()})
        seconds.append(reset - started + (time.perf_counter() - reset) * ticks / count)
        env.close()
    return seconds


def alone(function, *arguments):
    """Runs a function in a new process, so that neither side warms or burdens the other."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def main():
    """Prints, for each task, the episode whose time is the median over the seeds."""
    from cases import CASES

    print("task | ticks | ours | physics | stock | stock with cameras | record | peak memory")
    for task in sys.argv[1:] or CASES:
        rows, memory_gb = alone(ours, task)
        times = [row[0] for row in rows]
        median = times.index(statistics.median_low(times))
        total, physics, size, recording = rows[median]
        blind, rendering = alone(stock, task, SEEDS[median], recording)
        print(
            task,
            len(recording["joint_targets"]),
            f"{total:.2f} s",
            f"{physics:.2f} s ({total / physics:.2f}x)",
            f"{blind:.1f} s ({blind / total:.1f}x)",
            f"{rendering:.0f} s ({rendering / total:.0f}x)",
            f"{size / 1000:.0f} kB",
            f"{memory_gb:.2f} GB",
            sep=" | ",
            flush=True,
        )


if __name__ == "__main__":
    main()
