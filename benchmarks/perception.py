"""Scores `exemplar` against the simulator's masks, on seeds that it was not taught on, and times it on one core."""

import argparse
import tempfile
import time
import zlib
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
from perception_scores import COLUMNS, Scores, absent_from, phrases_of, three_clicks

from aspire.api.sight import frame_of
from aspire.config import load_config
from aspire.contracts.protocols import Variation
from aspire.evaluation.tasks import benchmark_of, resolve_tasks
from aspire.providers.exemplar.clicked import teach_by_clicks
from aspire.providers.exemplar.noise import with_sensor_noise
from aspire.providers.exemplar.segmenter import ExemplarSegmenter
from aspire.providers.phrases import match

SEEDS, VARIED_SEEDS = range(2001, 2005), range(2001, 2002)
AS_IS = "As the task starts"
VARIATIONS = {"Other lighting": "relit", "Moved camera": "camera_moved", "Rearranged": "rearranged"}
# Each object is clicked on once, on the first development seed of its task.
CLICKED = {
    "libero_object_swap:0": ["alphabet soup", "tomato sauce", "salad dressing", "milk", "cream cheese", "basket"],
    "libero_object_swap:9": ["orange juice", "bbq sauce", "ketchup", "butter", "chocolate pudding"],
    "libero_goal_swap:8": ["bowl", "plate", "wine bottle"],
    "libero_spatial_swap:2": ["ramekin"],
    "libero_10_swap:4": ["red mug", "yellow and white mug"],
    "libero_10_swap:8": ["moka pot"],
    "robosuite:cube_stack": ["red cube", "green cube"],
    "robosuite:two_arm_handover": ["hammer"],
}
CLICKED_NAMES = [name for names in CLICKED.values() for name in names]


def teach(folder):
    """Teaches each of `CLICKED` with three clicks inside its true mask."""
    for task, names in CLICKED.items():
        with closing(benchmark_of(task).open(task)) as simulator:
            simulator.reset(benchmark_of(task).seeds["dev"][0], "seeded", 0)
            frame = frame_of(simulator.now(), "agentview")
            items = simulator.visible_items("agentview", simulator.appearances())
            for name in names:
                mask = max((mask for appearance, mask in items if match(name, appearance) == 1), key=np.count_nonzero)
                teach_by_clicks(folder, name, frame, simulator.chains, three_clicks(mask))


def views(simulator, task):
    """Yields a row's name, what the provider sees and the frame without noise, while the simulator shows it."""
    random = np.random.default_rng(zlib.crc32(f"benchmark {task}".encode()))
    for seed in SEEDS:
        simulator.reset(seed, "seeded", 0)
        frame = frame_of(simulator.now(), "agentview")
        yield AS_IS, frame, frame
        if seed in VARIED_SEEDS:
            yield "Depth noise and holes", with_sensor_noise(frame, random), frame
            for name, change in VARIATIONS.items():
                simulator.reset(seed, "seeded", 0)
                simulator.vary(Variation(int(random.integers(2**32)), **{change: True}))
                frame = frame_of(simulator.now(), "agentview")
                yield name, frame, frame
            frame = frame_of(simulator.now(), "robot0_eye_in_hand")
            yield "Rearranged, wrist camera", frame, frame


def table(title, rows):
    """Prints a Markdown table."""
    for cells in [[title, *COLUMNS], ["---"] * (1 + len(COLUMNS)), *([name, *row] for name, row in rows)]:
        print("|", " | ".join(map(str, cells)), "|")
    print()


def main(names, folder):
    """Prints the scores of the shipped exemplars, by view and by phrase, and of those from three clicks."""
    teach(folder)
    data = [
        load_config(perception="exemplar", exemplars=[one]).conditions.perception_data
        for one in ("shipped", str(folder))
    ]
    shipped, clicked, seconds = defaultdict(Scores), defaultdict(Scores), defaultdict(list)
    for task in resolve_tasks(names):
        with closing(benchmark_of(task).open(task)) as simulator:
            network, examples = (ExemplarSegmenter(simulator.chains, its) for its in data)
            phrases, absent = phrases_of(benchmark_of(task).instruction(task)), absent_from(simulator.appearances())
            for index, (row, seen, frame) in enumerate(views(simulator, task)):
                for provider, segmenter in (("shipped", network), ("clicked", examples)):
                    started = time.process_time()
                    segmenter.segment_text(seen, "bowl")
                    # A task's first frame also pays for fitting spheres to its robot.
                    seconds[provider, index > 0].append(time.process_time() - started)
                items = simulator.visible_items(frame.camera, simulator.appearances())
                shipped[row].add(network, seen, frame, items, phrases, absent)
                taught = [[name for name in some if name in CLICKED_NAMES] for some in (phrases, absent)]
                clicked[row].add(examples, seen, frame, items, *taught)
        print(task, flush=True)
    table("Shipped", [(row, scores.row()) for row, scores in shipped.items()])
    table("Three clicks", [(row, scores.row()) for row, scores in clicked.items() if scores.instances])
    table("Shipped, as the task starts", [(phrase, shipped[AS_IS].row(phrase)) for phrase in +shipped[AS_IS].asked])
    print("Reported though absent:", dict(shipped[AS_IS].imagined), dict(clicked[AS_IS].imagined))
    for (provider, warm), spent in seconds.items():
        figures = ", ".join(f"{1000 * each:.0f}" for each in np.quantile(spent, [0.5, 0.99, 1]))
        print(f"{provider}, {'later' if warm else 'first'} frames, ms (median, 99th percentile, most): {figures}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=["libero_pro", "robosuite"])
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().tasks, Path(scratch))
