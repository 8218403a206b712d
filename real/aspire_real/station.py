"""A rig's drivers, opened together and owned by one command."""

import os
import socket
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from typing import Self

from aspire.files import content_hash
from aspire_real.cameras.realsense import Camera, Shot
from aspire_real.cameras.sources import camera_context
from aspire_real.devices import Follower, Leader, Lit
from aspire_real.errors import Cause, RigError, UnsetError
from aspire_real.safety.monitor import Monitor
from aspire_real.settings import RigSettings


class Station:
    """Opening one moves and enables nothing, and closing it leaves the arms holding. Leaders and cameras open on use.

    Example:
        with Station(load_rig(file=Path("lab.yaml"))) as station:
            print(station.monitor.read().joints)
    """

    def __init__(self, rig: RigSettings) -> None:
        self.rig = rig
        check_links(rig)
        with ExitStack() as self._opened:
            for side in rig.sides:
                self._opened.enter_context(owning(rig, side))
            self.followers = {side: self._keep(rig.open_follower(side)) for side in rig.sides}
            self.monitor = Monitor(rig, self.followers)
            self._lighting = self._opened.enter_context(ThreadPoolExecutor(1))
            self._opened = self._opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._opened:
            self.monitor.close()

    @cached_property
    def leaders(self) -> dict[str, Leader]:
        return {side: self._keep(self.rig.open_leader(side, follower)) for side, follower in self.followers.items()}

    @cached_property
    def cameras(self) -> dict[str, Camera]:
        if not self.rig.used_cameras:
            return {}
        context = self._opened.enter_context(camera_context(self.rig))
        return {name: self._keep(Camera(context, name, camera)) for name, camera in self.rig.used_cameras.items()}

    def capture(self) -> dict[str, Shot]:
        """Returns a new frame from every camera."""
        with ThreadPoolExecutor() as threads:
            return dict(zip(self.cameras, threads.map(Camera.capture, self.cameras.values()), strict=True))

    def show(self, colour: str | None) -> None:
        """Sets the tower light, if there is one, without waiting for it."""
        if isinstance(left := self.followers["left"], Lit):
            self._lighting.submit(left.show, colour)

    def _keep[Device: (Camera, Follower, Leader)](self, device: Device) -> Device:
        self._opened.enter_context(closing(device))
        return device


def check_links(rig: RigSettings) -> None:
    """Raises `InputError` unless the settings say where each follower is."""
    for side in rig.sides:
        if not rig.arms[side].link:
            raise UnsetError(f"{side}.follower", f"arms.{side}.{rig.arms[side].link_setting}")


@contextmanager
def owning(rig: RigSettings, side: str) -> Iterator[None]:
    """Holds an abstract socket named after the arm: it binds all users, and ends with the process however that ends."""
    link = rig.arms[side].link
    with socket.socket(socket.AF_UNIX) as claim:
        try:
            claim.bind(f"\0aspire-arm-{content_hash(os.path.realpath(link) if '/' in link else link)}")
        except OSError:
            raise RigError(f"{side}.follower", Cause.BUSY, f"Another aspire command is using {link}.") from None
        yield
