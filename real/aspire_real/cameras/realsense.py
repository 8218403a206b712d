"""The camera driver. It is handed a pyrealsense2 context, and cannot tell what fills it."""

import time
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

import cv2
import numpy as np
import pyrealsense2 as rs
from numpy.typing import NDArray
from scipy.interpolate import RectBivariateSpline

from aspire.contracts.values import Floats
from aspire_real.errors import Cause, RigError, UnsetError
from aspire_real.settings import CameraSettings

_WAIT_MS = 3000
_FRAMES_ON_THE_WAY = 2
_FROZEN_FRAMES = 3
_EXPOSURE_SETTLES_S = 0.5


class Listed(NamedTuple):
    """A camera that is plugged in. `usb` is the link's version, such as `3.2`."""

    serial: str
    name: str
    usb: str


class Shot(NamedTuple):
    """An upright colour image without lens distortion, and the depth at its pixels, which is 0 where there is none."""

    rgb: NDArray[np.uint8]
    depth: NDArray[np.uint16]
    depth_unit_m: float
    intrinsics: Floats


def list_cameras(context: Any) -> list[Listed]:
    """Returns the cameras that are plugged in, and disturbs none."""
    fields = rs.camera_info.serial_number, rs.camera_info.name, rs.camera_info.usb_type_descriptor
    devices = context.query_devices()
    return [
        Listed(*(device.get_info(field) if device.supports(field) else "" for field in fields)) for device in devices
    ]


class Camera:
    """One streaming camera, chosen by its serial number."""

    def __init__(self, context: Any, name: str, settings: CameraSettings) -> None:
        self._part, self._settings = f"camera.{name}", settings
        if not settings.serial:
            raise UnsetError(self._part, f"cameras.{name}.serial")
        present = {camera.serial: camera for camera in list_cameras(context)}  # Starting an absent one blocks for 15 s.
        if settings.serial not in present:
            detail = f"No camera has the serial number {settings.serial}. Plugged in: {', '.join(present) or 'none'}."
            raise RigError(self._part, Cause.ABSENT, detail)
        wanted, self._pipeline = rs.config(), rs.pipeline(context)
        wanted.enable_device(settings.serial)
        for stream, encoding in ((rs.stream.depth, rs.format.z16), (rs.stream.color, rs.format.rgb8)):
            wanted.enable_stream(stream, settings.width, settings.height, encoding, settings.fps)
        try:
            started = self._pipeline.start(wanted)
        except RuntimeError as error:
            if "resolve" not in str(error):
                raise RigError(self._part, Cause.BUSY, f"Another program may hold it: {error}") from None
            mode, usb = f"{settings.width}x{settings.height} at {settings.fps} fps", present[settings.serial].usb
            raise RigError(
                self._part, Cause.NO_SUCH_STREAM, f"It does not offer {mode} on its USB {usb} link."
            ) from None
        self._settled_at = time.monotonic() + _EXPOSURE_SETTLES_S
        self._depth_unit_m = float(started.get_device().first_depth_sensor().get_depth_scale())
        lens = started.get_stream(rs.stream.color).as_video_stream_profile().get_intrinsics()
        self._straightening, self._align = _straightening(lens), rs.align(rs.stream.color)
        self.intrinsics = np.array([[lens.fx, 0, lens.ppx], [0, lens.fy, lens.ppy], [0, 0, 1]])
        if settings.upside_down:
            self.intrinsics[:2, 2] = lens.width - 1 - lens.ppx, lens.height - 1 - lens.ppy
        self._checksum, self._repeats = 0, 0

    def capture(self) -> Shot:
        """Returns a frame that was exposed after this call began."""
        time.sleep(max(self._settled_at - time.monotonic(), 0))
        with suppress(RuntimeError):
            self._pipeline.poll_for_frames()
        for _ in range(_FRAMES_ON_THE_WAY):
            self._next()
        frames = self._next()
        while self._repeats:
            frames = self._next()
        aligned = self._align.process(frames)
        rgb, depth = self._image(aligned.get_color_frame()), self._image(aligned.get_depth_frame())
        return Shot(rgb, depth, self._depth_unit_m, self.intrinsics)

    def next_colour(self) -> NDArray[np.uint8]:
        """Waits for the next colour image."""
        return self._image(self._next().get_color_frame())

    def close(self) -> None:
        with suppress(RuntimeError):
            self._pipeline.stop()

    def _next(self) -> Any:
        try:
            frames = self._pipeline.wait_for_frames(_WAIT_MS)
        except RuntimeError as error:
            raise RigError(self._part, Cause.SILENT, f"{error}. Check its cable.") from None
        # A live sensor's noise makes every image differ from the last.
        checksum = zlib.crc32(np.asarray(frames.get_color_frame().get_data()).data)
        self._checksum, self._repeats = checksum, self._repeats + 1 if checksum == self._checksum else 0
        if self._repeats >= _FROZEN_FRAMES:
            raise RigError(self._part, Cause.FROZEN, "It sends the same image over and over. Plug it in again.")
        return frames

    def _image(self, frame: Any) -> NDArray[Any]:
        image = np.asarray(frame.get_data())
        if self._straightening:
            image = cv2.remap(image, *self._straightening, cv2.INTER_LINEAR if image.ndim == 3 else cv2.INTER_NEAREST)
        return cv2.rotate(image, cv2.ROTATE_180) if self._settings.upside_down else image.copy()


def _straightening(lens: Any) -> tuple[NDArray[np.float32], NDArray[np.float32]] | None:
    """Returns where the lens puts each pixel of a pinhole camera, since all else assumes one."""
    if not any(lens.coeffs):
        return None
    rows, columns = np.linspace(0, lens.height - 1, 13), np.linspace(0, lens.width - 1, 17)
    rays = [[[(x - lens.ppx) / lens.fx, (y - lens.ppy) / lens.fy, 1] for x in columns] for y in rows]
    seen = np.array([[rs.rs2_project_point_to_pixel(lens, ray) for ray in row] for row in rays])
    x, y = (
        RectBivariateSpline(rows, columns, seen[..., axis])(range(lens.height), range(lens.width)) for axis in (0, 1)
    )
    return x.astype(np.float32), y.astype(np.float32)
