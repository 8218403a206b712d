"""Teaches `exemplar` in a simulator, on development seeds only."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from aspire.api.sight import frame_of
from aspire.contracts.errors import InputError
from aspire.contracts.protocols import Simulator, Variation
from aspire.contracts.providers import Frame
from aspire.evaluation.pools import Pool
from aspire.evaluation.progress import Progress
from aspire.evaluation.scores import split_of
from aspire.evaluation.tasks import FIRST_EXTRA_SEED, benchmark_of, resolve_seeds, spell_seeds
from aspire.evaluation.worker import Worker
from aspire.providers.exemplar.lessons import Lesson, learn
from aspire.providers.exemplar.stored import Learned, write_network

# The lessons of one scene take about a megabyte, and all are held at once.
MAX_SCENES = 10_000


def teachable_seeds(task: str, text: str) -> list[int]:
    """Reads a list of seeds, and refuses all but development seeds."""
    seeds = resolve_seeds(text, benchmark_of(task))
    if kept_back := [seed for seed in seeds if split_of(task, seed) != "dev" and seed < FIRST_EXTRA_SEED]:
        raise InputError(
            f"On {task}, nothing may be taught on the seeds {spell_seeds(kept_back)}. "
            f"Valid choices: dev ({spell_seeds(benchmark_of(task).seeds['dev'])}), and from {FIRST_EXTRA_SEED} up."
        )
    return seeds


def teach_from_masks(
    folder: Path, seeds: Mapping[str, Sequence[int]], scenes: int, epochs: int, pool: Pool, progress: Progress
) -> Learned:
    """Trains a network on so many varied scenes of each task, and adds it to a folder."""
    progress.begin("looking", len(seeds))
    futures = [pool.submit(task, [partial(_lesson, task, its, scenes)])[0] for task, its in seeds.items()]
    lessons = []
    for future in futures:
        lessons.append(future.result())
        progress.advance()
    progress.begin("training", epochs)
    learned = learn(lessons, epochs, progress.advance)
    write_network(folder, learned, {task: spell_seeds(its[:scenes]) for task, its in seeds.items()})
    return learned


def views(simulator: Simulator, task: str, seeds: Sequence[int], scenes: int) -> Iterator[Frame]:
    """Yields frames of varied scenes, each while the simulator still shows it. Every fourth scene is left in order."""
    for index in range(scenes):
        random = np.random.default_rng([zlib.crc32(task.encode()), index])
        simulator.reset(seeds[index % len(seeds)], "seeded", 0)
        rearranged, (camera_moved, relit) = index % 4 > 0, (random.random(2) < 0.5).tolist()
        simulator.vary(Variation(int(random.integers(2**32)), rearranged, camera_moved, relit))
        # At home, a wrist camera shows much the same in every scene.
        for camera in simulator.robot.cameras[: 2 if rearranged or index % 16 == 0 else 1]:
            yield frame_of(simulator.now(), camera)


def _lesson(task: str, seeds: Sequence[int], scenes: int, worker: Worker) -> Lesson:
    simulator, lesson, random = worker.simulator(task), Lesson(), np.random.default_rng(zlib.crc32(task.encode()))
    for frame in views(simulator, task, seeds, scenes):
        lesson.add(frame, simulator.visible_items(frame.camera, simulator.appearances()), simulator.chains, random)
    return lesson
