"""What differs between the benchmarks that are built on robosuite. The adapter does the rest."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import mujoco

from aspire.contracts.motion import StopCondition
from aspire.contracts.protocols import Recording
from aspire.contracts.trials import StartMode
from aspire.contracts.values import Floats

ARM_NAMES = ("primary", "secondary")


class Thing(NamedTuple):
    """An object: its entry in `assets.yaml` or else its name, and globs for its `BODY/GEOM`, between bars."""

    asset: str
    geoms: str


class Scene(ABC):
    """One task's environment, with its benchmark's conventions.

    Attributes:
        env: The robosuite environment. A reset may replace it, but keeps `model` and `data`.
        metadata: What `get_task_metadata` tells programs, beyond the task's name and instruction.
        closing: The direction in which the fingers close, in the tool's frame.
        after_tick: Applies the task's own rules, where a tick changes more than MuJoCo's state.
    """

    embodiment: str
    base_frame: str
    joint_names: tuple[str, ...]
    closing: tuple[float, float, float]
    rest_ticks: int
    idle_arms_hold_their_target: bool
    gripper_stop: StopCondition
    after_tick: Callable[[int], None] | None = None

    def __init__(self, env: Any, task: str, task_id: int, name: str, instruction: str) -> None:
        self.env = env
        self.model: mujoco.MjModel = env.sim.model._model
        self.data: mujoco.MjData = env.sim.data._data
        self.task, self.task_id, self.name, self.instruction = task, task_id, name, instruction

    @property
    def arms(self) -> tuple[str, ...]:
        return ARM_NAMES[: len(self.env.robots)]

    @property
    def cameras(self) -> tuple[str, ...]:
        return "agentview", *(f"robot{robot.idn}_eye_in_hand" for robot in self.env.robots)

    @property
    @abstractmethod
    def metadata(self) -> Mapping[str, object]: ...

    @property
    @abstractmethod
    def things(self) -> Sequence[Thing]: ...

    @abstractmethod
    def reset(self, seed: int, start: StartMode) -> None:
        """Gives the scene that a new environment would have for a seed."""

    @abstractmethod
    def tool_in_world(self, data: mujoco.MjData, arm: int) -> Floats:
        """Returns the 4x4 transform of an arm's tool."""

    def textured_model(self) -> mujoco.MjModel:
        """Returns a model that holds this one's textures."""
        return self.model

    @abstractmethod
    def dress(self, recording: Recording, tick: int) -> None:
        """Brings what the model only displays in line with a recorded moment."""

    def events(self) -> Recording:
        """Returns what `dress` needs of the episode so far, beyond `qpos`."""
        return {}
