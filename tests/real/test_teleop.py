"""Teleoperation through the drivers. Its rate and its delay are measured in benchmarks/real_teleop.py."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

from aspire_real.errors import Cause
from aspire_real.station import Station
from aspire_real.teleop import Teleop
from aspire_real.twin.control import start_twin
from rigs import DOBOT, PIPER, at_home, eventually, home, settings

NO_CAMERAS = {"cameras": {name: {"serial": None} for name in ("agentview", "robot0_eye_in_hand", "robot1_eye_in_hand")}}
J6 = np.eye(6)[5]


@contextmanager
def teleoperating(station, **options):
    """Yields the future report, and what has been said."""
    said = []
    session = Teleop(station, said.append, **options)
    with ThreadPoolExecutor(1) as threads:
        try:
            yield threads.submit(session.run), said
        finally:
            session.stopping.set()


def lead(twin, offset, opening=1.0, seconds=0.3):
    twin.move_leader("left", home(twin.rig) + offset, opening, seconds)


def follows(twin, offset):
    eventually(lambda: np.allclose(twin.truth().followers["left"].joints, home(twin.rig) + offset, atol=0.005))


def says(said, words):
    eventually(lambda: any(words in line for line in said))


def test_a_follower_is_ramped_in_tracks_and_is_recorded(twin, tmp_path):
    limits = {
        "engage_gap_rad": 0.3,
        "engage_speed_rad_s": 0.2,
        "teleop_speed_rad_s": 0.5,
        "teleop_acceleration_rad_s2": 2,
    }
    one_camera = {"cameras": {name: {"serial": None} for name in ("robot0_eye_in_hand", "robot1_eye_in_hand")}}
    with at_home(twin, one_camera, **limits) as station:
        with teleoperating(station, engage=True, record=True, out=tmp_path) as (running, said):
            eventually(lambda: lead(twin, np.random.default_rng().uniform(0.4, 0.5) * J6, 0.4, 0) or said)
            says(said, "left leader is over 0.3 rad from its follower in joint 6")
            follows(twin, 0)
            lead(twin, 0.2 * J6, 0.4, seconds=0)
            follows(twin, 0.2 * J6)
            lead(twin, 0.43 * J6, 0.4, seconds=0)
            follows(twin, 0.43 * J6)
            eventually(lambda: abs(twin.truth().followers["left"].opening - 0.4) < 0.02)
        report = running.result()
    assert not report.fault and report.sides["left"].gap_rad < 0.01
    (folder,), period = report.recordings, twin.rig.period_s
    steps, about = np.load(folder / "steps.npz"), json.loads((folder / "demonstration.json").read_text())
    wrist = steps["action"][:, 5] - home(twin.rig)[5]
    speeds = np.diff(wrist) / period
    assert speeds[wrist[1:] < 0.14].max() <= 0.2 + 1e-9 < 0.3 < speeds.max() <= 0.5
    assert np.abs(np.diff(speeds)).max() <= 2 * period
    assert (steps["action"][wrist < 0.14, 6] != pytest.approx(0.4, abs=0.02)) and steps["state"].shape == (
        about["steps"],
        14,
    )
    assert Image.open(folder / "agentview/000000.jpg").size == (640, 480)
    assert len(steps["agentview_time_s"]) == about["frames"]["agentview"] > 0


def test_the_buttons_of_a_dobot_leader(dobot, tmp_path):
    lead(dobot, 0.1 * J6, seconds=0)
    with at_home(dobot, NO_CAMERAS) as station, teleoperating(station, out=tmp_path) as (running, said):
        cycles = []
        station.monitor.on_cycle = lambda: cycles.append(1)
        eventually(lambda: cycles)
        assert dobot.truth().leaders["left"].locked and not said
        dobot.press("left", "A", 1.5)
        follows(dobot, 0.1 * J6)
        eventually(lambda: dobot.truth().light == "yellow")
        dobot.press("left", "B", 0.4)
        eventually(lambda: dobot.truth().light == "green")
        dobot.press("left", "A", 0.25)
        eventually(lambda: not dobot.truth().leaders["left"].locked)
        dobot.inject("left.leader", "unplugged")
        report = running.result(20)
    assert (report.fault.part, report.fault.cause) == ("left.leader", Cause.ABSENT)
    assert (report.recordings[0] / "demonstration.json").is_file() and not report.sides["right"].following
    assert dobot.truth().light == "red" and dobot.truth().followers["left"].enabled


def test_a_follower_stops_short_of_the_table_and_does_not_follow_a_leap(dobot):
    lead(dobot, 0, seconds=0)
    with at_home(dobot, NO_CAMERAS, table_height_m=0.19, leader_jump_rad=0.5) as station:
        with teleoperating(station, engage=True) as (running, said):
            says(said, "left leader is being followed")
            dobot.measure()
            lead(dobot, np.array([0, -0.2, 0, 0.2, 0, 0]))
            says(said, "Held back by limits.table_height_m")
            lead(dobot, 0.6 * J6, seconds=0)
            assert running.result(20).fault.cause == Cause.LEADER_JUMP
        assert 0.19 < np.array(dobot.measure()["fingertips_m"][0])[0, :, 2].min() < 0.2154
    assert dobot.truth().followers["left"].target[5] == pytest.approx(home(dobot.rig)[5], abs=0.01)


@pytest.mark.exhaustive
def test_on_a_shared_bus_the_computer_only_listens(tmp_path):
    with start_twin(PIPER, shared_bus=True) as twin, Station(settings(twin, NO_CAMERAS)) as station:
        with teleoperating(station, record=True, out=tmp_path) as (running, _):
            lead(twin, 0, seconds=1)
            follows(twin, 0)
        report = running.result()
        assert report.listening and not report.fault and twin.truth().followers["left"].commands == 0
    assert np.allclose(np.load(report.recordings[0] / "steps.npz")["action"][-1, :6], home(twin.rig), atol=0.01)


@pytest.mark.exhaustive
def test_a_leaders_sensor_locks_it_and_ends_the_session():
    with start_twin(DOBOT, button_sensor=True) as twin, Station(settings(twin, NO_CAMERAS)) as station:
        station.leaders["left"].lock(False)
        twin.press("left", "sensor", 60)
        assert Teleop(station).run(20).fault.cause == Cause.ALARM and twin.truth().leaders["left"].locked


def test_buttons_that_give_no_valid_answer_stop_it_before_anything_is_enabled(dobot):
    before = dobot.truth().followers["left"].commands
    with Station(settings(dobot).changed({"button_sensor": True})) as station:
        fault = Teleop(station, engage=True).run(1).fault
    assert (fault.part, "button_sensor" in fault.detail) == ("left.leader", True)
    assert dobot.truth().followers["left"].commands == before


def test_a_stop_while_one_arm_is_being_enabled_leaves_the_other_alone(dobot):
    with Station(settings(dobot)) as station:
        session, engaged = Teleop(station, engage=True), []
        station.followers["left"].engage = lambda _: session.stop("Ctrl-C")
        station.followers["right"].engage = engaged.append
        assert (session.run(1).fault.detail, engaged) == ("Ctrl-C", [])
