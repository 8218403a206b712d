"""How often the top grasp candidate lifts an object, over many kinds of object."""

import statistics
import sys

import numpy as np

from aspire.api import Rig
from aspire.api.grasping import generate_grasps
from aspire.api.grippers import close_gripper, open_gripper
from aspire.api.lines import move_linear
from aspire.api.motion import move_to_pose
from aspire.api.perception import segment_text
from aspire.config import load_config
from aspire.contracts.errors import ToolError
from aspire.contracts.geometry import Pose
from aspire.contracts.motion import MotionStrategy
from aspire.evaluation.tasks import benchmark_of, resolve_seeds
from aspire.stopwatch import accounting

KINDS = {
    "libero_object_swap:0": ["alphabet soup", "salad dressing", "cream cheese", "milk", "tomato sauce", "butter"],
    "libero_object_swap:3": ["bbq sauce", "chocolate pudding", "ketchup"],
    "libero_object_swap:9": ["orange juice"],
    "libero_goal_swap:8": ["bowl", "plate", "wine bottle"],
    "libero_spatial_swap:2": ["ramekin", "cookie box"],
    "libero_10_swap:4": ["white mug", "red mug", "yellow and white mug"],
    "libero_10_swap:2": ["moka pot"],
    "libero_10_swap:5": ["book"],
    "robosuite:cube_lifting": ["cube"],
    "robosuite:nut_assembly": ["square nut"],
    "robosuite:two_arm_handover": ["hammer"],
}
LIFT_M, LIFTED_M = 0.15, 0.05
AROUND = MotionStrategy(trajectory_planner="collision_free")


def lift(rig, phrase):
    """Executes the top candidate once. Returns whether the object hangs free in the gripper, and the planning time."""
    found = segment_text(rig, "agentview", phrase).segmentations[0]
    scene = rig.adapter.scene
    geoms = rig.adapter.cameras.surfaces("agentview", rig.adapter.now().instant).geoms[found.mask]
    body = scene.model.body_rootid[scene.model.geom_bodyid[geoms[0]]]
    height = scene.data.xipos[body, 2]
    with accounting() as seconds:
        grasp = generate_grasps(rig, "agentview", found).grasps[0]
    arm, pose = grasp.metadata["arm"], grasp.pose
    before = pose.position - grasp.approach_distance_m * grasp.transform[:3, 2]
    move_to_pose(rig, Pose(before, pose.quaternion_wxyz, pose.frame), arm=arm, strategy=AROUND)
    move_linear(rig, pose, arm=arm, stop_on_contact=True)
    close_gripper(rig, arm=arm)
    move_linear(rig, Pose(pose.position + np.array([0, 0, LIFT_M]), pose.quaternion_wxyz, pose.frame), arm=arm)
    for _ in range(2):  # It must still be there a moment later.
        close_gripper(rig, arm=arm)
    pairs = scene.model.body_rootid[scene.model.geom_bodyid[scene.data.contact.geom]]
    touched = {scene.model.body(other).name for other in pairs[(pairs == body).any(axis=1)].ravel() if other != body}
    hangs = bool(touched) and all(name.startswith("robot") for name in touched)
    return hangs and scene.data.xipos[body, 2] - height > LIFTED_M, seconds["providers"]


def main(seeds="2001-2010", *only):
    """Prints the lifts of each kind. A trial without a candidate or a path counts as a failure."""
    conditions, results, times = load_config().conditions, [], []
    for task, phrases in KINDS.items():
        if not (phrases := [phrase for phrase in phrases if not only or phrase in only]):
            continue
        simulator = benchmark_of(task).open(task)
        for phrase in phrases:
            failed = []
            for seed in resolve_seeds(seeds, benchmark_of(task)):
                simulator.reset(seed, "seeded", 1000)
                rig = Rig(simulator, conditions)
                open_gripper(rig)  # Robosuite's objects start a little above the table.
                try:
                    lifted, seconds = lift(rig, phrase)
                    times.append(seconds)
                except ToolError as error:
                    lifted, seed = False, f"{seed} ({error.code.value})"
                results.append(lifted)
                failed += [] if lifted else [seed]
            print(f"{phrase} in {task}: failed on {failed or 'no seed'}", flush=True)
        simulator.close()
    print(f"Lifted {sum(results)} of {len(results)}; generate_grasps takes {statistics.median(times) * 1000:.0f} ms.")


if __name__ == "__main__":
    main(*sys.argv[1:])
