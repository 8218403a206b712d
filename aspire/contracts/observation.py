"""What a program can know about its task, its robot and the scene."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from aspire.contracts.geometry import Pose
from aspire.contracts.values import Floats, Joints, Mask, Value, array_field

# Closed fingers settle below this opening when nothing is between them. A bowl's wall holds them above it.
EMPTY_OPENING = 0.028


class TaskContext(Value):
    """The instruction and the tick budget. It never holds the seed.

    `metadata` holds `episode_max_steps`, `episode_steps_used` and `episode_steps_remaining`.
    """

    suite: str
    task_id: int
    task_name: str
    language: str
    family: str
    metadata: dict[str, Any]


def tick_budget(used: int, limit: int) -> dict[str, Any]:
    """Returns a task context's `metadata`."""
    return {"episode_max_steps": limit, "episode_steps_used": used, "episode_steps_remaining": limit - used}


class RobotInfo(Value):
    """What does not change about a robot. The dicts are by arm.

    An arm without a gripper has a width of 0. `joint_step_rad` is the most that a joint can move in one tick while it
    still tracks a path.
    """

    embodiment: str
    base_frame: str
    arms: tuple[str, ...]
    cameras: tuple[str, ...]
    joint_names: dict[str, tuple[str, ...]]
    joint_limits: dict[str, Annotated[Floats, array_field(np.float64, "joints", 2)]]
    home_joints: dict[str, Joints]
    gripper_width_m: dict[str, float]
    tick_s: float
    joint_step_rad: float


class RobotState(Value):
    """The measured state of every arm. A gripper's position runs from 0 (closed) to 1 (open)."""

    joint_positions: dict[str, Joints]
    joint_velocities: dict[str, Joints]
    end_effector_poses: dict[str, Pose]
    gripper_positions: dict[str, float]
    joint_names: dict[str, tuple[str, ...]]
    base_frame: str
    timestamp_s: float
    embodiment: str

    @property
    def arms(self) -> tuple[str, ...]:
        return tuple(self.joint_positions)


class CameraObservation(Value):
    """One upright RGB-D frame. Each image is rendered when first read, and shows the time `timestamp_s`.

    The camera's frame has x right, y down and z forward; `camera_pose` is in the robot's base frame.
    """

    rgb: Annotated[NDArray[np.uint8], array_field(np.uint8, "height", "width", 3, lazy=True)]
    depth_m: Annotated[NDArray[np.float32], array_field(np.float32, "height", "width", lazy=True)]
    intrinsics: Annotated[Floats, array_field(np.float64, 3, 3)]
    frame: str
    camera_pose: Pose
    timestamp_s: float


class Observation(Value):
    """The cameras, the robot and the task at one moment."""

    cameras: dict[str, CameraObservation]
    robot_state: RobotState
    task_context: TaskContext
    timestamp_s: float


class Segmentation(Value):
    """The visible pixels of one object in one camera. The box leaves out its right and bottom bounds."""

    mask: Mask
    label: str
    score: float
    camera_name: str
    frame: str
    box_xyxy: tuple[int, int, int, int]
