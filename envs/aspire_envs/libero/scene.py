"""One LIBERO task."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import mujoco

from aspire.contracts.motion import StopCondition
from aspire.contracts.protocols import Recording
from aspire.contracts.trials import StartMode
from aspire.contracts.values import Floats
from aspire.scene.transforms import transform
from aspire_envs.libero.benchmark import LiberoBenchmark
from aspire_envs.libero.reset import FastReset
from aspire_envs.scene import Scene, Thing
from aspire_envs.stock import WITHOUT_CAMERAS, ControlEnv, global_seed
from aspire_envs.textures import Textures


def make_env(file: Path, **options: object) -> Any:
    """Returns a stock `ControlEnv` under joint-position control. It has no cameras unless `options` add them."""
    with global_seed(0):
        return ControlEnv(str(file), controller="JOINT_POSITION", **(WITHOUT_CAMERAS | options))


class LiberoScene(Scene):
    """LIBERO's environment, with the fast reset."""

    embodiment = "libero"
    base_frame = "robot_base"
    joint_names = tuple(f"robot0_joint{number}" for number in range(1, 8))
    closing = (0.0, 1.0, 0.0)
    rest_ticks = 10
    idle_arms_hold_their_target = False
    gripper_stop = StopCondition("gripper", tolerance=0.05, hold_ticks=59, stall_ticks=5, stall_change=0.005)

    def __init__(self, benchmark: LiberoBenchmark, task: str) -> None:
        (suite, name), file = task.split(":"), benchmark.task_file(task)
        self._textures, self._saved_states = Textures(), benchmark.saved_states(task)
        with self._textures.left_out():
            env = make_env(file).env
        super().__init__(env, task, benchmark.suites[suite].index(name), file.stem, benchmark.instruction(task))
        # No goal reads the wrist's force sensors, which act on nothing and take a twentieth of each step.
        self.model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_SENSOR
        self._reset = FastReset(self.env, task)

    @property
    def metadata(self) -> Mapping[str, object]:
        return {
            "suite": self.task.split(":")[0],
            "init_state_count": len(self._saved_states),
        }

    @property
    def things(self) -> Sequence[Thing]:
        declared = self.env.parsed_problem["objects"] | self.env.parsed_problem["fixtures"]
        assets = {name: asset for asset, names in declared.items() for name in names}
        surface = Thing("floor", "*/floor") if "floor" in declared else Thing("table", "*table*/*")
        return [surface, *(Thing(assets[name], f"{name}_*") for name in self.env.objects_dict | self.env.fixtures_dict)]

    def textured_model(self) -> mujoco.MjModel:
        return self._textures.load()

    def reset(self, seed: int, start: StartMode) -> None:
        self._reset(seed)
        if start == "saved":  # Saved states leave out the fixtures, so they go on top of the seeded scene.
            self.env.sim.set_state_from_flattened(self._saved_states[seed - 1])
            self.env.sim.forward()

    def tool_in_world(self, data: mujoco.MjData, arm: int) -> Floats:
        return transform(data.site("gripper0_grip_site").xpos, data.body("robot0_right_hand").xmat)

    def dress(self, recording: Recording, tick: int) -> None:
        """Does for any moment what LIBERO does after each step: a stove glows when its knob is turned."""
        for state in self.env.tracking_object_states_change:
            stove, qpos = self.env.get_object(state.object_name), recording["qpos"][tick]
            lit = any(stove.turn_on(qpos[self.model.joint(joint).qposadr[0]]) for joint in stove.joints)
            for site, _ in stove.object_properties["vis_site_names"].values():
                self.model.site(site).rgba[3] = lit
