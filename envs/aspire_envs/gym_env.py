"""A task as a Gymnasium environment, on the fused stepper."""

from collections.abc import Sequence
from typing import Any, cast, get_args

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from aspire.contracts.errors import InputError, UnknownNameError
from aspire.contracts.motion import LAST_WAYPOINT, Motion
from aspire.contracts.trials import StartMode
from aspire.evaluation.tasks import benchmark_of, resolve_tasks, tick_limit
from aspire.scene.renderer import HEIGHT, WIDTH
from aspire.scene.transforms import quaternion_of
from aspire_envs.adapter import SimAdapter

Observation = dict[str, NDArray[Any]]

# Below are the benchmarks' development, unseen and held-out seeds, which nobody should meet by chance.
_FREE_SEEDS = 1001, 2**32


class AspireEnv(gymnasium.Env[Observation, NDArray[np.float32]]):
    """Unlike a program, a policy learns of success: the reward is 1 and the episode terminates.

    An action is robosuite's, from -1 to 1: for each arm, seven joint changes in units of 0.05 rad, and then, if it has
    a gripper, a number whose sign closes (+) or opens (-) it.

    Args:
        cameras: Those whose RGB image each observation holds, with their depth if `depth` is set.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 20}

    def __init__(
        self,
        task: str,
        cameras: Sequence[str] = (),
        depth: bool = False,
        protocol: str = "v1",
        start: StartMode = "seeded",
        render_mode: str | None = None,
    ) -> None:
        if start not in get_args(StartMode):
            raise UnknownNameError.among("start", start, get_args(StartMode))
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise UnknownNameError.among("render mode", render_mode, self.metadata["render_modes"])
        self._task, *others = resolve_tasks([task])
        if others:
            raise InputError(f"{task!r} names several tasks. An environment takes one, such as {self._task}.")
        self._tick_limit, self._start, self._depth = tick_limit(self._task, protocol), start, depth
        self._cameras = [cameras] if isinstance(cameras, str) else list(cameras)
        self.render_mode = render_mode
        self._simulator = cast(SimAdapter, benchmark_of(self._task).open(self._task))
        robot = self._simulator.robot
        for camera in self._cameras:
            if camera not in robot.cameras:
                raise UnknownNameError.among("camera", camera, robot.cameras)

        arms = self._simulator.arms
        self._objects = np.setdiff1d(range(self._simulator.scene.model.nq), [*arms.qpos.flat, *arms.finger_qpos.flat])
        self._has_grippers = bool(arms.finger_qpos.size)
        self.instruction = self._simulator.scene.instruction
        self.action_space = spaces.Box(-1, 1, (arms.qpos.size + self._has_grippers * len(robot.arms),), np.float32)
        largest = float(np.finfo(np.float32).max)
        observed: dict[str, spaces.Space[Any]] = {
            name: spaces.Box(-largest, largest, state.shape, np.float64) for name, state in self._states().items()
        }
        for camera in self._cameras:
            observed[f"{camera}_rgb"] = spaces.Box(0, 255, (HEIGHT, WIDTH, 3), np.uint8)
            observed |= {f"{camera}_depth": spaces.Box(0, largest, (HEIGHT, WIDTH), np.float32)} if depth else {}
        self.observation_space = cast(spaces.Space[Observation], spaces.Dict(observed))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Gives the benchmark's scene for a seed. Without one, it draws a seed from 1001 up, or a saved state."""
        super().reset(seed=seed)
        benchmark = benchmark_of(self._task)
        if seed is None:
            saved = benchmark.seeds["heldout"]
            seed = int(self.np_random.integers(*((saved.start, saved.stop) if self._start == "saved" else _FREE_SEEDS)))
        benchmark.check_start(seed, self._start)
        self._simulator.reset(seed % _FREE_SEEDS[1], self._start, self._tick_limit)
        return self._observe(), {"seed": seed}

    def step(self, action: NDArray[np.float32]) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        simulator, action = self._simulator, np.asarray(action)
        if simulator.ticks == simulator.tick_limit:
            raise gymnasium.error.ResetNeeded("The episode has no ticks left. Call reset().")
        if action.shape != self.action_space.shape or not np.isfinite(action).all():
            raise InputError(f"An action is finite numbers in the shape {self.action_space.shape}, got {action!r}.")
        arms, waypoints, grippers = simulator.arms, {}, {}
        commands = action.astype(np.float64).reshape(len(arms.qpos), -1)
        for arm, indices, command in zip(simulator.robot.arms, arms.qpos, commands, strict=True):
            waypoints[arm] = (simulator.scene.data.qpos[indices] + arms.max_delta * command[: len(indices)])[None]
            if self._has_grippers:
                grippers[arm] = 0.5 - 0.5 * np.sign(command[-1:])
        simulator.follow(Motion(waypoints, grippers, LAST_WAYPOINT))
        solved = simulator.task_success()
        return self._observe(), float(solved), solved, simulator.ticks == simulator.tick_limit, {"is_success": solved}

    def render(self) -> Any:
        return self._simulator.now().camera(self._simulator.robot.cameras[0]).rgb.copy() if self.render_mode else None

    def close(self) -> None:
        self._simulator.close()

    def _states(self) -> Observation:
        moment = self._simulator.now()
        qpos, tools = moment.instant.qpos, moment.tools_in_base()
        states = {
            "joint_positions": qpos[self._simulator.arms.qpos].ravel(),
            "joint_velocities": moment.velocities.flatten(),
            "gripper_positions": np.array(list(moment.gripper_positions.values())),
            "tool_poses": np.concatenate(
                [part for tool in tools for part in (tool[:3, 3], quaternion_of(tool[:3, :3]))]
            ),
        }
        return states | ({"object_positions": qpos[self._objects]} if len(self._objects) else {})

    def _observe(self) -> Observation:
        observation = self._states()
        for name in self._cameras:
            camera = self._simulator.now().camera(name)
            observation[f"{name}_rgb"] = camera.rgb.copy()
            observation |= {f"{name}_depth": camera.depth_m.copy()} if self._depth else {}
        return observation
