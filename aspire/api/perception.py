"""Tools that find objects: masks, point clouds and boxes."""

from typing import Annotated

import numpy as np
from pydantic import Field

from aspire.api.registry import Rig, require, tool
from aspire.contracts.errors import ErrorCode, ToolError
from aspire.contracts.geometry import ObjectGeometry, PointCloud
from aspire.contracts.observation import Segmentation
from aspire.contracts.results import LocalizationResult, SegmentationSet
from aspire.contracts.values import Deferred, Mask, Vector3, defer, fields_of, peek
from aspire.scene.transforms import pose_of, rotate, transform, unproject

Query = Annotated[str, Field(max_length=1000)]


@tool
def segment_text(rig: Rig, camera_name: str, text: Query) -> SegmentationSet:
    """Returns a mask for each visible object that matches the text, best first."""
    require("camera", camera_name, rig.robot.cameras)
    found = rig.segmenter.segment_text(camera_name, text)
    if not found:
        raise ToolError(f"Nothing matches {text!r} in {camera_name}.", ErrorCode.NO_SEGMENTATION)
    return SegmentationSet(tuple(found))


@tool
def mask_to_point_cloud(
    rig: Rig, mask: Segmentation | Mask, camera_name: str, target_frame: str | None = None
) -> PointCloud:
    """Returns one point for each masked pixel of the camera's present frame, by default in the base frame."""
    require("camera", camera_name, rig.robot.cameras)
    camera = rig.adapter.camera(camera_name)
    frame = target_frame or rig.robot.base_frame
    require("frame", frame, [rig.robot.base_frame, camera.frame])
    if isinstance(mask, Segmentation) and mask.camera_name != camera_name:
        raise ToolError(f"The mask comes from {mask.camera_name}, not from {camera_name}.")
    selected, depth_m = peek(mask, "mask") if isinstance(mask, Segmentation) else mask, peek(camera, "depth_m")
    if selected.shape != depth_m.shape:
        raise ToolError(f"The mask's shape is {selected.shape}, but the image's is {depth_m.shape}.")
    pixels = np.flatnonzero(selected & (depth_m > 0)).astype(np.int32)
    if not len(pixels):
        raise ToolError("The mask selects no pixel with a depth.", ErrorCode.POINT_CLOUD_FAILED)
    points = unproject(pixels, depth_m, camera.intrinsics)
    if frame != camera.frame:
        camera_in_base = camera.camera_pose.as_matrix()
        points = rotate(points, camera_in_base[:3, :3]) + camera_in_base[:3, 3]
    return PointCloud(points, frame, defer(lambda: peek(camera, "rgb").reshape(-1, 3)[pixels]))


@tool
def crop_point_cloud(rig: Rig, point_cloud: PointCloud, lower_xyz: Vector3, upper_xyz: Vector3) -> PointCloud:
    """Returns the points within a box, bounds included."""
    inside = ((point_cloud.points >= lower_xyz) & (point_cloud.points <= upper_xyz)).all(axis=1)
    if not inside.any():
        raise ToolError("No point lies within the bounds.", ErrorCode.POINT_CLOUD_FAILED)
    colors = fields_of(point_cloud)["colors"]
    if isinstance(colors, Deferred):
        return PointCloud(point_cloud.points[inside], point_cloud.frame, defer(lambda: colors.compute()[inside]))
    return PointCloud(point_cloud.points[inside], point_cloud.frame, None if colors is None else colors[inside])


@tool
def estimate_geometry(rig: Rig, point_cloud: PointCloud) -> ObjectGeometry:
    """Returns the box around a cloud on its principal axes, longest first."""
    points = point_cloud.points
    if not len(points) or np.abs(points).max() > 1e6:
        raise ToolError("The cloud is empty, or not in metres.", ErrorCode.POINT_CLOUD_FAILED)
    mean = points.mean(axis=0)
    centred = points - mean
    axes = np.linalg.eigh(np.einsum("ni,nj->ij", centred, centred)).eigenvectors
    axes = axes[:, np.argsort(-np.ptp(rotate(centred, axes.T), axis=0), kind="stable")]
    axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
    local = rotate(centred, axes.T)
    low, high = local.min(axis=0), local.max(axis=0)
    pose = pose_of(transform(mean + axes @ (low + high) / 2, axes), point_cloud.frame)
    return ObjectGeometry(pose, high - low, len(points))


@tool
def localize_object(
    rig: Rig, query: Query, *, camera_name: str | None = None, target_frame: str | None = None
) -> LocalizationResult:
    """Returns the best match's mask, cloud and box; by default from `agentview`, in the base frame."""
    camera = camera_name or rig.robot.cameras[0]
    best = segment_text(rig, camera, query).segmentations[0]
    cloud = mask_to_point_cloud(rig, best, camera, target_frame)
    return LocalizationResult(estimate_geometry(rig, cloud), best, cloud)
