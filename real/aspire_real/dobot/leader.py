"""A leader arm: eight Dynamixel servos and two buttons on one port."""

import struct

import numpy as np

from aspire.contracts.values import Floats
from aspire_real.devices import LeaderReading
from aspire_real.dobot import packets
from aspire_real.dobot.packets import Dynamixel, ServoPacket
from aspire_real.dobot.rig import DobotRig
from aspire_real.dobot.servo_port import ServoPort
from aspire_real.errors import Cause, RigError, UnsetError

TORQUE_REGISTER = 64
RAD_PER_TICK = np.pi / 2048
_BUTTON_TRIES = 3


class DobotLeader:
    """Opening and reading one writes nothing, so it stays locked or free as it was."""

    def __init__(self, rig: DobotRig, side: str) -> None:
        self._part, self._settings = f"{side}.leader", rig.arms[side].leader
        if not self._settings.port:
            raise UnsetError(self._part, f"arms.{side}.leader.port")
        if not self._settings.offsets_rad:
            raise UnsetError(self._part, f"arms.{side}.leader.offsets_rad")
        self._offsets, self._middle = np.array(self._settings.offsets_rad), np.mean(rig.arms[side].joint_limits_rad, 1)
        self._button_bytes = 4 if rig.button_sensor else 2
        self._port = ServoPort(
            self._part, self._settings.port, self._settings.baud, Dynamixel, rig.limits.feedback_age_s
        )

    def read(self) -> LeaderReading:
        settings = self._settings
        *raw, trigger = self._registers(settings.position_register, 4, [*settings.ids, settings.trigger_id])
        # A servo's count starts anywhere within a turn, so take the turn that the follower's joint can be in.
        joints = self._middle + _wrapped((np.array(raw) * RAD_PER_TICK - self._offsets) * settings.signs - self._middle)
        closed, opened = np.radians([settings.trigger_closed_deg, settings.trigger_open_deg])
        opening = _wrapped(trigger * RAD_PER_TICK - closed) / (opened - closed)
        return LeaderReading(joints, float(np.clip(opening, 0, 1)), self._buttons())

    def _buttons(self) -> frozenset[str]:
        for _ in range(_BUTTON_TRIES):
            reply = self._port.ask_bytes(packets.BUTTON_REQUEST, self._button_bytes)
            if len(reply) == self._button_bytes and (held := packets.decode_buttons(reply)) is not None:
                return held
        raise RigError(self._part, Cause.CORRUPT, "The buttons give no valid answer. Check them, and `button_sensor`.")

    def is_locked(self) -> bool:
        return any(self._registers(TORQUE_REGISTER, 1, list(self._settings.ids)))

    def lock(self, locked: bool) -> None:
        """Holds the leader still, or frees it, whereupon it drops unless somebody holds it."""
        for servo in (*self._settings.ids, self._settings.extra_id, self._settings.trigger_id):
            self._ask(ServoPacket(servo, packets.WRITE, struct.pack("<HB", TORQUE_REGISTER, locked)), [servo], 0)

    def close(self) -> None:
        self._port.close()

    def _registers(self, address: int, size: int, ids: list[int]) -> list[int]:
        request = ServoPacket(packets.BROADCAST, packets.SYNC_READ, struct.pack("<HH", address, size) + bytes(ids))
        return [int.from_bytes(data, "little", signed=True) for data in self._ask(request, ids, size)]

    def _ask(self, request: ServoPacket, ids: list[int], size: int) -> list[bytes]:
        replies = self._port.ask(request, ids)
        for reply in replies:
            if error := any(reply.data[:1]) and reply.data[0]:
                raise RigError(self._part, Cause.ALARM, f"Servo {reply.id} reports the error {error:#04x}.")
            if reply.code != packets.STATUS or len(reply.data) != size + 1:
                raise RigError(self._part, Cause.CORRUPT, f"Servo {reply.id} answered another question.")
        return [reply.data[1:] for reply in replies]


def _wrapped(angles: Floats | float) -> Floats:
    return np.asarray((angles + np.pi) % (2 * np.pi) - np.pi)
