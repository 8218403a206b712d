"""The debugger on a robot that it knows only by its profile."""

import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import anyio
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from aspire.agents.external import client
from aspire.config import load_config
from aspire.evaluation.progress import Progress
from aspire_real.spine.debugger import debug
from aspire_real.spine.facts import Tolerances
from aspire_real.spine.playbooks import load_playbooks
from aspire_real.spine.staff import hired
from aspire_real.spine.tools import EditFile
from aspire_real.spine.tracking import Tracking
from fake_api import call, results, texts
from rigs import eventually
from support import ASPIRE

PLAYBOOKS = load_playbooks()
POSES = st.lists(st.lists(st.floats(-1, 1), min_size=3, max_size=3), min_size=1, max_size=20)


@given(POSES, st.integers(0, 2), st.floats(-1, 1))
def test_no_motion_of_the_leader_proves_a_follower_with_a_stuck_joint_or_gripper(poses, stuck, at):
    tracking = Tracking("left", Tolerances())
    for pose in np.array([*poses, [at] * 3, [at + 0.029] * 3, [at - 0.029] * 3]):
        tracking.add(pose, np.where(np.arange(3) == stuck, at, pose))
    assert not tracking.is_proven


def test_a_healthy_robot_is_resolved_by_a_recorded_validation_and_gets_no_edit(third):
    third.change("settings.ini", "stack", "fold")
    incident = debug(case := third.case(), PLAYBOOKS)
    (validation,) = case.memory.validations.read()
    assert (incident.status, incident.edits, incident.instructions) == ("resolved", [], [])
    assert (incident.validation, set(validation.measured)) == (validation.id, {"only.follower", "camera.top"})


@pytest.mark.parametrize(
    ("state", "finding"),
    [
        ("stale follower", "only.follower: frozen"),
        ("stale image", "camera.top: frozen"),
        ("mirrored follower", "only.follower: not_following"),
        ("jammed follower", "only.gripper: not_following"),
    ],
)
def test_topics_at_full_rate_prove_nothing(third, state, finding):
    third.build(patience_s=1)
    third.hardware.write_text(state)
    case = third.case()
    eventually(lambda: [found.key for found in case.validate().findings] == [finding], 60)  # A second may be too short.
    assert case.close().status == "diagnosed"
    assert not any(validation.passed for validation in case.memory.validations.read())


@pytest.mark.parametrize("topic", ["clear", "moved"])
def test_the_operator_must_let_the_arms_move_and_see_the_right_one_do_so(third, topic):
    third.helper.refuses = {topic}
    assert debug(third.case(), []).status == "diagnosed"


def test_without_leave_to_move_nothing_is_resolved(third):
    assert "--allow-motion" in debug(third.case(allow_motion=False), PLAYBOOKS).remaining[0]


def test_any_change_after_a_validation_voids_it(third):
    changes = [
        lambda case: third.change("settings.ini", "stack", "fold"),
        lambda case: case.instruct("camera.top", "plug_in"),
        lambda case: (EditFile(file="a.txt", old="", new="a", reason="").on(case), case.take_back(case.edits[0])),
    ]
    for change in changes:
        case = third.case()
        assert case.validate().passed and case.proof
        change(case)
        assert case.close().status == "diagnosed"


def test_an_edited_topic_probe_proves_nothing(third):
    third.hardware.write_text("stale follower")
    third.change("echo.py", "open(sys.argv[2]).read()", "'well'")
    assert [finding.key for finding in third.case().validate().findings] == ["pipeline: altered"]


@pytest.mark.parametrize(("refuses", "speed", "least"), [(set(), 1000, 0), ({"on_purpose"}, 1, 1)])
def test_a_weakened_check_and_the_rest_of_a_half_undone_change_are_put_to_the_operator(third, refuses, speed, least):
    third.change("launch.py", "import signal", "LEAST = 1\nimport signal")
    third.build()
    third.change("launch.py", "LEAST = 1", "LEAST = 0")
    third.change("settings.ini", "bus = can0\nspeed = 1", "bus = can9\nspeed = 1000")
    third.helper.refuses = refuses
    assert debug(case := third.case(), PLAYBOOKS).status == "resolved"
    assert f"bus = can0\nspeed = {speed}\n" in case.workspace.read("settings.ini")
    assert f"LEAST = {least}" in case.workspace.read("launch.py")


def test_a_topic_probe_whose_import_is_edited_proves_nothing(third):
    third.change("echo.py", "import sys", "import helper, sys")
    (third.workspace / "helper.py").write_text("a = 1\n")
    third.build()
    third.change("helper.py", "1", "2")
    assert [finding.key for finding in third.case().validate().findings] == ["pipeline: altered"]


def test_a_topic_that_cannot_be_read_sends_nobody_to_the_hardware(third):
    third.change("echo.py", "while True:", "if topic == 'follower': sys.exit('Cannot load message class')\nwhile True:")
    third.build(patience_s=2)
    incident = debug(third.case(), PLAYBOOKS)
    assert (incident.status, incident.instructions) == ("diagnosed", [])
    assert "Cannot load message class" in incident.remaining[0]


def test_closing_a_case_ends_a_validation_in_another_thread(third):
    third.build(patience_s=600)
    third.hardware.write_text("stale leader")
    case, moving = third.case(), threading.Event()
    third.helper.helping = lambda _: nullcontext(moving.set())
    with ThreadPoolExecutor() as threads:
        validation = threads.submit(case.validate)
        assert moving.wait(60)
        case.close()
    assert validation.result().findings[0].cause == "interrupted"


def test_a_wrong_guess_is_given_back_and_a_repeat_takes_fewer_probes(third):
    third.build(checks={"first": {"command": ["true"]}} | third.facts["checks"])
    third.change("settings.ini", "task = stack", "task = there_is_no_bus_can9")
    incidents = []
    for _ in range(2):
        third.change("settings.ini", "bus = can0", "bus = can9")
        incidents.append(debug(case := third.case(), PLAYBOOKS))
        assert (incidents[-1].status, len(incidents[-1].edits)) == ("resolved", 1)
        assert "task = there_is_no_bus_can9\nbus = can0\n" in case.workspace.read("settings.ini")
        with (third.profile / "memory/failure_modes.jsonl").open("a") as torn:
            torn.write('{"format_version": 1, "case": "cut sh')
    assert len(list(third.profile.glob(f"cases/{incidents[0].case}/edits/*"))) > 1
    assert incidents[1].probes < incidents[0].probes
    assert {mode.case for mode in case.memory.failure_modes.read()} == {incident.case for incident in incidents}


def test_guesses_are_given_back_when_nothing_helps(third):
    third.build(checks={"never": {"command": ["false"]}})
    third.change("settings.ini", "stack", "fold")
    (third.workspace / "mine.py").write_text("x = 1\n")
    before = (case := third.case()).workspace.texts()
    assert (debug(case, PLAYBOOKS).status, case.workspace.texts()) == ("diagnosed", before)


def test_a_check_can_stand_for_a_part(third):
    check = {"command": ["grep", "-q", "well", str(third.hardware)], "part": "only.follower", "cause": "absent"}
    third.build(checks={"cable": check, "spare": {"command": ["false"], "required": False}})
    third.hardware.write_text("out")
    third.helper.cures = {"out": ("only.follower", "plug_in")}
    incident = debug(third.case(), PLAYBOOKS)
    assert (incident.status, incident.found, len(incident.instructions)) == ("resolved", ["only.follower: absent"], 1)


@pytest.mark.parametrize("repairs", [True, False])
def test_a_model_takes_over_and_cannot_declare_success(third, api, tmp_path, repairs):
    third.change("settings.ini", "can0", "can9")
    repair = [call("differences"), call("revert", difference=1)] * repairs
    api.script(call("run_check", name="ls"), call("examine"), *repair, call("finish", notes="It is resolved."))
    with hired(load_config(agent="builtin,anthropic"), tmp_path / "run", Progress()) as staff:
        incident = debug(third.case(), [], staff)
    assert incident.status == ("resolved" if repairs else "diagnosed")
    assert "There is no bus can9" in texts(api.requests[0])[0] and results(api.requests[1])[0]["is_error"]
    assert {"run", "look"}.isdisjoint(tool["name"] for tool in api.requests[0]["tools"])
    assert "hunter" not in json.dumps(api.requests)


@pytest.mark.exhaustive
def test_a_coding_agent_takes_over_through_mcp(third, tmp_path):
    async def work(folder):
        async with Client(StdioServerParameters(command=str(ASPIRE), args=["mcp", "--job", folder])) as mcp:
            await mcp.call_tool(
                "edit_file", {"file": "settings.ini", "old": "can9", "new": "can0", "reason": "A typo."}
            )
            verdict = await mcp.call_tool("validate", {})
            await mcp.call_tool("finish", {})
            return verdict.content[0].text

    third.change("settings.ini", "can0", "can9")
    with ThreadPoolExecutor() as threads, hired(load_config(agent="external"), tmp_path / "run", Progress()) as staff:
        incident = threads.submit(debug, third.case(), [], staff)
        assert anyio.run(work, client.claim(tmp_path / "run", 60)["folder"]).startswith("It passed")
        assert incident.result().status == "resolved"


@pytest.mark.exhaustive
def test_the_commands_with_a_person_at_the_terminal(third):
    def real(*words, typed=""):
        return subprocess.run([ASPIRE, "real", *words, third.profile], input=typed, capture_output=True, text=True)

    third.change("settings.ini", "can0", "can9")
    checked = real("check")
    assert (checked.returncode, "FAULT    check.launch" in checked.stdout) == (1, True)
    debugged = real("debug", "--allow-motion", "--json", typed="what?\ny\nYes\ny\n")
    assert (json.loads(debugged.stdout)["status"], "+bus = can0" in debugged.stderr) == ("resolved", True)
    assert "+bus = can9" in real("undo").stdout
    assert "is diagnosed" in real("closeout", "--allow-motion").stdout
