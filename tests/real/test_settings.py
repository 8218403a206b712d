"""Rig files, the maker's settings file, scenes, and programs that assume another robot."""

import numpy as np
import pytest

from aspire.contracts.errors import InputError
from aspire.contracts.trials import Program
from aspire_real.adapter import check_cameras
from aspire_real.calibration import CalibrationError, _disagreement
from aspire_real.dobot.ini import import_ini
from aspire_real.portability import check_portable
from aspire_real.settings import load_rig, rig_settings
from aspire_real.trials import rig_config
from aspire_real.twin.layout import limits_for_twin
from aspire_real.twin.scene import load_scene
from rigs import DOBOT, PIPER
from support import PROGRAMS, aspire

PASSWORD = "hunter%2 ;x"
INI = f"""[COMPUTER]
passcode = {PASSWORD}

[IS_SENSOR_VERSION]
flag = 1
[CAMERA]
top = 012345670123
left = 218622271234
[ROBOT_LEFT]
ip = 127.0.0.11
safe_area = -450, 290, -750, -160, 44, 1000
[HAND_LEFT]
joint_ids = 1, 2, 4, 5, 6, 7
append_id = 3
joint_signs = 1, 1, -1, -1, -1, 1
joint_offsets = 5.57, 0.91, 4.7, 3.72, 2.32, -0.01
gripper_config = 8, 199, 169
port = /nowhere/ttyUSB1
baud_rate = 2000000
[GRIPPER_RIGHT]
id = 22
pos = 2048, 3052
port = /nowhere/ttyUSB2
"""


def written(folder, text, name="file"):
    (folder / name).write_bytes(text.encode())
    return folder / name


def test_the_makers_settings_become_a_rig_file_without_their_password(tmp_path):
    ended = aspire("real", "init", "lab.yaml", "--ini", written(tmp_path, INI), cwd=tmp_path)
    assert ended.returncode == 0 and "hunter" not in (tmp_path / "lab.yaml").read_text() + ended.stdout + ended.stderr
    rig = load_rig(file=tmp_path / "lab.yaml")
    left, top = rig.arms["left"], rig.cameras["agentview"]
    assert (top.serial, top.upside_down, rig.button_sensor) == ("012345670123", True, True)
    assert (left.link, left.workspace_m[2], left.leader.baud) == ("127.0.0.11", (0.044, 1), 2_000_000)
    assert (rig.arms["right"].gripper.open, rig.arms["right"].address) == (3052, None)


def test_the_makers_settings_as_windows_saves_them(tmp_path):
    untidy = "\ufeff" + INI.lower().replace("ttyusb", "ttyUSB").replace("\n", " \r\n\r\n  ")
    assert import_ini(written(tmp_path, untidy, "untidy")) == import_ini(written(tmp_path, INI))


@pytest.mark.parametrize(
    "text",
    [f"passcode = {PASSWORD}\n", INI.replace("passcode = ", ""), INI.replace("\n\n", f"\npasscode={PASSWORD}\n")],
)
def test_no_error_quotes_the_password(tmp_path, text):
    with pytest.raises(InputError, match=r"line \d") as caught:
        import_ini(written(tmp_path, text))
    assert "hunter" not in str(caught.value)


@pytest.mark.parametrize("serial", ["012345670123", "000000000089", "218622271234", "'0123'"])
def test_a_serial_number_stays_as_written(tmp_path, serial):
    rig = load_rig(PIPER, written(tmp_path, f"cameras:\n  agentview: {{serial: {serial}}}\n"))
    assert load_rig(file=written(tmp_path, rig.as_yaml())).cameras["agentview"].serial == serial.strip("'")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("limits: {speed: 1}", "Did you mean 'speed_rad_s'"),
        ("limits: {speed_rad_s: 45}", "limits.speed_rad_s"),
        ("limits: {tracking_rad: .nan}", "limits.tracking_rad"),
        ("limits: {feedback_age_s: 80}", "limits.feedback_age_s"),
        ("arms: {left: {workspace_m: [[-450, 290], [-750, -160], [44, 1000]]}}", "workspace_m"),
        ("arms: {left: {joint_limits_rad: [[-9, 9], [0, 1], [-1, 0], [0, 1], [0, 1], [0, 1]]}}", "robot's own"),
        ("arms: {left: {can: can0}, right: {can: can0}}", "can0"),
        ("robot: dobot_xtrainer", "is for the robot"),
        ("format_version: 2", "format_version"),
    ],
)
def test_a_wrong_rig_file_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load_rig(PIPER, written(tmp_path, text))


def test_a_twin_takes_no_address_from_a_rig_file(tmp_path):
    layer = import_ini(written(tmp_path, INI))
    taken = limits_for_twin(rig_settings(DOBOT, layer, {"limits": {"table_height_m": 0.04}}), layer)
    assert "127.0.0.11" not in str(taken) and "nowhere" not in str(taken)
    assert taken["arms"]["left"]["workspace_m"][2][0] == pytest.approx(0.004)


def test_a_rig_has_no_simulators_masks():
    assert rig_config(rig_settings(PIPER)).perception == "exemplar"
    with pytest.raises(InputError, match="only cameras"):
        rig_config(rig_settings(PIPER), perception="sim-masks")


@pytest.mark.parametrize(
    ("text", "message"),
    [("goal: [cup on plate]", "`A on B`"), ("objects: {cup: {size_m: [40, 40, 40], colour: red}}", "size_m")],
)
def test_a_wrong_scene_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load_scene(written(tmp_path, text, "scene.yaml"))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("open_gripper()\nresult = libero.get_task_metadata()", "Line 2: `libero`"),
        (
            "import numpy as np\nq = np.array([0, 0.2, 0, -2.6, 0, 2.9, np.pi / 4])\nmove_to_joints(q)",
            "Line 2: these are seven",
        ),
        ("move_synchronized({'primary': [0] * 7})", "seven joints"),
        ("q = get_robot_state().joint_positions['primary'].copy()\nq[6] += 1", "Line 2: index 6"),
        ("move_to_pose(Pose([0, 0, 0], [0, 1, 0, 0], 'robot0_base'))", "base frame is robot_base"),
        ("open_gripper(arm='secondary')", "no secondary arm"),
        ("segment_text('robot0_eye_in_hand', 'cup')", "no camera"),
        ("open_gripper(", "Line 1: SyntaxError"),
    ],
)
def test_a_program_for_another_robot_is_told_so(source, message):
    with pytest.raises(InputError, match=message):
        check_portable(Program(source=source), rig_settings(PIPER, {"one_arm": True}))


def test_the_starter_skills_assume_no_robot(library):
    imports = f"from skills import {', '.join(skill.name.replace('-', '_') for skill in library)}\n"
    program = library.link(
        imports + (PROGRAMS / "lift_two_cubes.py").read_text() + "flat = [1, 2, 3, 0, 1, 0, 0]\nflat[6]"
    )
    assert len(program.skills) > 30
    check_portable(program, rig_settings(DOBOT))


def test_a_twins_cameras_never_guide_other_arms():
    arms = {"left": {"can": "can_left"}, "right": {"can": "can_right"}}
    with pytest.raises(InputError, match="camera_feed"):
        check_cameras(rig_settings(PIPER, {"arms": arms, "camera_feed": "/nowhere"}))


def test_calibration_says_where_a_misplaced_arm_really_stands():
    rig, board, slip = rig_settings(PIPER), np.eye(4), np.eye(4)
    slip[1, 3] = 0.03
    with pytest.raises(CalibrationError, match=r"30 mm .* \[0.0, -0.63, 0.0\]"):
        _disagreement(rig, board, slip @ board)
