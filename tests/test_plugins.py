"""Parts from a separate package, tests/plugin, through the command line."""

import json
import tomllib
from pathlib import Path

import pytest

from aspire.contracts.errors import InputError
from aspire_envs.libero.benchmark import BddlTasks
from aspire_real.twin.control import start_twin
from aspire_real.twin.scene import load_scene
from rigs import PATIENT, PIPER
from support import LIFT, aspire, pick_and_place

PACKAGE = Path(__file__).with_name("plugin")
LOWER = """
tool = get_robot_state().end_effector_poses["primary"]
def lower(metres):
    return move_linear(Pose(tool.position - [0, 0, metres], tool.quaternion_wxyz, tool.frame))
result = [lower(0.05).final_errors["position_m"], lower(tool.position[2]).error.code]
"""

pytestmark = pytest.mark.exhaustive


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Installs the package as an editable install does, and returns what a command prints."""
    groups = tomllib.loads((PACKAGE / "pyproject.toml").read_text())["project"]["entry-points"]
    lines = (line for group, points in groups.items() for line in (f"[{group}]", *map("=".join, points.items())))
    (info := tmp_path / "lab-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: lab\nVersion: 1\n")
    (info / "entry_points.txt").write_text("\n".join(lines))
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{PACKAGE}")

    def command(*words, program=""):
        (tmp_path / "program.py").write_text(program)
        done = aspire(*words, "--json", cwd=tmp_path, typed="y\n" * 3)
        return json.loads(done.stdout) if done.returncode == 0 else done.stderr

    return command


def test_a_task_from_a_bddl_file_is_solved(command):
    program = pick_and_place("butter", "plate", "grasp_from_above")
    assert command("run", "program.py", "--task", "lab_kitchen:butter", program=program)["task_success"]


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ("- butter", "- banana", "'banana'.*Valid types of object: .*butter"),
        ("(And (On", "(And (Upon", "Valid predicates: .*turnon"),
        ("(On butter_1 plate_1)", "(On butter_1 plate_2)", "'plate_2'"),
        ("Kitchen_Tabletop", "Kitchen", "Valid problems: .*libero_kitchen_tabletop_manipulation"),
        ("(:objects", ":objects", "Missing open parenthesis"),
        ("(define", "\ufeff(define", "byte-order mark"),
    ],
)
def test_a_mistake_in_a_bddl_file_is_named(tmp_path, right, wrong, named):
    (tmp_path / "mine.bddl").write_text((PACKAGE / "lab/scenes/butter.bddl").read_text().replace(right, wrong))
    tasks = type("Mine", (BddlTasks,), {"suite": "lab", "folder": tmp_path})()
    with pytest.raises(InputError, match=f"(?s)mine.bddl.*{named}"):
        tasks.open("lab:mine")


def test_another_robosuite_environment_names_its_object(command):
    program = "result = localize_object('can').geometry.pose.position.tolist()"
    scored = command(
        "eval", "program.py", "--task", "lab_table", "--seeds", "1001-1002", "--workers", 1, program=program
    )
    one, other = (episode["result"] for episode in scored["episodes"])
    assert one[2] == pytest.approx(other[2], abs=0.01)
    assert one[:2] != pytest.approx(other[:2], abs=0.01)


def test_a_provider_is_on_the_pixels_track(command):
    episode = command("run", PACKAGE / "programs/lift.py", "--task", LIFT, "--perception", "hue")
    assert (episode["task_success"], episode["track"], episode["perception"]) == (True, "pixels", "hue")


def test_a_robot_moves_under_the_monitor_and_has_no_twin(command, tmp_path):
    run = "real", "run", "program.py", "--robot", "lab_arm", "--perception", "hue", "--allow-motion"
    assert "lab_arm has no twin" in command(*run, "--twin")
    assert "Set `arms.left.port`" in command(*run)
    with start_twin(PIPER, load_scene("stack")) as twin:  # For its camera.
        camera = twin.rig.cameras["agentview"].model_dump(mode="json")
        rig = {"arms": {"left": {"port": str(tmp_path)}}, "cameras": {"agentview": camera}, "limits": PATIENT}
        (tmp_path / "rig.yaml").write_text(json.dumps(rig | {"camera_feed": twin.rig.camera_feed}))
        miss_m, refusal = command(*run, "--rig", "rig.yaml", program=LOWER)["result"]
    assert (miss_m < 0.002, refusal) == (True, "safety_interlock")
