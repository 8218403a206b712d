"""Programs on a rig: through the tools, the sandbox and the recorder, and from the command line."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import anyio
import pytest
import yaml
from mcp import Client, StdioServerParameters

from aspire.config import load_config
from aspire.contracts.trials import Program
from aspire.episodes.record import check_record, read_calls, read_recording
from aspire.library.library import open_library
from aspire.reports.replay import Replay
from aspire_evosearch import admission
from aspire_evosearch.bench import Bench
from aspire_real.station import Station
from aspire_real.trials import RigEvaluator, Session, rig_config
from aspire_real.twin.scene import load_scene
from aspire_real.twin.stand_in import StandIn
from rigs import BRISK, DOBOT, PATIENT, at_home, eventually, in_mid_motion, settings
from support import ASPIRE, PROGRAMS, aspire

STACK = PROGRAMS / "stack_cubes.py"
TURN = "result = move_to_joints(get_robot_info().home_joints['primary'] + [0, 0, 0, 0, 0, {}])\n"
LOOK = "result = get_robot_state().gripper_positions\n"


@contextmanager
def running_on(twin, folder, allow_motion=True, **limits):
    stand_in = StandIn(twin, load_scene("stack"))
    with (
        Station(rig := settings(twin, **limits)) as station,
        Session(station, "Stack the cubes", stand_in, allow_motion=allow_motion) as session,
        RigEvaluator(session, folder) as evaluator,
    ):

        def run(program, seed=1001):
            config = rig_config(rig, exemplars=[str(path) for path in folder.glob("taught")] or None)
            linked = program if isinstance(program, Program) else Program(source=program)
            return evaluator.run_anew(session.trial(linked, seed, config.conditions))

        run.session, run.teach = session, lambda: stand_in.teach(session.adapter, folder / "taught")
        yield run


def rig_file(folder, twin=None, **limits):
    text = settings(twin, **limits).as_yaml() if twin else yaml.safe_dump({"limits": PATIENT | BRISK | limits})
    (folder / "lab.yaml").write_text(text)
    return "--rig", "lab.yaml"


def program(folder, source, name="program.py"):
    (folder / name).write_text(source)
    return name


def test_the_program_that_stacks_on_a_panda_stacks_on_a_twin(piper, library, tmp_path):
    with running_on(piper, tmp_path, contact_speed_rad_s=1) as run:
        run.teach()
        episode = run(library.link(STACK.read_text()))
    assert (episode.outcome.verdict, episode.outcome.track) == ("yes", "pixels"), episode.outcome
    with Replay(episode.path) as replay:
        assert replay.check() is None
        assert replay.evidence.frame("agentview", 0) != replay.evidence.frame("agentview", episode.outcome.ticks)
        assert replay.evidence.contact_sheet().width > 640


def test_a_trial_is_never_taken_from_an_earlier_one_and_needs_leave_to_move(dobot, tmp_path):
    before = dobot.truth().followers["left"].commands
    with running_on(dobot, tmp_path, allow_motion=False) as run:
        first, second = run(TURN.format(0.1)), run(TURN.format(0.1))
    assert first.path != second.path and first.outcome.result["error"]["code"] == "safety_interlock"
    assert dobot.truth().followers["left"].commands == before and not dobot.truth().followers["left"].enabled


def test_what_a_program_meets_on_a_rig(dobot, tmp_path):
    source = (
        "info, seen = get_robot_info(), get_observation().cameras['agentview']\n"
        "far = step(RobotAction({'primary': ArmCommand('joint_position', info.home_joints['primary'] + 0.5)}))\n"
        "moved = get_robot_state().joint_positions['primary'] - info.home_joints['primary']\n"
        "slow = move_to_joints(info.home_joints['primary'] + [0, 0, 0, 0, 0, 3])\n"
        "result = [moved.max() / info.joint_step_rad, slow.status, slow.steps_executed, seen.rgb.shape]\n"
    )
    with running_on(dobot, tmp_path, episode_ticks=100) as run:
        assert run(source).outcome.result == [pytest.approx(1, abs=0.1), "truncated", 0, [480, 640, 3]]
        other = run("close_gripper()\nmove_to_joints([0] * 7)").outcome
    assert (other.termination_reason, other.ticks) == ("rejected", 0) and "seven joints" in other.error


def test_a_fault_ends_the_program_and_leaves_a_whole_record(dobot, tmp_path):
    stubborn = f"for _ in range(3):\n    try:\n        {TURN.format(1.5)}    except Exception:\n        pass\n"
    with running_on(dobot, tmp_path, speed_rad_s=0.4) as run:
        run(LOOK)
        with in_mid_motion(dobot, lambda: dobot.inject("right.follower", "estop")):
            episode = run(stubborn)
    outcome, calls = episode.outcome, read_calls(episode.path)
    check_record(episode.path)
    assert (outcome.termination_reason, outcome.verdict, outcome.line) == ("safety_stop", "uncertain", 3)
    assert "emergency_stop" in outcome.diagnosis.summary and calls[-1].ticks == (0, outcome.ticks)
    assert len(read_recording(episode.path)["qpos"]) == outcome.ticks + 1 > 1


def test_a_program_that_dies_in_mid_motion_leaves_a_hold_and_a_record(dobot, tmp_path):
    def kill():
        server = run.session._server._process.pid
        os.kill(int(Path(f"/proc/{server}/task/{server}/children").read_text()), signal.SIGKILL)

    with running_on(dobot, tmp_path, speed_rad_s=0.3) as run:
        run(LOOK)
        with in_mid_motion(dobot, kill):
            episode = run(TURN.format(0.25) + TURN.format(0))
    check_record(episode.path)
    assert episode.outcome.diagnosis.failure == "safety_stop" and "killed" in episode.outcome.error
    arm = dobot.truth().followers["left"]
    assert arm.enabled and arm.joints[5] == pytest.approx(dobot.rig.arms["left"].home_rad[5] + 0.25, abs=0.01)


@pytest.mark.exhaustive
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_command_that_is_interrupted_or_killed_leaves_the_arm_holding(piper, tmp_path, number):
    with at_home(piper):
        pass
    command = [ASPIRE, "real", "run", program(tmp_path, TURN.format(1.5)), "--allow-motion", "--json"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, *rig_file(tmp_path, piper, speed_rad_s=0.2)], cwd=tmp_path, **pipes) as process:
        os.write(process.stdin.fileno(), b"\n\n")
        eventually(lambda: piper.truth().followers["left"].joints[5] > 0.05, 120)
        process.send_signal(number)
        printed = process.communicate(timeout=60)[0]
    eventually(lambda: abs((arm := piper.truth().followers["left"]).target[5] - arm.joints[5]) < 0.002)
    arm = piper.truth().followers["left"]
    assert arm.enabled and not arm.falls and arm.joints[5] < 1
    if number != signal.SIGKILL:
        assert process.returncode == 1 and "operator: interrupted" in json.loads(printed)["error"]


@pytest.mark.exhaustive
def test_nothing_moves_while_the_operator_has_not_answered(piper, tmp_path):
    before = piper.truth().followers["left"].commands
    command = [ASPIRE, "real", "run", program(tmp_path, TURN.format(0.2)), "--allow-motion", *rig_file(tmp_path, piper)]
    ended = subprocess.run(command, cwd=tmp_path, input="wait\n", capture_output=True, text=True)
    assert ended.returncode == 1 and "Nobody answers" in ended.stderr
    assert piper.truth().followers["left"].commands == before and not piper.truth().followers["left"].enabled


@pytest.mark.exhaustive
def test_validation_rehearses_alternates_and_is_read_by_the_reports(dobot, tmp_path):
    old, new = program(tmp_path, LOOK, "old.py"), program(tmp_path, TURN.format(0.01), "new.py")
    (tmp_path / "bare.yaml").write_text("instruction: Turn the wrist\n")
    command = [ASPIRE, "real", "validate", new, "--against", old, "--allow-motion", *rig_file(tmp_path, dobot)]
    options = [
        "--scene",
        "bare.yaml",
        "--rehearsals",
        "1",
        "--trials",
        "2",
        "--out",
        "out",
        "--wandb",
        "offline",
        "--json",
    ]
    answers = "\n" + "".join(f"\n{verdict}\n" for verdict in ("n", "maybe\nYes", "u", "y"))
    with at_home(dobot):
        pass
    homes = {name: str(tmp_path) for name in ("WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR")}
    ended = subprocess.run(
        [*command, *options], cwd=tmp_path, input=answers, capture_output=True, text=True, env=os.environ | homes
    )
    report = json.loads(ended.stdout)
    assert [[episode["verdict"] for episode in arm["episodes"]] for arm in report["trials"].values()] == [
        ["no", "uncertain"],
        ["yes", "yes"],
    ]
    assert report["rehearsal"]["new"]["uncertain"] == 1 and report["comparison"]["gained"] == 2
    assert "uncertain" in report["comparison"]["notes"][0] and len(list(tmp_path.rglob("*.wandb"))) == 2, ended.stderr
    assert aspire("report", "out", cwd=tmp_path).returncode == 0 and list((tmp_path / "out").rglob("*.jpg"))
    again = subprocess.run([*command, *options], cwd=tmp_path, input="", capture_output=True, text=True)
    assert again.returncode == 2 and "never resumed" in again.stderr


@pytest.mark.exhaustive
def test_a_program_that_fails_its_rehearsal_never_reaches_the_robot(dobot, tmp_path):
    before = dobot.truth().followers["left"].commands
    files = program(tmp_path, TURN.format(4), "new.py"), "--against", program(tmp_path, LOOK, "old.py")
    options = "--scene", "stack", "--rehearsals", 1, "--allow-motion", *rig_file(tmp_path, dobot)
    ended = aspire("real", "validate", *files, *options, cwd=tmp_path)
    assert (
        ended.returncode == 1
        and "joint_limits_rad" in ended.stdout
        and dobot.truth().followers["left"].commands == before
    )


@pytest.mark.exhaustive
def test_an_agent_over_mcp_can_look_nudge_run_what_is_registered_and_stop(tmp_path):
    options = "--robot", DOBOT, "--twin", "--allow-motion", "--program", program(tmp_path, TURN.format(3))
    arguments = ["real", "mcp", *options, *rig_file(tmp_path, nudge_m=0.02, speed_rad_s=0.2)]
    up = {"arm": "primary", "x_m": 0, "y_m": 0, "z_m": 0.015}

    async def converse():
        async with Client(StdioServerParameters(command=str(ASPIRE), args=arguments, cwd=tmp_path)) as client:

            async def refusal(tool, given):
                answer = await client.call_tool(tool, given)
                assert answer.is_error
                return answer.content[0].text

            assert [part.type for part in (await client.call_tool("observe", {})).content].count("image") == 3
            found = (await client.call_tool("localize", {"name": "red cube"})).structured_content
            assert found["position_m"][:2] == pytest.approx([0.4, 0.06], abs=0.08)
            moved = (await client.call_tool("move_by", up)).structured_content
            assert moved["primary"]["tool"]["position"][2] == pytest.approx(0.2234 + 0.015, abs=0.002)
            assert "nudge_m" in await refusal("move_by", up | {"z_m": 0.03})
            assert await refusal("move_by", up | {"z_m": "NaN"}) and await refusal(
                "move_by", {"arm": "primary", "z": 0}
            )
            assert "Nothing matches" in await refusal("localize", {"name": "')\nclose_gripper()#"})
            (key,) = (await client.call_tool("list_programs", {})).structured_content
            assert key in await refusal("run_program", {"program_hash": "program.py"})
            program(tmp_path, LOOK)
            ended = []

            async def run_it():
                ended.append((await client.call_tool("run_program", {"program_hash": key})).structured_content)

            async with anyio.create_task_group() as tasks:
                tasks.start_soon(run_it)
                await anyio.sleep(1.5)
                assert "under way" in await refusal("move_by", up)
                await client.call_tool("stop", {})
            assert ended[0]["termination_reason"] == "safety_stop" and "restart" in await refusal("move_by", up)

    anyio.run(converse)


@pytest.mark.exhaustive
def test_calibration_finds_the_twins_cameras(tmp_path):
    options = "--robot", DOBOT, "--twin", "--allow-motion", "--views", 5, "--out", "new.yaml", "--json"
    (tmp_path / "lab.yaml").write_text(yaml.safe_dump({"one_arm": True, "limits": PATIENT | BRISK}))
    found = json.loads(aspire("real", "calibrate", *options, "--rig", "lab.yaml", cwd=tmp_path).stdout)
    assert len(found["from_truth"]) == 2 and (tmp_path / "new.yaml").is_file()
    assert all(off["mm"] < 3 and off["degrees"] < 0.5 for off in found["from_truth"].values())


def test_an_edit_to_a_skill_runs_no_simulators_program_on_a_rig(tmp_path):
    library = open_library("shipped")
    edit = replace(library["set-down"], text=library["set-down"].text + "\n")
    with RigEvaluator(None, tmp_path) as evaluator:  # With no session, any trial would raise.
        bench = Bench("piper:stack", library, load_config(), evaluator, {})
        assert admission._objection(bench, edit, library, set()) is None


@pytest.mark.exhaustive
def test_learning_on_a_twin_reports_its_cost(tmp_path):
    """With one seed of each kind, since a trial takes real time."""
    few = "from aspire_real.benchmark import RigBenchmark as B; B.seeds = {k: v[:1] for k, v in B.seeds.items()}"
    (tmp_path / "lift.yaml").write_text(
        "instruction: Pick up the red cube\ngoal: [red cube lifted]\n"
        "objects: {red cube: {size_m: [.04, .04, .04], colour: red}}"
    )
    options = "--robot", DOBOT, "--twin", "--scene", "lift.yaml", "--allow-motion", "--json", *rig_file(tmp_path)
    command = [sys.executable, "-c", f"{few}; from aspire.cli.main import main; main()", "learn", *options]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    learned = json.loads(ended.stdout)
    assert learned["tasks"][0]["heldout"] == {"successes": 1, "trials": 1}
    assert (learned["cost"]["skills"], learned["cost"]["trials"]) == ("starter", 3) and learned["cost"][
        "robot_seconds"
    ] > 0
