"""Every limit, each by a motion that it alone stops. How soon is measured in benchmarks/real_stops.py."""

import re
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from aspire_real.errors import Cause, MotionRefusedError, RigError
from aspire_real.piper.rig import PiperRig
from aspire_real.safety.envelope import Envelope
from aspire_real.safety.steering import Steering
from aspire_real.safety.timing import retime
from aspire_real.settings import SafetyLimits, rig_settings
from aspire_real.station import Station
from aspire_real.twin.control import start_twin
from rigs import DOBOT, PIPER, at_home, eventually, home, in_mid_motion, settings, swung


def commands(twin):
    return [arm.commands for arm in twin.truth().followers.values()]


def stop_of(station, motion):
    with pytest.raises(RigError) as caught:
        station.monitor.move(motion, {})
    return caught.value.part, caught.value.cause


def test_every_limit_is_set_by_some_test():
    tests = "".join(file.read_text() for file in Path(__file__).parent.glob("test_*.py"))
    assert [name for name in SafetyLimits.model_fields if not re.search(rf"\b{name}(=|\": )", tests)] == []


def test_nothing_moves_until_the_operator_allows_it(twin):
    before = commands(twin)
    with Station(settings(twin)) as station:
        for waypoints, grippers in ((swung(twin.rig, 0.1), {}), ({}, {"left": np.zeros(1)})):
            with pytest.raises(MotionRefusedError, match="--allow-motion"):
                station.monitor.move(waypoints, grippers)
    assert commands(twin) == before and not twin.truth().followers["left"].enabled


LEFT_HOME = np.array([-1.5708, 0, -1.5708, 0, 1.5708, 1.5708])
REACHING = np.array([0.25, -0.35, 0.5, -0.15, 0, 0])


@pytest.mark.parametrize(
    ("limit", "left", "right", "limits"),
    [
        ("arms.left.joint_limits_rad", [0, 0, 0, 0, 0, 3.2], 0, {}),
        ("arms.right.workspace_m", 0, [1.4, 0, 0, 0, 0, 0], {}),
        ("limits.table_height_m", [0, -0.2, 0, 0.2, 0, 0], 0, {"table_height_m": 0.2}),
        ("limits.arm_gap_m", REACHING, 0, {"arm_gap_m": 0.2}),
        ("joint_limits_rad", np.nan, 0, {}),
    ],
)
def test_a_path_is_refused_whole_even_if_only_its_middle_passes_a_limit(dobot, limit, left, right, limits):
    with at_home(dobot, **limits) as station:
        before, rig = commands(dobot), dobot.rig
        paths = {
            side: home(rig, side) + np.array([np.zeros(6) + way, np.zeros(6)])
            for side, way in (("left", left), ("right", right))
        }
        with pytest.raises(MotionRefusedError) as caught:
            station.monitor.move(paths, {"left": np.zeros(2)})
        assert (
            caught.value.limit == limit and commands(dobot) == before and dobot.truth().followers["left"].opening > 0.9
        )
        assert station.monitor.move(swung(rig, 0.03, joint=6), {}) == "arrived"


def test_a_hand_is_kept_from_its_own_arm():
    anywhere = {"workspace_m": [[-2, 2]] * 3}
    envelope = Envelope(rig_settings(PIPER, {"one_arm": True, "arms": {"left": anywhere}}))
    with pytest.raises(MotionRefusedError, match="self-collision"):
        envelope.check(np.array([[[0, 0.75, -0.6, 0, 0.95, 0]], [[0, 0.1, -0.05, 0, 1.2, 0]]]))


def test_an_arm_outside_the_envelope_may_come_back_but_go_no_further():
    envelope, below = (
        Envelope(rig_settings(DOBOT, {"one_arm": True, "limits": {"table_height_m": 0.23}})),
        np.eye(6)[1] * -0.1,
    )
    envelope.check(np.array([[LEFT_HOME], [LEFT_HOME - below]]))
    with pytest.raises(MotionRefusedError, match="table"):
        envelope.check(np.array([[LEFT_HOME], [LEFT_HOME + below]]))


@given(
    arrays(float, st.tuples(st.integers(2, 12), st.just(3)), elements=st.floats(-1, 1)),
    st.sampled_from([1, 0.1, 0.003]),
    st.sampled_from([0.01, 0.03]),
    st.floats(0.1, 2.3),
    st.floats(0.5, 5),
)
def test_any_path_is_timed_within_speed_and_acceleration_and_keeps_to_its_corners(
    corners, size, period, speed, acceleration
):
    corners = corners * size
    setpoints, heading_for = retime(corners, 0.05, period, speed, acceleration, 1e4)
    path = np.vstack([corners[:1], corners[:1], setpoints, setpoints[-1:]])
    assert np.abs(np.diff(path, axis=0)).max() <= speed * period
    assert np.abs(np.diff(path, 2, axis=0)).max() <= acceleration * period**2
    assert (path[-1] == corners[-1]).all() and heading_for[-1] == len(corners) - 2
    assert np.abs(path[:, None] - corners).max(axis=2).min(axis=0).max() < 0.012 + speed * period / 2
    assert len(setpoints) * period >= 0.05 * (len(corners) - 1)


@pytest.mark.parametrize(
    ("limits", "until_contact", "speed", "acceleration"),
    [
        ({"speed_rad_s": 0.2}, False, 0.2, 5),
        ({"acceleration_rad_s2": 0.6}, False, 2, 0.6),
        ({"contact_speed_rad_s": 0.2}, True, 0.2, 5),
    ],
)
def test_what_is_sent_keeps_to_the_speed_and_the_acceleration(dobot, limits, until_contact, speed, acceleration):
    with at_home(dobot, **limits) as station:
        monitor, sent = station.monitor, [station.monitor.commanded.joints]
        monitor.on_cycle = lambda: sent.append(monitor.commanded.joints)
        assert monitor.move(swung(dobot.rig, 0.12), {}, until_contact=until_contact) == "arrived"
    assert np.abs(np.diff(sent, axis=0)).max() / 0.03 <= speed
    assert np.abs(np.diff(sent, 2, axis=0)).max() / 0.03**2 <= acceleration
    assert dobot.truth().followers["left"].joints[0] == pytest.approx(home(dobot.rig)[0] + 0.12, abs=0.01)


def test_steering_never_leaves_the_envelope_or_its_acceleration_whatever_the_goal():
    rig, random = rig_settings(DOBOT), np.random.default_rng(0)
    envelope, start = Envelope(rig), np.array([home(rig, side) for side in rig.sides])
    steering, path, refusals = Steering(envelope, 0.03, 3.5), [start, start], set()
    for number in range(12):
        goal = start + (random.uniform(-1.5, 1.5, (2, 6)) if number % 3 else [2 * REACHING, -2 * REACHING])
        for _ in range(60):
            path.append(steering.step(path[-1], goal, np.array([1.1, 1.1])))
            refusals.add(steering.held_back and steering.held_back.limit.split(".")[-1])
    assert refusals >= {None, "workspace_m", "arm_gap_m"}
    assert np.abs(np.diff(path, axis=0)).max() <= 1.1 * 0.03 + 1e-9
    assert np.abs(np.diff(path, 2, axis=0)).max() <= 3.5 * 0.03**2 + 1e-9
    assert envelope._excess(np.array(path)).max() < 0.001  # Of the margin that commands keep from each limit.


@pytest.mark.parametrize(
    ("robot", "part", "fault", "cause"),
    [
        (DOBOT, "left.follower", "unplugged", Cause.SILENT),
        (DOBOT, "left.follower", "frozen", Cause.FROZEN),
        (DOBOT, "left.follower", "estop", Cause.EMERGENCY_STOP),
        (DOBOT, "left.gripper", "unplugged", Cause.ABSENT),
        (PIPER, "left.follower", "unplugged", Cause.SILENT),
        (PIPER, "left.follower", "adapter_unplugged", Cause.ABSENT),
        (PIPER, "left.follower", "estop", Cause.EMERGENCY_STOP),
    ],
)
def test_a_fault_stops_both_arms_and_nothing_is_retried(twin_of, robot, part, fault, cause):
    twin = twin_of(robot)
    with at_home(twin, feedback_age_s=0.5, speed_rad_s=0.2, tracking_rad=0.3) as station:
        both = swung(twin.rig, 0.6, joint=6) | swung(twin.rig, 0.6, "right", joint=6)
        with in_mid_motion(twin, lambda: twin.inject(part, fault)):
            named = stop_of(station, both)
        assert named == (part, cause) or (fault, named[1]) in (
            ("estop", cause),
            ("adapter_unplugged", Cause.UNREACHABLE),
        )
        twin.undo(part, fault)
        time.sleep(0.2)
        before = commands(twin)
        assert stop_of(station, both) == named
    right = twin.truth().followers["right"]
    assert commands(twin) == before and right.target[5] < both["right"][0, 5] - 0.1
    assert not right.falls and (right.enabled or (robot, fault) == (DOBOT, "estop"))


def test_a_blocked_joint_is_named_and_relieved(twin):
    with at_home(twin, tracking_rad=0.02, lag_s=0.5, speed_rad_s=0.3) as station:
        with in_mid_motion(twin, lambda: twin.inject("left.follower", "blocked", 6)):
            assert stop_of(station, swung(twin.rig, 0.8, joint=6)) == ("left.follower", Cause.NOT_FOLLOWING)
        assert "Joint 6" in station.monitor.fault.detail
        eventually(lambda: np.allclose((arm := twin.truth().followers["left"]).target, arm.joints, atol=0.005))


def test_a_joint_may_trail_by_no_more_than_the_lag(dobot):
    with at_home(dobot, lag_s=0, tracking_rad=0.005) as station:
        assert stop_of(station, swung(dobot.rig, 0.3)) == ("left.follower", Cause.NOT_FOLLOWING)


def test_an_expected_contact_ends_the_motion_without_a_fault(dobot):
    with at_home(dobot, contact_rad=0.005, tracking_rad=0.5) as station:
        dobot.inject("left.follower", "blocked")
        assert station.monitor.move(swung(dobot.rig, 0.45), {}, until_contact=True) == "stalled"
        assert not station.monitor.fault
        assert dobot.truth().followers["left"].target[0] == pytest.approx(home(dobot.rig)[0], abs=0.01)


def test_arrival_is_measured(dobot):
    with at_home(dobot, arrival_rad=0.05) as station:
        dobot.inject("left.follower", "blocked")
        assert station.monitor.move(swung(dobot.rig, 0.025), {}) == "arrived"
    with at_home(dobot, settle_s=0.2) as station:
        assert stop_of(station, swung(dobot.rig, 0.025)) == ("left.follower", Cause.NOT_ARRIVED)


def test_an_arm_that_was_moved_meanwhile_does_not_leap_back(dobot):
    with at_home(dobot) as station:
        station.followers["left"].send(home(dobot.rig) + 0.06)  # As another program might.
        eventually(lambda: dobot.truth().followers["left"].joints[0] > home(dobot.rig)[0] + 0.055)
        before = commands(dobot)
        assert stop_of(station, swung(dobot.rig, 0.1)) == ("left.follower", Cause.NOT_FOLLOWING)
    assert commands(dobot) == before


def test_a_computer_that_was_held_up_does_not_go_on(dobot):
    with at_home(dobot, late_s=0.1) as station:
        station.monitor.on_cycle = lambda: time.sleep(0.2)
        assert stop_of(station, swung(dobot.rig, 0.3)) == ("computer", Cause.LATE)


def test_one_motion_at_a_time_and_an_interruption_is_for_good(piper):
    refusals = []

    def intrude():
        try:
            station.monitor.move(swung(piper.rig, -0.1), {})
        except MotionRefusedError as refusal:
            refusals.append(refusal.limit)
        station.monitor.interrupt("Enough.")

    with at_home(piper, speed_rad_s=0.1) as station:
        with in_mid_motion(piper, intrude):
            assert stop_of(station, swung(piper.rig, 0.8)) == ("operator", Cause.INTERRUPTED)
        with pytest.raises(RigError, match="Enough"):
            station.monitor.allow()
    assert refusals == ["one owner"] and piper.truth().followers["left"].enabled


def test_an_exception_in_mid_motion_ends_in_a_hold(piper):
    def press_ctrl_c():
        if station.monitor.sensed.joints[0, 0] > 0.05:
            raise KeyboardInterrupt

    with at_home(piper) as station:
        station.monitor.on_cycle = press_ctrl_c
        with suppress(KeyboardInterrupt):
            station.monitor.move(swung(piper.rig, 0.8), {})
        assert stop_of(station, swung(piper.rig, 0)) == ("computer", Cause.INTERRUPTED)
        held = station.monitor.commanded.joints[0]
    eventually(lambda: np.allclose(piper.truth().followers["left"].target, held, atol=1e-4))
    assert held[0] < 0.7 and piper.truth().followers["left"].enabled


def test_a_piper_gets_no_command_while_its_leader_talks():
    with start_twin(PIPER, shared_bus=True) as twin, Station(settings(twin, leader_quiet_s=30)) as station:
        station.monitor.allow()
        twin.move_leader("left", [0, 0.01, -0.01, 0, 0, 0], seconds=0.05)
        eventually(station.leaders["left"].read)
        before = commands(twin)
        assert stop_of(station, swung(twin.rig, 0)) == ("left.follower", Cause.LEADER_TALKING)
        with pytest.raises(RigError, match="leader_talking"):
            station.monitor.allow()
        assert commands(twin)[0] == before[0]


def test_a_failed_gripper_does_not_keep_its_arm_from_holding(twin):
    with at_home(twin, tracking_rad=0.5) as station:
        twin.inject("left.follower", "blocked")

        def fail_the_gripper():
            if station.monitor.commanded.joints[0, 0] > home(twin.rig)[0] + 0.05:
                twin.inject("left.gripper", "alarm" if twin.rig.robot == PIPER else "unplugged")

        station.monitor.on_cycle = fail_the_gripper
        assert stop_of(station, swung(twin.rig, 0.45))[0] == "left.gripper"
        assert eventually(lambda: abs(twin.truth().followers["left"].target[0] - home(twin.rig)[0]) < 0.01)


def test_frozen_feedback_is_no_contact(piper):
    with at_home(piper) as station:
        piper.inject("left.follower", "blocked")
        assert station.monitor.move(swung(piper.rig, 0.2), {}, until_contact=True) == "stalled"
        piper.undo("left.follower", "blocked")
        piper.inject("left.follower", "frozen")
        with pytest.raises(RigError, match="what looks like contact"):
            station.monitor.move(swung(piper.rig, 0.2), {}, until_contact=True)


def test_an_arm_outside_its_range_is_not_enabled(piper, monkeypatch):
    with at_home(piper):
        pass
    # As if the robot's range ended short of where the arm stands.
    narrow = piper.rig.linkage._replace(limits_rad=[(-0.1, 0.1)] * 6)
    with Station(settings(piper)) as station:
        monkeypatch.setattr(PiperRig, "linkage", narrow)
        before = commands(piper)
        with pytest.raises(RigError, match="outside the robot's own range"):
            station.monitor.allow()
    assert commands(piper) == before
