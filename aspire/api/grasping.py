"""Grasps."""

from dataclasses import replace
from itertools import islice
from typing import Annotated

import numpy as np
from pydantic import Field

from aspire.api.arguments import check_gripper
from aspire.api.ik import estimate_ticks
from aspire.api.perception import mask_to_point_cloud
from aspire.api.registry import tool
from aspire.api.rig import Rig, require
from aspire.api.sensing import get_observation
from aspire.contracts.errors import ErrorCode, ToolError
from aspire.contracts.geometry import GraspCandidate
from aspire.contracts.observation import Segmentation
from aspire.contracts.results import GraspSet
from aspire.contracts.values import Mask
from aspire.scene.transforms import pose_of, rotation_between
from aspire.stopwatch import charged_to

_DOWNWARD = 0.8
# A grasp that takes this many ticks to reach loses half its score.
_HALVING_TICKS = 1200
# Looser IK solutions, which other tools accept, would miss a thin rim.
_REACHED_M, _REACHED_RAD = 0.002, 0.03
_SPARE_CANDIDATES, _UNREACHABLE_CANDIDATES = 3, 25
# The twin, half a turn away, cannot be nearer than this.
_SHORT_TRAVEL_RAD = 1.2
_HALF_TURN = np.diag([-1.0, -1, 1, 1])


def _within_reach(rig: Rig, arm: str, grasp: GraspCandidate) -> GraspCandidate | None:
    """Returns the grasp or its twin, which has the fingers swapped, whichever the arm reaches in fewer ticks."""
    twins, reachable = [grasp.pose, pose_of(grasp.transform @ _HALF_TURN, grasp.frame)], []
    for pose in sorted(twins, key=lambda pose: float(np.linalg.norm(rotation_between(rig.tool_pose(arm), pose)))):
        joints, metres, radians = rig.ik_solver(None, arm).solve(pose, rig.joints(arm))
        if metres < _REACHED_M and radians < _REACHED_RAD:
            ticks = estimate_ticks(rig, joints, arm=arm)
            metadata = grasp.metadata | {"arm": arm, "joint_positions": joints, "ticks": ticks}
            score = grasp.score * 0.5 ** (ticks / _HALVING_TICKS)
            reachable.append(replace(grasp, pose=pose, score=score, metadata=metadata))
            if np.abs(joints - rig.joints(arm)).max() < _SHORT_TRAVEL_RAD:
                break
    return max(reachable, key=lambda grasp: grasp.score, default=None)


@tool
def generate_grasps(
    rig: Rig,
    camera_name: str,
    mask: Segmentation | Mask,
    *,
    backend: str | None = None,
    max_candidates: Annotated[int, Field(ge=1, le=1000)] = 5,
    arm: str | None = None,
) -> GraspSet:
    """Returns antipodal grasps of a masked object or part, best first.

    Each fits the open gripper, has a clear way in through what the cameras see, and is within reach of `arm`, which by
    default is the arm whose tool is nearest. Of equally firm grasps, the one that takes fewer ticks ranks higher.
    """
    grasper, points = rig.grasper(backend), mask_to_point_cloud(rig, mask, camera_name).points
    arm = arm or min(
        rig.robot.arms, key=lambda arm: float(np.linalg.norm(rig.tool_pose(arm).position - points.mean(0)))
    )
    check_gripper(rig, arm)
    grasps, proposals = [], 0
    with charged_to("providers"):
        for proposal in islice(
            grasper.propose(points, get_observation(rig), arm), max_candidates + _UNREACHABLE_CANDIDATES
        ):
            proposals += 1
            if best := _within_reach(rig, arm, proposal):
                grasps.append(best)
            if len(grasps) == max_candidates + _SPARE_CANDIDATES:
                break
    if not grasps:
        cause = f"is within reach of the arm {arm!r}" if proposals else "fits the gripper and clears the surroundings"
        raise ToolError(f"No grasp of the mask {cause}.", ErrorCode.NO_GRASP)
    return GraspSet(tuple(sorted(grasps, key=lambda grasp: -grasp.score)[:max_candidates]))


@tool
def select_grasp(
    rig: Rig, grasps: GraspSet | list[GraspCandidate], strategy: str = "top_down"
) -> GraspCandidate | None:
    """Returns the best grasp, or None. `top_down` takes only those whose z . down >= 0.8; `highest_score` takes any."""
    require("strategy", strategy, ["top_down", "highest_score"])
    candidates = grasps.grasps if isinstance(grasps, GraspSet) else grasps
    allowed = (grasp for grasp in candidates if strategy != "top_down" or -grasp.transform[2, 2] >= _DOWNWARD)
    return max(allowed, key=lambda grasp: grasp.score, default=None)
