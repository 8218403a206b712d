"""A robot with its providers."""

from collections.abc import Sequence
from typing import Any, Literal

from aspire import plugins
from aspire.api.sight import sight_of
from aspire.contracts.errors import ToolError, UnknownNameError
from aspire.contracts.geometry import Pose
from aspire.contracts.protocols import Adapter
from aspire.contracts.providers import Grasper, IkSolver, Planner
from aspire.contracts.trials import Conditions
from aspire.contracts.values import Floats

Backend = Literal["ik_solvers", "graspers", "planners"]


def require(kind: str, name: str, choices: Sequence[str]) -> None:
    """Refuses a request whose arm, camera, frame or back end is not a valid one."""
    if name not in choices:
        raise ToolError(str(UnknownNameError.among(kind, name, choices)))


class Rig:
    """Made for each episode, after the reset. Every tool takes one first; programs never see it.

    Attributes:
        backends_used: The back end that ran for each name asked for, by kind. The tracer takes them after each call.
    """

    def __init__(self, adapter: Adapter, conditions: Conditions) -> None:
        self.adapter = adapter
        self.robot = adapter.robot
        self.conditions = conditions
        self.first_moment = adapter.now()
        self.sight = sight_of(adapter, conditions)
        self.backends_used: dict[str, dict[str, str]] = {}
        self._backends: dict[tuple[str, ...], Any] = {}

    def joints(self, arm: str) -> Floats:
        """Returns an arm's measured joint positions."""
        require("arm", arm, self.robot.arms)
        return self.adapter.now().robot_state.joint_positions[arm]

    def tool_pose(self, arm: str) -> Pose:
        """Returns an arm's measured tool pose."""
        require("arm", arm, self.robot.arms)
        return self.adapter.now().robot_state.end_effector_poses[arm]

    def of(self, arm: str) -> str:
        """Returns the words that name an arm in a message. A robot with one arm needs none."""
        return f" of the {arm} arm" if len(self.robot.arms) > 1 else ""

    def ik_solver(self, name: str | None, arm: str) -> IkSolver:
        solver: IkSolver = self._backend("ik_solvers", name or self.conditions.ik, arm)
        return solver

    def grasper(self, name: str | None) -> Grasper:
        grasper: Grasper = self._backend("graspers", name or self.conditions.grasps)
        return grasper

    def planner(self, name: str) -> Planner:
        planner: Planner = self._backend("planners", name)
        return planner

    def resolve(self, kind: Backend, name: str, *built_in: str) -> str:
        """Returns the back end that a name stands for. `built_in` are further valid names."""
        aliases: dict[str, str] = getattr(self.conditions.aliases, kind)
        require(kind.removesuffix("s").replace("_", " "), name, [*built_in, *plugins.installed(kind), *aliases])
        return aliases.get(name, name)

    def _backend(self, kind: Backend, asked: str, arm: str = "") -> Any:
        name = self.resolve(kind, asked)
        self.backends_used.setdefault(kind, {})[asked] = name
        if (kind, name, arm) not in self._backends:
            chains = self.adapter.chains
            self._backends[kind, name, arm] = plugins.load(kind, name)(chains[arm] if arm else chains)
        return self._backends[kind, name, arm]
