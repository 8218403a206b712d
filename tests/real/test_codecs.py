"""Our codecs against the makers' reference frames and SDKs, and our parsers against cut and corrupt streams."""

import math
import struct
import uuid
from contextlib import closing

import can
import dynamixel_sdk
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from piper_sdk import C_PiperForwardKinematics, C_PiperInterface_V2

from aspire.scene.chains import link_frames
from aspire_real.bodies import chains_of
from aspire_real.devices import Poller
from aspire_real.dobot import packets, protocol
from aspire_real.dobot.leader import DobotLeader
from aspire_real.dobot.packets import Dynamixel, Feetech, ServoPacket
from aspire_real.dobot.protocol import Packet, PacketParser, Reply, ReplyParser
from aspire_real.piper import frames, slcan
from aspire_real.piper.arms import PiperFollower
from aspire_real.piper.frames import Frame
from aspire_real.settings import rig_settings
from rigs import DOBOT, PATIENT, PIPER, eventually, home, settings


@pytest.mark.parametrize(
    ("codec", "packet", "text"),
    [
        (Feetech, (21, 1), "FF FF 15 02 01 E7"),
        (Feetech, (21, 0), "FF FF 15 02 00 E8"),
        (Feetech, (21, 3, struct.pack("<BH", 48, 300)), "FF FF 15 05 03 30 2C 01 85"),
        (Feetech, (21, 3, struct.pack("<BBHHH", 41, 0, 3055, 0, 4096)), "FF FF 15 0A 03 29 00 EF 0B 00 00 00 10 AA"),
        (Feetech, (21, 2, bytes([56, 2])), "FF FF 15 04 02 38 02 AA"),
        (Feetech, (21, 0, struct.pack("<H", 2048)), "FF FF 15 04 00 00 08 DE"),
        (Dynamixel, (1, 1), "FF FF FD 00 01 03 00 01 19 4E"),
        (Dynamixel, (1, 3, struct.pack("<HB", 64, 1)), "FF FF FD 00 01 06 00 03 40 00 01 DB 66"),
        (Dynamixel, (1, 0x55, b"\0"), "FF FF FD 00 01 04 00 55 00 A1 0C"),
        (
            Dynamixel,
            (0xFE, 0x82, struct.pack("<HH7B", 140, 4, 1, 2, 4, 5, 6, 7, 8)),
            "FF FF FD 00 FE 0E 00 82 8C 00 04 00 01 02 04 05 06 07 08 3D 0B",
        ),
        (Dynamixel, (1, 0x55, struct.pack("<Bi", 0, 2048)), "FF FF FD 00 01 08 00 55 00 00 08 00 00 1C 38"),
    ],
)
def test_reference_servo_packets(codec, packet, text):
    assert codec.encode(ServoPacket(*packet)) == bytes.fromhex(text)
    assert codec().feed(bytes.fromhex(text)) == [ServoPacket(*packet)]


def test_reference_buttons():
    for text, held in {"11EE": "", "01FE": "A", "10EF": "B"}.items():
        assert packets.decode_buttons(bytes.fromhex(text)) == set(held)
    assert packets.decode_buttons(bytes.fromhex("11EE01FE")) == {"sensor"}
    assert packets.decode_buttons(bytes.fromhex("11EF")) is packets.decode_buttons(b"\x11") is None


def test_reference_can_frames():
    ours = [
        frames.ENABLE_ALL,
        frames.mode_frame(50),
        frames.mode_frame(100, fast_follow=True),
        *frames.joint_frames(frames.JOINT_TARGETS, np.radians([10, 45, -30, 0, -1.5, 120])),
        frames.gripper_frame(frames.GRIPPER_TARGET, 0.05, 1, 1),
    ]
    assert [f"{frame.id:X} {frame.data.hex().upper()}" for frame in ours] == [
        *("471 0702000000000000", "151 0101320000000000", "151 010164AD00000000", "155 000027100000AFC8"),
        *("156 FFFF8AD000000000", "157 FFFFFA240001D4C0", "159 0000C35003E80100"),
    ]


def test_reference_nova_text_and_feedback():
    command = protocol.servo_j([0, 0, -90, 0, 90, 0.5], 0.03, 500)
    assert command == b"ServoJ(0.000000,0.000000,-90.000000,0.000000,90.000000,0.500000,0.030000,gain=500)"
    stream = b"0,{5},RobotMode();-10000,{},Mov(1,2);0,{},SetTool(1,{0,0,197});0,{[\n\t[116], [],[]]},GetErrorID();"
    replies = ReplyParser().feed(stream + b"Control Mode Is Not Tcp")
    assert [(r.error, protocol.numbers_in(r.values)) for r in replies[:4]] == [
        (0, [5]),
        (-10000, []),
        (0, []),
        (0, [116]),
    ]
    assert replies[4] == protocol.NOT_TCP_MODE
    raw = bytearray(1440)
    fields = {0: ("<H", 1440), 16: ("<Q", 4), 24: ("<Q", 9), 32: ("<Q", 77), 48: ("<Q", 0x0123456789ABCDEF)}
    fields |= {432: ("<6d", 1, 2, 3, 4, 5, 6), 1026: ("B", 1), 1029: ("B", 1), 1031: ("B", 101)}
    for offset, (layout, *values) in fields.items():
        struct.pack_into(layout, raw, offset, *values)
    assert PacketParser().feed(bytes(raw)) == [Packet(4, 9, 77, (1, 2, 3, 4, 5, 6), True, True, 101)]


def flange_mm(robot, joints):
    chain = chains_of(rig_settings(robot, {"arms": {"left": {"base_yaw_deg": 0}}}))["primary"]
    flange = link_frames(chain, np.array(joints, float))[6]
    return 1000 * flange[:3, 3], 1000 * (flange[:3, 3] + 0.2 * flange[:3, 2])


@pytest.mark.parametrize(
    ("degrees", "flange", "tip"),
    [
        ((0, 0, 0, 0, 0, 0), (0, -205.5, 848.4), (0, -405.5, 848.4)),
        ((-90, 0, -90, 0, 90, 90), (-117.5, -345, 415.4), (-117.5, -345, 215.4)),
        ((90, 0, 90, 0, -90, -90), (117.5, -345, 415.4), (117.5, -345, 215.4)),
        ((-90, 30, -110, 20, 90, 90), (-117.5, -229.5, 488.7), (-117.5, -329.5, 315.5)),
        ((90, -30, 110, -20, -90, -90), (117.5, -229.5, 488.7), (117.5, -329.5, 315.5)),
    ],
)
def test_reference_nova_poses(degrees, flange, tip):
    assert np.allclose(flange_mm(DOBOT, np.radians(degrees)), [flange, tip], atol=0.1)


def test_piper_poses_agree_with_the_references_and_the_sdk():
    assert np.allclose(flange_mm(PIPER, np.zeros(6))[0], (56.128, 0, 213.266), atol=0.01)
    assert np.allclose(flange_mm(PIPER, (0.2, 1, -0.8, 0.3, 0.5, -0.4))[0], (199.507, 53.597, 324.718), atol=0.01)
    for joints in np.random.default_rng(0).uniform(-1.5, 1.5, (10, 6)):
        assert np.allclose(
            flange_mm(PIPER, joints)[0], C_PiperForwardKinematics().CalFK(list(joints))[-1][:3], atol=0.01
        )


@pytest.fixture(scope="module")
def sdk():
    """The maker's SDK, and another end of its bus, which exists only in this process."""
    name = uuid.uuid4().hex
    arm = C_PiperInterface_V2(name, judge_flag=False, can_auto_init=False)
    arm.CreateCanBus(name, bustype="virtual")
    arm.ConnectPort(piper_init=False)
    with can.Bus(name, "virtual") as bus:
        yield arm, bus
    arm.DisconnectPort()


MILLIDEGREES = st.lists(st.integers(-180_000, 180_000), min_size=6, max_size=6)


@given(MILLIDEGREES, st.integers(0, 70_000), st.integers(0, 5000), st.integers(0, 100), st.booleans())
def test_piper_commands_are_the_sdks(sdk, angles, width, effort, percent, fast):
    arm, bus = sdk
    arm.EnableArm(7)
    arm.MotionCtrl_2(1, 1, percent, 0xAD * fast)
    arm.JointCtrl(*angles)
    arm.GripperCtrl(width, effort, 1, 0)
    assert [(message.arbitration_id, bytes(message.data)) for message in iter(lambda: bus.recv(0), None)] == [
        frames.ENABLE_ALL,
        frames.mode_frame(percent, fast),
        *frames.joint_frames(frames.JOINT_TARGETS, np.radians(angles) / 1000),
        frames.gripper_frame(frames.GRIPPER_TARGET, width / 1e6, effort / 1000, 1),
    ]


def test_the_sdk_and_our_driver_read_the_twins_feedback_alike(sdk, piper):
    """It also runs our driver on another of python-can's interfaces than the twin's."""
    arm, bus = sdk
    with closing(PiperFollower(settings(piper), "left")) as follower:
        follower.engage(1.0)
        follower.send(np.array([0.1, 0.2, -0.3, 0.15, -0.25, 0.05]))
        eventually(lambda: follower.read().joints[2] < -0.299)
        heard = follower.bus.listen()[0]
    rig = rig_settings(
        PIPER, {"can_interface": "virtual", "arms": {"left": {"can": bus.channel_id}}, "limits": PATIENT}
    )

    def repeat():
        for frame_id, data in heard.items():
            bus.send(can.Message(arbitration_id=frame_id, is_extended_id=False, data=data))

    with closing(Poller(repeat)), closing(PiperFollower(rig, "left")) as follower:
        ours, opening = follower.read(), follower.read_gripper()
        follower.grip(0.5)
        assert eventually(lambda: bus.recv(0)).data == frames.gripper_frame(frames.GRIPPER_TARGET, 0.035, 1, 1).data
        eventually(lambda: all(arm.GetArmEnableStatus()) and arm.GetArmJointMsgs().joint_state.joint_6)
    theirs = [getattr(arm.GetArmJointMsgs().joint_state, f"joint_{n}") for n in range(1, 7)]
    assert np.allclose(np.radians(theirs) / 1000, ours.joints) and ours.ready
    assert arm.GetArmGripperMsgs().gripper_state.grippers_angle == round(opening * 70_000)
    assert arm.GetArmStatus().arm_status.ctrl_mode == frames.CAN_CONTROL


class Wire(dynamixel_sdk.PortHandler):
    """Keeps what the SDK writes, and gives it something to read."""

    def clearPort(self):  # noqa: N802
        self.written = b""

    def writePort(self, packet):  # noqa: N802
        self.written = bytes(packet)
        return len(packet)

    def readPort(self, length):  # noqa: N802
        taken, self.waiting = self.waiting[:length], self.waiting[length:]
        return taken


PAYLOADS = st.lists(st.sampled_from([b"\xff\xff\xfd", b"\xff", b"\xfd"]) | st.binary(max_size=3), max_size=6).map(
    b"".join
)


@given(st.integers(0, 252), st.integers(0, 200), PAYLOADS)
def test_dynamixel_packets_are_the_sdks(servo, address, data):
    handler, wire = dynamixel_sdk.PacketHandler(2.0), Wire("")
    handler.writeTxOnly(wire, servo, address, len(data), list(data))
    written = list(wire.written)
    if b"\xff\xff\xfd" in data:  # This release works the stuffing out, and then sends the packet without it.
        written = handler.addStuffing(written)
        written[-2:] = struct.pack("<H", handler.updateCRC(0, written, len(written) - 2))
    assert bytes(written) == Dynamixel.encode(ServoPacket(servo, packets.WRITE, struct.pack("<H", address) + data))
    wire.waiting = Dynamixel.encode(ServoPacket(servo, packets.STATUS, b"\0" + data))
    wire.setPacketTimeoutMillis(10_000)
    read, result, error = handler.readRx(wire, servo, len(data))
    assert (bytes(read), result, error) == (data, 0, 0)


def test_the_dynamixel_sdk_and_our_driver_read_the_twins_leader_alike(dobot, monkeypatch):
    monkeypatch.setattr(dynamixel_sdk.port_handler, "LATENCY_TIMER", 1000)
    dobot.move_leader("left", home(dobot.rig) + 0.2, seconds=0)
    leader = dobot.rig.arms["left"].leader
    with closing(DobotLeader(settings(dobot), "left")) as ours:
        joints = ours.read().joints
    port, handler = dynamixel_sdk.PortHandler(leader.port), dynamixel_sdk.PacketHandler(2.0)
    assert port.openPort() and handler.ping(port, 1) == (1200, 0, 0)
    group = dynamixel_sdk.GroupSyncRead(port, handler, 140, 4)
    assert all(map(group.addParam, leader.ids)) and group.txRxPacket() == 0
    ticks = np.array([group.getData(servo, 140, 4) for servo in leader.ids], np.uint32).view(np.int32)
    port.closePort()
    assert np.allclose((ticks * math.pi / 2048 - leader.offsets_rad) * leader.signs, joints)


SERVO_PACKETS = st.builds(ServoPacket, st.integers(0, 252), st.integers(0, 0x83), PAYLOADS)
ANGLES = st.tuples(*[st.floats(-360, 360)] * 6)
STREAMS = {
    "feetech": (
        Feetech,
        Feetech.encode,
        st.builds(ServoPacket, st.integers(0, 252), st.integers(0, 3), st.binary(max_size=8)),
    ),
    "dynamixel": (Dynamixel, Dynamixel.encode, SERVO_PACKETS),
    "can": (slcan.LineParser, slcan.encode, st.builds(Frame, st.integers(0, 0x7FF), st.binary(min_size=8, max_size=8))),
    "replies": (
        ReplyParser,
        Reply.encode,
        st.builds(
            Reply, st.integers(-40007, 0), st.text("0123456789.,[]-"), st.sampled_from(["A()", "SetTool(1,{2,3})"])
        ),
    ),
    "feedback": (
        PacketParser,
        Packet.encode,
        st.builds(Packet, *[st.integers(0, 2**40)] * 3, ANGLES, st.booleans(), st.booleans(), st.just(101)),
    ),
}


def parsed(parser, stream, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(stream)), max_size=12)))
    return [
        found for start, end in zip([0, *cuts], [*cuts, None], strict=True) for found in parser.feed(stream[start:end])
    ]


@pytest.mark.parametrize("kind", STREAMS)
@given(st.data())
def test_split_and_merged_packets_are_all_found(kind, data):
    parser, encode, messages = STREAMS[kind]
    sent = data.draw(st.lists(messages, max_size=5))
    assert parsed(parser(), b"".join(map(encode, sent)), data) == sent


@pytest.mark.parametrize("kind", STREAMS)
@given(st.data())
def test_a_parser_finds_its_feet_after_corrupt_bytes(kind, data):
    parser, encode, messages = STREAMS[kind]
    victim, *later = data.draw(st.lists(messages, min_size=3, max_size=3))
    spoilt = bytearray(encode(victim))
    at = data.draw(st.integers(0, len(spoilt) - 1))
    spoilt[at : at + data.draw(st.integers(1, 2000))] = data.draw(st.binary(max_size=20))
    found = parsed(parser(), data.draw(st.binary(max_size=50)) + bytes(spoilt) + b"".join(map(encode, later)), data)
    assert found[-1] == later[-1]


@pytest.mark.parametrize("kind", ["feetech", "dynamixel"])
@given(st.data())
def test_a_flipped_bit_never_passes_a_checksum(kind, data):
    parser, encode, messages = STREAMS[kind]
    raw = bytearray(encode(data.draw(messages)))
    raw[data.draw(st.integers(0, len(raw) - 1))] ^= 1 << data.draw(st.integers(0, 7))
    assert parser().feed(bytes(raw)) == []


def test_feedback_with_impossible_joints_is_dropped():
    for angle in (math.nan, 1e9):
        assert PacketParser().feed(Packet(0, 5, 1, (angle,) * 6, True, False, 101).encode()) == []
