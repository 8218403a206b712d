"""A robot's shape as spheres, fitted to its own model."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from aspire.contracts.kinematics import ArmChain
from aspire.contracts.observation import RobotState
from aspire.contracts.values import Floats
from aspire.scene.transforms import apply

_SAMPLES = 1000
# Spheres stick out of a link by a fifth of its radius, within these bounds.
_BULGE_M = 0.003, 0.01
# The surface may stick out of the spheres by this share of that, which halves their number.
_TOLERATED = 0.3


class Cluster(NamedTuple):
    """Spheres that move as one.

    Attributes:
        link: The link in whose frame they are.
        spheres: Centres and radii, (n, 4).
        bulge_m: How far they may stick out of the true shape.
        shortfall_m: How far its corners stick out of them.
    """

    link: int
    spheres: Floats
    bulge_m: float
    shortfall_m: float

    def placed(self, link_frames: Floats) -> Floats:
        """Returns the spheres in the base frame."""
        return np.column_stack([apply(link_frames[self.link], self.spheres[:, :3]), self.spheres[:, 3]])


def clusters_of(chains: Mapping[str, ArmChain], state: RobotState) -> dict[str, list[Cluster]]:
    """Returns for each arm a cluster for each link and each finger, with the gripper as far open as it is."""
    return {
        arm: [
            closed._replace(spheres=closed.spheres + state.gripper_positions[arm] * travel)
            for closed, travel in _closed_clusters(chain)
        ]
        for arm, chain in chains.items()
    }


def bounding_sphere(spheres: Floats) -> Floats:
    """Returns the centre and radius of a sphere around several."""
    centre = (spheres[:, :3].min(axis=0) + spheres[:, :3].max(axis=0)) / 2
    return np.array([*centre, (np.linalg.norm(spheres[:, :3] - centre, axis=1) + spheres[:, 3]).max()])


@lru_cache(6)  # A worker may keep three tasks, each with two arms.
def _closed_clusters(chain: ArmChain) -> list[tuple[Cluster, Floats]]:
    pieces = defaultdict(list)
    for solid in chain.solids:
        pieces[solid.link, *solid.travel.round(6)].append(solid.vertices)
    return [(Cluster(link, *_fit(solids)), np.array([*travel, 0])) for (link, *travel), solids in pieces.items()]


def _fit(solids: list[Floats]) -> tuple[Floats, float, float]:
    """Covers the surfaces of some convex solids, always with the sphere that covers most of what is left."""
    random = np.random.default_rng(0)
    hulls = [ConvexHull(vertices) for vertices in solids]
    shares = np.array([hull.area for hull in hulls]) / sum(hull.area for hull in hulls)
    samples, candidates = [], []
    for hull, count in zip(hulls, np.ceil(shares * _SAMPLES).astype(int), strict=True):
        corners = random.permutation(hull.points[hull.vertices])[: count // 3]
        surface = np.vstack([_sample_surface(hull, count, random), corners])
        # Between a surface point and a few others: some near the edges, and some deep inside, where large spheres fit.
        inside = surface[random.integers(len(surface), size=(4, len(surface)))].mean(axis=0)
        centres = surface + random.random((len(surface), 1)) * (inside - surface)
        inscribed = -(centres @ hull.equations[:, :3].T + hull.equations[:, 3]).max(axis=1)
        samples.append(surface)
        candidates.append(np.column_stack([centres, inscribed]))
    spheres = np.vstack(candidates)
    bulge_m = float(np.clip(spheres[:, 3].max() / 5, *_BULGE_M))
    spheres[:, 3] += bulge_m
    outside = cdist(spheres[:, :3], np.vstack(samples)) - spheres[:, 3:]
    covers = outside <= bulge_m * _TOLERATED
    chosen: list[int] = []
    while (gains := np.count_nonzero(covers, axis=1)).any():
        chosen.append(int(gains.argmax()))
        covers = covers[:, ~covers[chosen[-1]]]
    outline = np.vstack([*samples, *(hull.points[hull.vertices] for hull in hulls)])
    shortfall_m = (cdist(spheres[chosen, :3], outline) - spheres[chosen, 3:]).min(axis=0).max(initial=0)
    return spheres[chosen], bulge_m, float(shortfall_m)


def _sample_surface(hull: ConvexHull, count: int, random: np.random.Generator) -> Floats:
    triangles = hull.points[hull.simplices]
    areas = np.linalg.norm(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]), axis=1)
    chosen = triangles[random.choice(len(triangles), count, p=areas / areas.sum())]
    return np.asarray(np.einsum("nc,ncx->nx", random.dirichlet(np.ones(3), count), chosen))
