"""Measures `sam2` against the simulator's masks. Usage: python benchmarks/vision.py [WEIGHTS]."""

import sys
import time
from collections import defaultdict
from contextlib import closing

import numpy as np
from perception_scores import overlap
from scipy.ndimage import distance_transform_edt

from aspire.api.boxes import box_around
from aspire.api.sight import frame_of
from aspire.config import load_config
from aspire.evaluation.tasks import benchmark_of
from aspire.providers.sam.segmenters import Sam2Segmenter

TASKS = ("libero_goal_swap:8", "libero_object_swap:9", "libero_10_swap:0", "robosuite:cube_stack")
SEEDS, CAMERA, LEAST_PIXELS = (1001, 1002), "agentview", 100


def main(weights="facebook/sam2.1-hiera-tiny"):
    """Prints the overlaps and the times."""
    data = load_config(perception="sam2", weights={"sam2": weights}).conditions.perception_data
    overlaps, seconds = defaultdict(list), defaultdict(list)

    def timed(name, function, *arguments):
        started = time.perf_counter()
        result = function(*arguments)
        seconds[name].append(time.perf_counter() - started)
        return result

    sam2 = timed("loading", Sam2Segmenter, {}, data)
    for task in TASKS:
        with closing(benchmark_of(task).open(task)) as simulator:
            for seed in SEEDS:
                simulator.reset(seed, "seeded", 1000)
                frame = frame_of(simulator.now(), CAMERA)
                timed("first query on a frame", sam2.segment_points, frame, [(0, 0)])
                masks = [mask for _, mask in simulator.visible_items(CAMERA, simulator.appearances())]
                for mask in (mask for mask in masks if mask.sum() >= LEAST_PIXELS):
                    row, column = np.unravel_index(
                        distance_transform_edt(np.pad(mask, 1)).argmax(), np.add(mask.shape, 2)
                    )
                    for name, ask, prompt in (
                        ("box", sam2.segment_box, box_around(mask)),
                        ("point", sam2.segment_points, [(int(column) - 1, int(row) - 1)]),
                    ):
                        found = timed("later query", ask, frame, prompt)
                        each = [overlap(one.mask, mask) for one in found] or [0]
                        overlaps[f"{name}, first mask"].append(each[0])
                        overlaps[f"{name}, best mask"].append(max(each))
    print(data.content)
    for name, each in overlaps.items():
        print(f"{name}: median IoU {np.median(each):.2f}, mean {np.mean(each):.2f}, of {len(each)}")
    for name, each in seconds.items():
        print(f"{name}: median {np.median(each):.2f} s, least {min(each):.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
