import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from aspire.api.perception import estimate_geometry
from aspire.api.planning import resample
from aspire.contracts.geometry import PointCloud, Pose
from aspire.contracts.values import defer
from aspire.scene.transforms import interpolate, pose_of, rotation_between

RNGS = st.integers(0, 2**32).map(np.random.default_rng)


def random_pose(rng):
    return Pose(rng.normal(size=3), rng.normal(size=4), "base")


def rotation(pose):
    return Rotation.from_quat(pose.quaternion_wxyz.copy(), scalar_first=True)


@given(RNGS)
def test_a_poses_matrix_agrees_with_scipy_and_converts_back(rng):
    pose = random_pose(rng)
    np.testing.assert_allclose(pose.as_matrix()[:3, :3], rotation(pose).as_matrix(), atol=1e-12)
    np.testing.assert_allclose(pose_of(pose.as_matrix(), "base").as_matrix(), pose.as_matrix(), atol=1e-12)


@given(RNGS)
def test_interpolation_takes_the_shortest_turn(rng):
    start, end = random_pose(rng), random_pose(rng)
    angle = (rotation(start).inv() * rotation(end)).magnitude()
    np.testing.assert_allclose(interpolate(start, end, 1).as_matrix(), end.as_matrix(), atol=1e-9)
    assert np.linalg.norm(rotation_between(start, interpolate(start, end, 0.25))) == pytest.approx(angle / 4)


@given(RNGS)
def test_the_box_of_a_turned_lattice_is_found_longest_side_first(rng):
    pose, extents = random_pose(rng), np.array([0.3, 0.2, 0.1]) + rng.uniform(0, 0.05, 3)
    lattice = np.stack(np.meshgrid(*[np.linspace(-0.5, 0.5, 4)] * 3), axis=-1).reshape(-1, 3) * extents
    box = estimate_geometry(None, PointCloud(rotation(pose).apply(lattice) + pose.position, "base"))
    np.testing.assert_allclose(box.extents, extents, atol=1e-9)
    np.testing.assert_allclose(box.pose.position, pose.position, atol=1e-9)
    np.testing.assert_allclose(np.abs((rotation(box.pose).inv() * rotation(pose)).as_matrix()), np.eye(3), atol=1e-6)


@given(RNGS, st.integers(1, 5))
def test_resampling_respects_the_step_and_ends_at_the_goal(rng, legs):
    corners = rng.normal(size=(legs + 1, 7))
    waypoints = resample(corners, 0.05)
    assert np.abs(np.diff([corners[0], *waypoints], axis=0)).max() <= 0.05 + 1e-12
    np.testing.assert_allclose(waypoints[-1], corners[-1])


@pytest.mark.parametrize(
    ("position", "quaternion", "hint"),
    [([0, 0], [1, 0, 0, 0], "shape"), ([0, 0, np.inf], [1, 0, 0, 0], "finite"), ([0, 0, 0], [0] * 4, "length")],
)
def test_a_bad_pose_names_its_fault(position, quaternion, hint):
    with pytest.raises(ValueError, match=hint):
        Pose(position, quaternion, "base")


def test_values_are_frozen_and_share_no_memory_with_their_input():
    position = np.zeros(3)
    pose = Pose(position, [1, 0, 0, 0], "base")
    position[0] = 1
    assert pose.position[0] == 0
    with pytest.raises(dataclasses.FrozenInstanceError):
        pose.frame = "other"
    with pytest.raises(ValueError, match="read-only"):
        pose.position[0] = 1


def test_a_deferred_field_is_computed_once_when_read():
    reads = []
    cloud = PointCloud([[0, 0, 0]], "base", defer(lambda: reads.append(1) or np.ones((1, 3), np.uint8)))
    assert "colors=..." in repr(cloud)
    assert not reads
    assert cloud.colors is cloud.colors
    assert reads == [1]
