"""The planner's picture of the world: what is in the way, and what moves with the robot."""

from collections.abc import Mapping

import numpy as np

from aspire.contracts.kinematics import ArmChain
from aspire.contracts.observation import EMPTY_OPENING
from aspire.contracts.providers import PlanRequest
from aspire.contracts.values import Floats
from aspire.providers.collision_free.holding import LARGEST_M, held_spheres
from aspire.providers.spheres import Cluster, clusters_of
from aspire.providers.surroundings import Region, Surroundings, near
from aspire.scene.chains import link_frames
from aspire.scene.transforms import apply

SPACING_M = 0.008
SHADOW_M = 0.25

_STRIDE = 3
# A remembered point counts as just behind what is seen, since it may have gone.
_UNSURE: Floats = np.array([0, 0, 0, 0.001])
_EXEMPT_M = 0.015
_HELD_BULGE_M = 0.008
# What is only remembered or feared this near to a held object is that object, and would cage it.
_AROUND_HELD_M = 0.05


class World:
    """What the cameras see, and where they cannot see now, what they saw earlier in the episode. An arm hides much."""

    def __init__(self, chains: Mapping[str, ArmChain], reach_m: float) -> None:
        self._chains = chains
        shoulders = np.array([chain.offsets[0][:3, 3] for chain in chains.values()])
        self.reach = Region(shoulders.min(axis=0) - reach_m, shoulders.max(axis=0) + reach_m, SPACING_M, _STRIDE)
        self._remembered: Floats | None = None

    def look(self, request: PlanRequest) -> tuple[dict[str, list[Cluster]], Floats]:
        """Returns each arm's spheres, with those of what it holds, and the obstacles as `Surroundings` gives them."""
        state, chains = request.present.robot_state, self._chains
        clusters = clusters_of(chains, state)
        present = Surroundings(request.present, chains, clusters)
        remembered = self._recall(request)
        hidden, all_held = remembered[present.hides(remembered)], []
        for arm, chain in chains.items():
            if arm in request.closed and state.gripper_positions[arm] > EMPTY_OPENING:
                *_, hand, tool = link_frames(chain, state.joint_positions[arm])
                nearby = present.points(Region(tool[:3, 3] - LARGEST_M, tool[:3, 3] + LARGEST_M, SPACING_M, _STRIDE))
                surfaces = np.vstack([nearby, hidden[hidden[:, 3] <= _UNSURE[3]]])
                if len(held := held_spheres(surfaces[:, :3], tool[:3, 3])):
                    all_held.append(held[:, :3])
                    in_hand = np.column_stack([apply(np.linalg.inv(hand).astype(np.float64), held[:, :3]), held[:, 3]])
                    clusters[arm].append(Cluster(len(chain.axes), in_hand, _HELD_BULGE_M, shortfall_m=0.0))
        if all_held:
            present = Surroundings(request.present, chains, clusters)

        seen = present.points(self.reach, SHADOW_M)
        obstacles = np.vstack([seen, hidden])
        if all_held:
            unsure = obstacles[:, 3] > 0
            unsure[unsure] = near(obstacles[unsure], np.vstack(all_held), _AROUND_HELD_M)
            obstacles = obstacles[~unsure]
            hidden = hidden[~unsure[len(seen) :]]
        # Shadows are kept only from the first look, since they would pile up.
        self._remembered = np.vstack([hidden, (seen[seen[:, 3] == 0] if len(remembered) else seen) + _UNSURE])
        return clusters, obstacles[~near(obstacles, request.exempt, _EXEMPT_M)] if len(request.exempt) else obstacles

    def _recall(self, request: PlanRequest) -> Floats:
        first = request.first
        if self._remembered is not None:
            return self._remembered
        if first.timestamp_s == request.present.timestamp_s:
            return np.empty((0, 4))
        earlier = Surroundings(first, self._chains, clusters_of(self._chains, first.robot_state))
        return earlier.points(self.reach, SHADOW_M) + _UNSURE
