"""The drivers against the twin: each fault is named by its part and its cause, and looking changes nothing."""

from contextlib import closing

import numpy as np
import pytest

from aspire.contracts.errors import InputError
from aspire_real.cameras import realsense
from aspire_real.cameras.realsense import Camera, list_cameras
from aspire_real.cameras.sources import camera_context
from aspire_real.dobot.controller import Dashboard, firmware
from aspire_real.errors import Cause, RigError
from aspire_real.settings import rig_settings
from aspire_real.station import Station
from rigs import DOBOT, PIPER, ROBOTS, at_home, eventually, home, settings, swung


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(realsense, "_EXPOSURE_SETTLES_S", 0)


def failure_of(rig):
    with pytest.raises(RigError) as caught, Station(rig) as station:
        for leader in station.leaders.values():
            leader.read()
    return caught.value.part, caught.value.cause


def test_opening_a_station_enables_and_commands_nothing(twin):
    before = twin.truth()
    with Station(settings(twin)) as station:
        joints = station.monitor.read().joints
        [leader.read() for leader in station.leaders.values()]
    assert np.allclose(joints, [arm.joints for arm in before.followers.values()], atol=1e-4)
    assert [(arm.enabled, arm.commands) for arm in twin.truth().followers.values()] == [(False, 0)] * 2
    assert twin.truth().leaders == before.leaders


@pytest.mark.parametrize("robot", ROBOTS)
def test_shipped_settings_name_nothing_to_contact(robot):
    with pytest.raises(InputError, match=r"arms\.left\.(address|can)"):
        Station(rig_settings(robot))


@pytest.mark.parametrize(
    ("robot", "part", "fault", "named", "cause"),
    [
        (DOBOT, "right.follower", "unplugged", "", Cause.UNREACHABLE),
        (DOBOT, "right.follower", "not_tcp", "", Cause.WRONG_MODE),
        (DOBOT, "right.follower", "estop", "left.follower", Cause.EMERGENCY_STOP),
        (DOBOT, "right.follower", "alarm", "", Cause.ALARM),
        (DOBOT, "right.gripper", "unplugged", "", Cause.ABSENT),
        (DOBOT, "left.gripper", "swapped", "", Cause.SILENT),
        (DOBOT, "right.leader", "unplugged", "", Cause.ABSENT),
        (PIPER, "right.follower", "adapter_unplugged", "", Cause.ABSENT),
        (PIPER, "right.follower", "unplugged", "", Cause.SILENT),
        (PIPER, "right.follower", "estop", "", Cause.EMERGENCY_STOP),
        (PIPER, "right.follower", "alarm", "", Cause.ALARM),
        (PIPER, "right.gripper", "alarm", "", Cause.ALARM),
        (PIPER, "right.leader", "adapter_unplugged", "", Cause.ABSENT),
    ],
)
def test_a_fault_is_named(twin_of, robot, part, fault, named, cause):
    twin = twin_of(robot)
    twin.inject(part, fault)
    assert failure_of(settings(twin)) == (named or part, cause)


def test_one_dead_leader_servo_is_named_and_no_old_angle_is_served(dobot):
    with Station(settings(dobot)) as station:
        dobot.move_leader("left", target := home(dobot.rig) + 0.3, 0.25, seconds=0)
        reading = station.leaders["left"].read()
        assert np.allclose(reading.joints, target, atol=0.001) and reading.opening == pytest.approx(0.25, abs=0.01)
        dobot.inject("left.leader", "silent", 5)
        with pytest.raises(RigError, match="servo 5 "):
            station.leaders["left"].read()


def test_a_rig_has_one_owner(twin):
    with Station(settings(twin)):
        assert failure_of(settings(twin)) == ("left.follower", Cause.BUSY)


def test_another_program_on_the_dashboard_is_recognised(dobot):
    with closing(Dashboard("vendor", dobot.rig.arms["left"].link)) as other:
        eventually(lambda: other.ask("RobotMode()"))
        assert failure_of(settings(dobot)) == ("left.follower", Cause.BUSY)


def test_an_emergency_stop_outlasts_its_button_until_the_operator_recovers(dobot):
    dobot.inject("left.follower", "estop")
    dobot.undo("left.follower", "estop")
    assert failure_of(settings(dobot)) == ("left.follower", Cause.EMERGENCY_STOP)
    for side in dobot.rig.sides:
        with closing(Dashboard(side, dobot.rig.arms[side].link)) as dashboard:
            dashboard.ask("ClearError()")
            dashboard.ask("PowerOn()")
            eventually(lambda dashboard=dashboard: dashboard.ask("RobotMode()") == [4])
    dobot.inject("left.follower", "quiet")
    with at_home(dobot) as station:
        assert station.monitor.move(swung(dobot.rig, 0.05), {}) == "arrived"


def test_firmware_versions(dobot, piper):
    assert firmware("left.follower", dobot.rig.arms["left"].link) == (3, 5, 8, 1)
    with Station(settings(piper)) as station:
        assert station.followers["left"].bus.firmware() == "S-V1.8-2"


def test_a_piper_does_not_leap_to_an_old_target_when_it_is_enabled(piper):
    with at_home(piper):
        pass
    piper.inject("left.follower", "estop")
    eventually(lambda: piper.truth().followers["left"].joints[1] < home(piper.rig)[1] - 0.05)
    piper.undo("left.follower", "estop")
    with Station(settings(piper)) as station:
        station.monitor.allow()
        arm = piper.truth().followers["left"]
    assert arm.enabled and np.allclose(arm.target, arm.joints, atol=0.02) and not arm.falls


def test_frames_are_upright_and_metric_at_each_cameras_own_depth_unit(twin):
    with camera_context(twin.rig) as context:
        settings = twin.rig.cameras["agentview"]
        assert settings.serial.startswith("0") and settings.serial in [c.serial for c in list_cameras(context)]
        with closing(Camera(context, "agentview", settings)) as camera:
            shot = camera.capture()
    assert shot.depth_unit_m == pytest.approx(0.0001 if twin.rig.robot == DOBOT else 0.001)
    rows, columns = np.nonzero((shot.rgb[..., 0] > 240) & (shot.rgb[..., 1] < 20) & (shot.depth > 0))
    rays = np.linalg.solve(shot.intrinsics, [columns, rows, np.ones(len(rows))])
    pose = settings.pose.as_matrix()
    top = np.median(pose[:3, :3] @ (rays * shot.depth[rows, columns] * shot.depth_unit_m) + pose[:3, 3:], axis=1)
    assert np.allclose(top, np.add(twin.truth().objects["red cube"], [0, 0, 0.02]), atol=0.004)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("unplugged", Cause.ABSENT),
        ("replaced", Cause.ABSENT),
        ("usb2", Cause.NO_SUCH_STREAM),
        ("frozen", Cause.FROZEN),
        ("silent", Cause.SILENT),
    ],
)
def test_a_camera_fault_is_named(dobot, fault, cause, monkeypatch):
    monkeypatch.setattr(realsense, "_WAIT_MS", 300 if fault == "silent" else 30_000)
    dobot.inject("camera.agentview", fault)
    with camera_context(dobot.rig) as context, pytest.raises(RigError) as caught:  # noqa: SIM117
        with closing(Camera(context, "agentview", dobot.rig.cameras["agentview"])) as camera:
            camera.capture()
    assert (caught.value.part, caught.value.cause) == ("camera.agentview", cause)


def test_lens_distortion_is_taken_out():
    lens = realsense.rs.intrinsics()
    lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy = 640, 480, 400, 400, 322, 236
    lens.model, lens.coeffs = realsense.rs.distortion.brown_conrady, [-0.05, 0.06, 0, 0, -0.02]
    x, y = realsense._straightening(lens)
    r2 = (278 / 400) ** 2 + (186 / 400) ** 2
    scale = 1 - 0.05 * r2 + 0.06 * r2**2 - 0.02 * r2**3
    assert (x[50, 600], y[50, 600]) == pytest.approx((322 + 278 * scale, 236 - 186 * scale), abs=0.02)


def test_the_twin_lists_the_valid_faults(dobot):
    with pytest.raises(InputError, match="Did you mean 'estop'"):
        dobot.inject("left.follower", "e-stop")
