"""Sets up the search from an observation."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from aspire.contracts.errors import ErrorCode, ToolError
from aspire.contracts.kinematics import ArmChain
from aspire.contracts.providers import PlanRequest
from aspire.contracts.values import Floats
from aspire.providers.collision_free.clearance import MARGIN_M, Body, Cloud, Ends, clearances, place, sort_into_cells
from aspire.providers.collision_free.search import Problem, find_path
from aspire.providers.collision_free.world import SHADOW_M, SPACING_M, World
from aspire.providers.spheres import Cluster, bounding_sphere

# How far behind its outline an object is feared to reach. The second is for a goal that the first walls in.
_SHADOWS_M = SHADOW_M, 0.04
# Links that are fewer joints apart than this touch by design.
_NEIGHBOURS = 3
_HAND_M = 0.15


class CollisionFreePlanner:
    """Keeps 12 mm between the robot's spheres and all else, except where the start or the goal is nearer."""

    def __init__(self, chains: Mapping[str, ArmChain]) -> None:
        self._chains = chains
        self._levers = {
            arm: _HAND_M + np.cumsum([np.linalg.norm(offset[:3, 3]) for offset in chain.offsets[:0:-1]])[::-1]
            for arm, chain in chains.items()
        }
        self._world = World(chains, reach_m=max(levers[0] for levers in self._levers.values()))

    def plan(self, request: PlanRequest) -> Mapping[str, Floats]:
        chains, starts, goals = self._chains, request.starts, request.goals
        clusters, obstacles = self._world.look(request)
        bounds = self._world.reach.lower, self._world.reach.upper

        start = np.concatenate([starts[arm] for arm in chains])
        goal = np.concatenate([goals.get(arm, starts[arm]) for arm in chains])
        limits = np.vstack([chains[arm].limits if arm in goals else np.c_[starts[arm], starts[arm]] for arm in chains])
        body, bulges = self._body(clusters, list(goals))
        placed = np.empty((2, *body.spheres.shape))
        place(body, start, placed[0])
        place(body, goal, placed[1])
        _check_goal(body, bulges, sort_into_cells(obstacles, *bounds, 0.0), placed)

        levers = np.concatenate(list(self._levers.values()))
        for shadow_m in _SHADOWS_M:
            cloud = sort_into_cells(obstacles, *bounds, shadow_m)
            from_cloud, between_pairs = zip(*(clearances(body, cloud, end) for end in placed), strict=True)
            ends = Ends(placed, np.array(from_cloud), np.minimum(*between_pairs))
            problem = Problem(body, cloud, ends, limits[:, 0].copy(), limits[:, 1].copy(), levers)
            if len(path := find_path(problem, start, goal, np.random.default_rng(0))) > 1:
                by_arm = np.hsplit(np.array(path), np.cumsum([len(chain.axes) for chain in chains.values()])[:-1])
                return {arm: corners for arm, corners in zip(chains, by_arm, strict=True) if arm in goals}
        raise ToolError(f"No path was found that keeps {MARGIN_M} m from everything.", ErrorCode.PLANNING_FAILED)

    def _body(self, clusters: Mapping[str, Sequence[Cluster]], moving: Sequence[str]) -> tuple[Body, Floats]:
        """Returns the robot as the search takes it, and how far each sphere may stick out of it."""
        offsets: list[Floats] = []
        axes, joints, first_links = [], [], {}
        for count, (arm, chain) in enumerate(self._chains.items()):
            first_links[arm] = len(offsets)
            joints += [-1, *(len(offsets) - count + np.arange(len(chain.axes)))]
            offsets += [np.eye(4), *chain.offsets[:-1]]
            axes += [np.zeros(3), *chain.axes]
        owned = [(arm, cluster) for arm in self._chains for cluster in clusters[arm]]
        spheres = [np.vstack([bounding_sphere(cluster.spheres), cluster.spheres]) for _, cluster in owned]
        moves = [arm in moving and cluster.link > 0 for arm, cluster in owned]
        pairs = [
            (i, j)
            for (i, (arm, this)), (j, (other, that)) in combinations(enumerate(owned), 2)
            if (moves[i] or moves[j]) and (arm != other or abs(this.link - that.link) >= _NEIGHBOURS)
        ]
        body = Body(
            *(np.array(offsets), np.array(axes), np.array(joints, np.int64)),
            links=np.array([first_links[arm] + cluster.link for arm, cluster in owned], np.int64),
            starts=np.cumsum([0, *map(len, spheres)]),
            spheres=np.vstack(spheres),
            # The first link only spins on its stand.
            moving=np.flatnonzero([arm in moving and cluster.link > 1 for arm, cluster in owned]),
            pairs=np.array(pairs, np.int64).reshape(-1, 2),
        )
        return body, np.repeat([cluster.bulge_m for _, cluster in owned], list(map(len, spheres)))


def _check_goal(body: Body, bulges: Floats, seen: Cloud, placed: Floats) -> None:
    """Refuses a goal at which the robot is in something: deeper than its spheres' bulge, and than at the start."""
    (start, start_pairs), (goal, goal_pairs) = (clearances(body, seen, end) for end in placed)
    excess = np.minimum(-bulges, start) - goal
    if excess.max() > SPACING_M / 2:
        where = placed[1, excess.argmax(), :3].round(2).tolist()
        message = f"At the goal, the robot or what it holds is inside something near {where}."
        raise ToolError(f"{message} plan_motion can exempt it, as target_point_cloud.", ErrorCode.PLANNING_FAILED)
    if (goal_pairs < np.minimum(-bulges[body.starts[body.pairs]].sum(axis=1), start_pairs - SPACING_M)).any():
        raise ToolError("At the goal, the robot runs into itself or into its other arm.", ErrorCode.PLANNING_FAILED)
