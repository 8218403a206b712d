"""The X-Trainer's grippers and leaders, on serial ports."""

import struct

import numpy as np

from aspire_real.dobot import gripper, leader, packets
from aspire_real.dobot.packets import Dynamixel, Feetech, ServoPacket
from aspire_real.dobot.rig import DobotRig
from aspire_real.twin.faults import Faults
from aspire_real.twin.wires import Selector, Terminal
from aspire_real.twin.world import World

OTHER_SIDE = {"left": "right", "right": "left"}


class GripperServo:
    """A Feetech servo, as a table of registers."""

    def __init__(self, world: World, rig: DobotRig, side: str, faults: Faults, selector: Selector) -> None:
        self._arm, self._rig, self._side, self._faults = world.arms[side], rig, side, faults
        self._part, self._settings = f"{side}.gripper", rig.arms[side].gripper
        self._terminal = Terminal(selector, self._hear, self._settings.baud)
        self._parser, self.registers = Feetech(), bytearray(256)
        struct.pack_into("<H", self.registers, gripper.TORQUE_LIMIT_REGISTER, 1000)

    def rewire(self) -> None:
        side = OTHER_SIDE[self._side] if self._faults.on_either_side("gripper", "swapped") else self._side
        self._terminal.plug(None if self._faults.has(self._part, "unplugged") else self._rig.arms[side].gripper.port)

    def _hear(self, data: bytes) -> None:
        settings, travel = self._settings, self._settings.open - self._settings.closed
        for request in self._parser.feed(data):
            if request.id != settings.id or self._faults.has(self._part, "silent"):
                continue
            reply, address = b"", int.from_bytes(request.data[:1])
            struct.pack_into(
                "<H", self.registers, gripper.POSITION_REGISTER, round(settings.closed + self._arm.opening * travel)
            )
            if request.code == packets.READ:
                reply = bytes(self.registers[address:][: int.from_bytes(request.data[1:2])])
            elif request.code == packets.WRITE:
                self.registers[address : address + len(request.data) - 1] = request.data[1:]
                if address <= gripper.GOAL_REGISTER + 1 < address + len(request.data) - 1:
                    (goal,) = struct.unpack_from("<H", self.registers, gripper.GOAL_REGISTER + 1)
                    self._arm.gripper_target = min(max((goal - settings.closed) / travel, 0), 1)
            self._terminal.write(Feetech.encode(ServoPacket(settings.id, 0, reply)))


class LeaderServos:
    """Eight Dynamixel servos, and the buttons that share their port."""

    def __init__(self, world: World, rig: DobotRig, side: str, faults: Faults, selector: Selector) -> None:
        self._leader, self._rig, self._side, self._faults = world.leaders[side], rig, side, faults
        self._part, self._settings = f"{side}.leader", rig.arms[side].leader
        self._terminal, self._parser = Terminal(selector, self._hear, self._settings.baud), Dynamixel()
        ids = *self._settings.ids, self._settings.trigger_id, self._settings.extra_id
        self._registers = {servo: bytearray(256) for servo in ids}
        for registers in self._registers.values():
            struct.pack_into("<H4xB", registers, 0, 1200, 52)  # The model and the firmware.
            registers[leader.TORQUE_REGISTER] = 1

    def rewire(self) -> None:
        side = OTHER_SIDE[self._side] if self._faults.on_either_side("leader", "swapped") else self._side
        self._terminal.plug(None if self._faults.has(self._part, "unplugged") else self._rig.arms[side].leader.port)
        self._measure()

    def _hear(self, data: bytes) -> None:
        dead = self._faults.value(self._part, "silent")
        if self._faults.has(self._part, "silent") and dead is None:
            return
        if data == packets.BUTTON_REQUEST:
            self._terminal.write(packets.encode_buttons(self._leader.buttons, self._rig.button_sensor))
            return
        for request in self._parser.feed(data):
            if not self._faults.has(self._part, "frozen"):
                self._measure()
            asked = request.data[4:] if request.code == packets.SYNC_READ else [request.id]
            present = [servo for servo in asked if servo in self._registers and servo != dead]
            replies = (ServoPacket(servo, packets.STATUS, b"\0" + self._obey(servo, request)) for servo in present)
            self._terminal.write(b"".join(map(Dynamixel.encode, replies)))

    def _obey(self, servo: int, request: ServoPacket) -> bytes:
        registers, address = self._registers[servo], int.from_bytes(request.data[:2], "little")
        if request.code == packets.PING:
            return bytes(registers[:2] + registers[6:7])
        if request.code == packets.WRITE:
            registers[address : address + len(request.data) - 2] = request.data[2:]
            self._leader.locked = all(each[leader.TORQUE_REGISTER] for each in self._registers.values())
            return b""
        return bytes(registers[address:][: int.from_bytes(request.data[2:4], "little")])

    def _measure(self) -> None:
        settings, (*joints, opening) = self._settings, self._leader.pose
        trigger = np.radians(
            settings.trigger_closed_deg + opening * (settings.trigger_open_deg - settings.trigger_closed_deg)
        )
        raw = [*np.multiply(joints, settings.signs) + np.array(settings.offsets_rad), trigger]
        for registers, angle in zip(self._registers.values(), raw, strict=False):
            struct.pack_into("<i4xi", registers, 132, *[round(angle / leader.RAD_PER_TICK)] * 2)
