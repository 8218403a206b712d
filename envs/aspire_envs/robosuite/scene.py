"""One Robosuite task."""

from collections.abc import Mapping, Sequence

import mujoco
import numpy as np

from aspire.contracts.motion import StopCondition
from aspire.contracts.protocols import Recording
from aspire.contracts.trials import StartMode
from aspire.contracts.values import Floats
from aspire.scene.transforms import transform
from aspire_envs.robosuite.benchmark import RobosuiteBenchmark
from aspire_envs.robosuite.environments import environment_class, environment_options
from aspire_envs.robosuite.rebuild import on_model_of
from aspire_envs.robosuite.spill import Spill
from aspire_envs.scene import Scene, Thing
from aspire_envs.stock import global_seed, robosuite

_THINGS = (
    Thing("robosuite_table", "table/table*"),
    Thing("red_cube", "cube_*"),
    Thing("red_cube", "cubeA_*"),
    Thing("green_cube", "cubeB_*"),
    Thing("square_nut", "SquareNut_*"),
    Thing("square_peg", "peg1/*"),
    Thing("round_peg", "peg2/*"),
    Thing("spill", "contact*"),
    Thing("pot_with_handles", "pot_*"),
    Thing("hammer", "hammer_*"),
)


class RobosuiteScene(Scene):
    """A new robosuite environment for each seed, all on one compiled model."""

    embodiment = "robosuite"
    base_frame = "robot0_base"
    joint_names = tuple(f"panda_joint{number}" for number in range(1, 8))
    closing = (1.0, 0.0, 0.0)
    rest_ticks = 0
    idle_arms_hold_their_target = True
    gripper_stop = StopCondition("gripper", tolerance=np.inf, hold_ticks=29, min_ticks=30)

    def __init__(self, benchmark: RobosuiteBenchmark, task: str) -> None:
        name, self._definition = task.split(":")[1], benchmark.definition(task)
        with global_seed(0):
            env = environment_class(self._definition)(**environment_options(self._definition))
        super().__init__(env, task, list(benchmark.tasks).index(name), name, self._definition.instruction)
        self._new_env = on_model_of(env)
        self._spill: Spill | None = None

    @property
    def metadata(self) -> Mapping[str, object]:
        return {
            "suite_name": self.embodiment,
            "environment": type(self.env).__name__,
            "robots": [robot.name for robot in self.env.robots],
            "arms": list(self.arms),
            "camera_names": list(self.cameras),
        }

    @property
    def things(self) -> Sequence[Thing]:
        return [*_THINGS, *(Thing(name, geoms) for name, geoms in self._definition.things.items())]

    def reset(self, seed: int, start: StartMode) -> None:
        with global_seed(seed):
            self.env = self._new_env(**environment_options(self._definition))
            self.env.reset()
        if isinstance(self.env, robosuite.Wipe):
            self._spill = Spill(self.env)
            self.after_tick = self._spill.wipe

    def tool_in_world(self, data: mujoco.MjData, arm: int) -> Floats:
        site = data.site(f"gripper{arm}_grip_site")
        return transform(site.xpos, site.xmat)

    def dress(self, recording: Recording, tick: int) -> None:
        if self._spill:
            self.model.geom_rgba[self._spill.geoms, 3] = recording["wiped_at"] > tick

    def events(self) -> Recording:
        return {"wiped_at": self._spill.wiped_at} if self._spill else {}
