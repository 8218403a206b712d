"""The stock environments of the Robosuite tasks, and the one that robosuite lacks."""

from pkgutil import resolve_name
from typing import Any

import numpy as np

from aspire_envs.robosuite.benchmark import Task
from aspire_envs.stock import WITHOUT_CAMERAS, robosuite

_ALIGNED_M = _ABOVE_M = 0.02


class Restack(robosuite.Stack):  # type: ignore[misc]
    """Stack, with the red cube starting on the green one. The green one must end on the red one."""

    def _reset_internal(self) -> None:
        super()._reset_internal()
        pose = self.sim.data.get_joint_qpos(self.cubeB.joints[0]).copy()
        pose[2] += self.cubeA.size[2] + self.cubeB.size[2]
        self.sim.data.set_joint_qpos(self.cubeA.joints[0], pose)

    def _check_success(self) -> bool:
        offset = self.sim.data.body_xpos[self.cubeB_body_id] - self.sim.data.body_xpos[self.cubeA_body_id]
        return bool(
            np.linalg.norm(offset[:2]) < _ALIGNED_M
            and offset[2] > _ABOVE_M
            and self.check_contact(self.cubeA, self.cubeB)
            and not self._check_grasp(self.robots[0].gripper, self.cubeB)
        )


def environment_class(task: Task) -> Any:
    """Returns the class of a task's environment."""
    return robosuite.environments.base.REGISTERED_ENVS.get(task.environment) or resolve_name(task.environment)


def environment_options(task: Task) -> dict[str, object]:
    """Returns the protocol's arguments for that class, without cameras."""
    return WITHOUT_CAMERAS | {
        "robots": ["Panda"] * task.arms,
        "env_configuration": "single-arm-opposed" if task.arms == 2 else "default",
        "controller_configs": robosuite.load_controller_config(default_controller="JOINT_POSITION"),
        "initialization_noise": None,
    }
