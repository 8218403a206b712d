"""Where a rig's pyrealsense2 context comes from: USB, or software devices that a feed in another process fills."""

import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import numpy as np
import pyrealsense2 as rs

from aspire.contracts.errors import EngineError
from aspire_real.channel import Caller
from aspire_real.settings import RigSettings

_STREAMS = ("Depth", rs.stream.depth, rs.format.z16, 2), ("Color", rs.stream.color, rs.format.rgb8, 3)
_STREAM_IDS = itertools.count(1)
_IDLE_S = 0.05


@contextmanager
def camera_context(rig: RigSettings) -> Iterator[Any]:
    """Yields a context with the cameras that are plugged in now. It never looks for cameras on the network."""
    context = rs.context({"dds": False})
    if not rig.camera_feed:
        yield context
        return
    kept: list[Any] = []  # A software device is listed only while the notice of its arrival is kept.
    context.set_devices_changed_callback(lambda change: kept.append(change.get_new_devices()))
    with closing(Caller(rig.camera_feed)) as feed:
        devices = [_SoftwareCamera(context, feed, listing) for listing in feed.call("cameras").content]
        closed = threading.Event()
        feeder = threading.Thread(target=_feed, args=[devices, closed], daemon=True)
        feeder.start()
        try:
            yield context
        finally:
            closed.set()
            feeder.join()
            kept.clear()


def _feed(devices: list["_SoftwareCamera"], closed: threading.Event) -> None:
    with suppress(EngineError):  # The cameras then fall silent.
        while devices and not closed.is_set():
            closed.wait(min(device.feed() for device in devices) - time.monotonic())


class _SoftwareCamera:
    def __init__(self, context: Any, feed: Caller, listing: dict[str, Any]) -> None:
        self._feed, self._listing, self._device = feed, listing, rs.software_device()
        info = rs.camera_info
        for field, key in ((info.name, "name"), (info.serial_number, "serial"), (info.usb_type_descriptor, "usb")):
            self._device.register_info(field, listing[key])
        self._device.register_info(info.product_line, "D400")
        lens = rs.intrinsics()
        for key, number in listing["lens"].items():
            setattr(lens, key, number)
        self._sensors = [self._device.add_sensor(name) for name, *_ in _STREAMS]
        self._sensors[0].add_read_only_option(rs.option.depth_units, listing["depth_unit_m"])
        same_place = rs.extrinsics()
        same_place.rotation, same_place.translation = np.eye(3).ravel().tolist(), [0, 0, 0]
        self._profiles = {}
        for fps in listing["rates"]:
            depth, colour = self._profiles[fps] = [self._add_stream(index, lens, fps) for index in (0, 1)]
            depth.register_extrinsics_to(colour, same_place)
        self._device.create_matcher(rs.matchers.default)
        self._device.add_to(context)
        self._images: list[Any] = []
        self._view, self._number, self._due = -1, 0, 0.0
        self._noise = np.random.default_rng()

    def feed(self) -> float:
        """Passes on a frame if one is due, and returns when the next is."""
        now = time.monotonic()
        if not (active := self._sensors[1].get_active_streams()):
            return now + _IDLE_S
        if now >= self._due:
            fps = active[0].fps()
            self._due = max(self._due + 1 / fps, now)
            if self._fetch():
                self._emit(fps)
        return self._due

    def _fetch(self) -> bool:
        state, raw = self._feed.call("frame", serial=self._listing["serial"], known=self._view)
        if raw:  # Pixels cross only when the view has changed.
            pixels = len(raw) // 5
            self._images = [
                np.frombuffer(raw, np.uint16, pixels),
                np.frombuffer(raw, np.uint8, offset=2 * pixels).copy(),
            ]
            self._view = state["view"]
        if state and not state["frozen"]:
            self._images[1][self._noise.integers(len(self._images[1]), size=64)] ^= 1
        return bool(state)

    def _emit(self, fps: int) -> None:
        self._number += 1
        exposed_ms, (width, height) = time.time() * 1000, (self._listing["lens"][key] for key in ("width", "height"))
        for sensor, profile, image, stream in zip(
            self._sensors, self._profiles[fps], self._images, _STREAMS, strict=True
        ):
            frame = rs.software_video_frame()
            frame.pixels, frame.bpp, frame.stride = image.reshape(height, -1), stream[3], width * stream[3]
            frame.timestamp, frame.domain = exposed_ms, rs.timestamp_domain.system_time
            frame.frame_number, frame.profile, frame.depth_units = self._number, profile, self._listing["depth_unit_m"]
            sensor.on_video_frame(frame)

    def _add_stream(self, index: int, lens: Any, fps: int) -> Any:
        stream = rs.video_stream()
        _, stream.type, stream.fmt, stream.bpp = _STREAMS[index]
        stream.uid, stream.width, stream.height = next(_STREAM_IDS), lens.width, lens.height
        stream.fps, stream.intrinsics = fps, lens
        return self._sensors[index].add_video_stream(stream).as_video_stream_profile()
