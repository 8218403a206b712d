"""A Nova 2 controller, on the network."""

import json
import math
import re
import socket
import time
from collections.abc import Callable

import numpy as np

from aspire_real.dobot import protocol
from aspire_real.dobot.protocol import Mode, Packet, Reply
from aspire_real.twin.faults import Faults
from aspire_real.twin.wires import Port, Selector
from aspire_real.twin.world import World

_TOP_SPEED_RAD_S = math.radians(135)
_FEEDBACK_TICKS = 2
_POWER_ON_S = 0.5  # A real one takes about ten.
_ESTOP_ALARM, _COLLISION_ALARM, _OVERSPEED_ALARM = 12288, -2, 48
_HARMLESS = ("speedfactor", "accj", "speedj", "settool", "tool", "stopdrag", "continue", "pause", "sync")


class Nova:
    """Answers the dashboard, the motion port and the version page, and pushes feedback."""

    def __init__(self, world: World, side: str, faults: Faults, selector: Selector) -> None:
        self._arm, self._part, self._faults = world.arms[side], f"{side}.follower", faults
        address = world.rig.arms[side].link
        self._dashboard = Port(selector, (address, protocol.DASHBOARD_PORT), self._hear_dashboard)
        self._motion = Port(selector, (address, protocol.MOTION_PORT), self._hear_motion)
        self._feedback = Port(selector, (address, protocol.FEEDBACK_PORT), lambda *_: b"")
        self._http = Port(selector, (address, protocol.HTTP_PORT), self._hear_http)
        self._alarms: set[int] = set()
        self._powered_at, self._ticks, self._packet = 0.0, 0, b""
        self.outputs = 0

    def rewire(self) -> None:
        for port in (self._dashboard, self._motion, self._feedback, self._http):
            port.plug(not self._has("unplugged"))
        self._raise_lasting_alarms()

    def power_cycle(self) -> None:
        self._stop()
        self._alarms, self._powered_at = set(), 0.0
        self._raise_lasting_alarms()

    def tick(self) -> None:
        self._ticks += 1
        if self._feedback.clients and not self._ticks % _FEEDBACK_TICKS:
            if not (self._has("frozen") and self._packet):
                state = tuple(np.degrees(self._arm.joints).tolist()), self._arm.enabled, bool(self._alarms)
                self._packet = Packet(
                    self.outputs, self._mode, int(time.time() * 1000), *state, protocol.NOVA_2
                ).encode()
            for client in self._feedback.clients:
                self._feedback.send(client, self._packet)

    @property
    def _mode(self) -> Mode:
        if self._alarms:
            return Mode.ALARM
        if time.monotonic() < self._powered_at:
            return Mode.UNPOWERED
        if not self._arm.enabled:
            return Mode.DISABLED
        return Mode.RUNNING if time.monotonic() < self._arm.commanded_at + 0.05 else Mode.IDLE

    def _has(self, fault: str) -> bool:
        return self._faults.has(self._part, fault)

    def _raise_lasting_alarms(self) -> None:
        if self._faults.on_either_side("follower", "estop"):
            self._powered_at = math.inf
            self._stop(_ESTOP_ALARM)
        if self._has("alarm"):
            self._stop(int(self._faults.value(self._part, "alarm") or _COLLISION_ALARM))

    def _stop(self, *alarms: int) -> None:
        self._alarms.update(alarms)
        self._arm.enabled = False
        self._arm.brake()

    def _hear_dashboard(self, client: socket.socket, data: bytes) -> bytes:
        if client is not next(iter(self._dashboard.clients)):
            self._dashboard.send(client, protocol.OCCUPIED.encode())
            return b""
        return self._answer(self._dashboard, client, data, self._obey)

    def _hear_motion(self, client: socket.socket, data: bytes) -> bytes:
        return self._answer(self._motion, client, data, self._move)

    def _answer(
        self, port: Port, client: socket.socket, data: bytes, obey: Callable[[str, list[float]], tuple[int, str]]
    ) -> bytes:
        *requests, rest = data.decode("latin-1").split(")")
        for request in requests:
            name, _, parameters = request.strip().partition("(")
            if self._has("not_tcp"):
                port.send(client, protocol.NOT_TCP_MODE.encode())
                continue
            reply = Reply(
                *obey(name.lower(), protocol.numbers_in(re.sub(r"\b(gain|lookahead_time)=[^,]*", "", parameters))),
                f"{request.strip()})",
            )
            if port is self._dashboard or not self._has("quiet"):
                port.send(client, reply.encode())
        return rest.encode("latin-1")

    def _obey(self, name: str, numbers: list[float]) -> tuple[int, str]:
        match name, numbers:
            case "robotmode", []:
                return 0, str(int(self._mode))
            case "getangle", []:
                return 0, ",".join(f"{angle:.6f}" for angle in np.degrees(self._arm.joints))
            case "geterrorid", []:
                return 0, json.dumps([sorted(self._alarms), *[[]] * 6], indent="\t")
            case "enablerobot", _:
                if self._mode in (Mode.ALARM, Mode.UNPOWERED):
                    return -1, ""
                self._arm.brake()
                self._arm.enabled = True
            case "disablerobot", []:
                self._stop()
            case "resetrobot", []:
                self._arm.brake()
            case "emergencystop", _:
                self._powered_at = math.inf
                self._stop(49154)
            case "clearerror", []:
                self._alarms.clear()
                self._raise_lasting_alarms()
            case "poweron", []:
                self._powered_at = min(self._powered_at, time.monotonic() + _POWER_ON_S)
                self._alarms.discard(49154)
                self._raise_lasting_alarms()
            case "do" | "doexecute", [output, level] if 1 <= output <= 16:
                self.outputs = self.outputs & ~(1 << int(output) - 1) | bool(level) << int(output) - 1
            case _:
                return 0 if name in _HARMLESS else -10000, ""
        return 0, ""

    def _move(self, name: str, numbers: list[float]) -> tuple[int, str]:
        if name != "servoj":
            return 0 if name in _HARMLESS else -10000, ""
        self._arm.note_command()
        if len(numbers) not in (6, 7) or (len(numbers) == 7 and self._has("old_firmware")):
            return -20000, ""
        target, seconds = np.radians(numbers[:6]), [*numbers, 0.1][6]
        if not 0.02 <= seconds <= 3600:
            return -40007, ""
        if not self._arm.enabled:
            return -1, ""
        if (steps := np.abs(target - self._arm.target)).max() > _TOP_SPEED_RAD_S * seconds:
            self._stop(_OVERSPEED_ALARM + int(steps.argmax()))
        else:
            self._arm.aim(target, _TOP_SPEED_RAD_S, seconds)
        return 0, ""

    def _hear_http(self, client: socket.socket, data: bytes) -> bytes:
        if b"\r\n\r\n" not in data:
            return data
        versions = {
            "algorithm": "3.0",
            "servo": "2.0",
            "control": "3.5.2.0-a" if self._has("old_firmware") else "3.5.8.1-a",
        }
        body = json.dumps(versions if b"/settings/version" in data else {"name": "Nova 2"}, indent="\t").encode()
        self._http.send(client, b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        return b""
