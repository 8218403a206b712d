"""Finding objects."""

from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from aspire.api.boxes import box_around
from aspire.api.registry import tool
from aspire.api.rig import Rig, require
from aspire.api.sight import in_box
from aspire.contracts.errors import ErrorCode, ToolError
from aspire.contracts.geometry import ObjectGeometry, PointCloud
from aspire.contracts.observation import Segmentation
from aspire.contracts.providers import Match
from aspire.contracts.results import LocalizationResult, SegmentationSet
from aspire.contracts.values import Deferred, Floats, Mask, Vector3, array_field, defer, fields_of, peek
from aspire.scene.transforms import apply, pose_of, rotate, transform, unproject
from aspire.stopwatch import charged_to

Query = Annotated[str, Field(max_length=1000)]
Pixels = Annotated[Floats, array_field(np.float64, "points", 2)]
Corners = Annotated[Floats, array_field(np.float64, 4)]


@tool
def segment_text(rig: Rig, camera_name: str, text: Query) -> SegmentationSet:
    """Returns a mask for each visible object that matches the text, best first. No match is `ok=False`."""
    require("camera", camera_name, rig.robot.cameras)
    with charged_to("providers"):
        matches = rig.sight.segment_text(camera_name, text)
        return _found(matches, text, camera_name, f"Nothing matches {text!r} in {camera_name}.")


@tool
def segment_points(rig: Rig, camera_name: str, points_px: Pixels) -> SegmentationSet:
    """Returns a mask for each object or part under some (x, y) pixels, best first."""
    require("camera", camera_name, rig.robot.cameras)
    height, width = peek(rig.adapter.now().camera(camera_name), "depth_m").shape
    if not len(points_px) or (points_px < 0).any() or (points_px >= (width, height)).any():
        raise ToolError(f"points_px needs (x, y) pixels with 0 <= x < {width} and 0 <= y < {height}.")
    pixels = np.minimum(points_px.round(), (width - 1, height - 1)).astype(int).tolist()
    with charged_to("providers"):
        matches = rig.sight.segment_points(camera_name, pixels)
        return _found(matches, "points", camera_name, f"No object lies there in {camera_name}.")


@tool
def segment_box(rig: Rig, camera_name: str, box_xyxy: Corners) -> SegmentationSet:
    """Returns masks of what a (left, top, right, bottom) box of pixels is drawn around, best first."""
    require("camera", camera_name, rig.robot.cameras)
    height, width = peek(rig.adapter.now().camera(camera_name), "depth_m").shape
    left, top, right, bottom = box_xyxy.clip(0, (width, height) * 2).round().astype(int).tolist()
    if left >= right or top >= bottom:
        raise ToolError(f"box_xyxy needs left < right and top < bottom, within the image of {width} by {height}.")
    with charged_to("providers"):
        matches = in_box(rig.sight, camera_name, (left, top, right, bottom))
        return _found(matches, "box", camera_name, f"No object fills that box in {camera_name}.")


def _colours(all_colours: Callable[[], NDArray[np.uint8]], chosen: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Defers a choice of colours. The host keeps it until the episode ends, so it keeps it as bits."""
    bits, count = np.packbits(chosen), len(chosen)
    return defer(lambda: all_colours()[np.unpackbits(bits, count=count).view(np.bool_)])


def _found(matches: Sequence[Match], label: str, camera: str, otherwise: str) -> SegmentationSet:
    if not matches:
        raise ToolError(otherwise, ErrorCode.NO_SEGMENTATION)
    # No two scores are equal, because programs sort pairs of a score and a mask.
    scored = ((mask, score * (1 - rank / 1000)) for rank, (score, mask) in enumerate(matches))
    return SegmentationSet(tuple(_segmentation(mask, label, score, camera) for mask, score in scored))


def _segmentation(mask: NDArray[np.bool_], label: str, score: float, camera: str) -> Segmentation:
    # The host keeps every mask until the episode ends, and most are never read, so it keeps them as bits.
    bits, shape = np.packbits(mask, axis=1), mask.shape
    unpacked = defer(lambda: np.unpackbits(bits, axis=1, count=shape[1]).view(np.bool_))
    return Segmentation(unpacked, label, score, camera, f"camera/{camera}", box_around(mask))


@tool
def mask_to_point_cloud(
    rig: Rig, mask: Segmentation | Mask, camera_name: str, target_frame: str | None = None
) -> PointCloud:
    """Returns one point for each masked pixel of the camera's present frame, by default in the base frame.

    The mask is a `Segmentation` or an array. It raises ValueError if that leaves no point.
    """
    require("camera", camera_name, rig.robot.cameras)
    camera = rig.adapter.now().camera(camera_name)
    frame = target_frame or rig.robot.base_frame
    require("frame", frame, [rig.robot.base_frame, camera.frame])
    if isinstance(mask, Segmentation) and mask.camera_name != camera_name:
        raise ToolError(f"The mask comes from {mask.camera_name}, not from {camera_name}.")
    selected, depth_m = peek(mask, "mask") if isinstance(mask, Segmentation) else mask, peek(camera, "depth_m")
    if selected.shape != depth_m.shape:
        raise ToolError(f"The mask's shape is {selected.shape}, but the image's is {depth_m.shape}.")
    selected = selected & (depth_m > 0)
    pixels = np.flatnonzero(selected).astype(np.int32)
    if not len(pixels):
        raise ToolError("The mask selects no pixel with a depth.", ErrorCode.POINT_CLOUD_FAILED)
    points = unproject(pixels, depth_m, camera.intrinsics)
    if frame != camera.frame:
        points = apply(camera.camera_pose.as_matrix(), points)
    return PointCloud(points, frame, _colours(lambda: peek(camera, "rgb").reshape(-1, 3), selected.ravel()))


@tool
def crop_point_cloud(rig: Rig, point_cloud: PointCloud, lower_xyz: Vector3, upper_xyz: Vector3) -> PointCloud:
    """Returns the points within a box, bounds included. It raises ValueError if there is none."""
    inside = np.asarray(((point_cloud.points >= lower_xyz) & (point_cloud.points <= upper_xyz)).all(axis=1))
    if not inside.any():
        raise ToolError("No point lies within the bounds.", ErrorCode.POINT_CLOUD_FAILED)
    colors = fields_of(point_cloud)["colors"]
    if isinstance(colors, Deferred):
        return PointCloud(point_cloud.points[inside], point_cloud.frame, _colours(colors.compute, inside))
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
    local = rotate(centred, axes.T)
    low, high = local.min(axis=0), local.max(axis=0)
    order = np.argsort(low - high, kind="stable")
    longest, middle, _ = axes.T[order]
    rotation = np.column_stack([longest, middle, np.cross(longest, middle)])
    pose = pose_of(transform(mean + axes @ (low + high) / 2, rotation), point_cloud.frame)
    return ObjectGeometry(pose, (high - low)[order], len(points))


@tool
def localize_object(
    rig: Rig, query: Query, *, camera_name: str | None = None, target_frame: str | None = None
) -> LocalizationResult:
    """Returns the best match's mask, cloud and box; by default from `agentview`, in the base frame."""
    camera = camera_name or rig.robot.cameras[0]
    best = segment_text(rig, camera, query).segmentations[0]
    cloud = mask_to_point_cloud(rig, best, camera, target_frame)
    return LocalizationResult(estimate_geometry(rig, cloud), best, cloud)
