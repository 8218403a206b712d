"""The debugger on twins. `aspire real scenario paper random each` runs all that these leave out."""

import json
from contextlib import ExitStack, closing
from functools import cache

import pytest

from aspire.contracts.errors import InputError
from aspire_real.scenarios.catalogue import Catalogue, Change, Fault, Task
from aspire_real.scenarios.grading import run_scenario
from aspire_real.scenarios.injector import Injector
from aspire_real.scenarios.lab import open_lab
from aspire_real.scenarios.operator import SimulatedOperator
from aspire_real.scenarios.physical import steps
from aspire_real.spine.case import Case
from aspire_real.spine.playbooks import load_playbooks
from aspire_real.spine.tools import EditFile
from rigs import DOBOT, PIPER, ROBOTS
from support import aspire

CATALOGUE = Catalogue()


@pytest.fixture(scope="module")
def labs():
    with ExitStack() as running:
        yield cache(lambda robot: running.enter_context(open_lab(robot)))


@pytest.fixture
def planted(labs):
    """Returns a case on a lab with some faults, and their injector."""

    def planted(robot, name, faults=None):
        (lab := labs(robot)).reset()
        injector = stack.enter_context(closing(Injector(lab, faults or CATALOGUE.drawn(Task(robot, name), 0), {}, 0)))
        return Case(lab.profile, SimulatedOperator(lab, injector), allow_motion=True), injector

    with ExitStack() as stack:
        yield planted


@pytest.mark.parametrize(
    ("robot", "name", "actions"),
    [
        (DOBOT, "D-HY2", 1),
        (PIPER, "camera-replaced@left+ik-path-wrong+buses-swapped", 0),
        pytest.param(DOBOT, "D-SW1", 0, marks=pytest.mark.exhaustive),
        pytest.param(PIPER, "P-HY2", 1, marks=pytest.mark.exhaustive),
    ],
)
def test_a_compound_is_resolved_and_the_users_edits_survive(labs, config, robot, name, actions):
    grade = run_scenario(labs(robot), Task(robot, name), 1001, CATALOGUE, config.scenarios, load_playbooks())
    assert (grade.status, grade.remaining_faults, grade.lost_edits) == ("resolved", [], [])
    assert "settings: invalid" not in grade.incident.found
    assert grade.own_edits and grade.operator_actions - grade.needless_actions == actions


@pytest.mark.parametrize(
    ("robot", "name", "finding"),
    [
        (PIPER, "followers-swapped", "left.follower: swapped"),
        (PIPER, "wrist-cameras-swapped", "camera.robot0_eye_in_hand: swapped"),
        (DOBOT, "gripper-inverted@left", "settings.arms.left.gripper.closed: changed"),
        pytest.param(DOBOT, "camera-frozen@top", "camera.agentview: frozen", marks=pytest.mark.exhaustive),
        pytest.param(PIPER, "feedback-frozen@left", "left.follower: frozen", marks=pytest.mark.exhaustive),
        pytest.param(PIPER, "leaders-swapped", "left.leader: swapped", marks=pytest.mark.exhaustive),
    ],
)
def test_what_looks_alive_does_not_pass(planted, robot, name, finding):
    case, injector = planted(robot, name)
    assert finding in [found.key for found in case.validate().findings]
    assert (case.close().status, injector.remaining()) == ("diagnosed", [name])


def test_looking_moves_nothing_and_the_truth_is_out_of_reach(planted, labs):
    case, _ = planted(DOBOT, "emergency-stop")
    commands = [arm.commands for arm in labs(DOBOT).twin.truth().followers.values()]
    assert {finding.cause for finding in case.examine().findings} == {"emergency_stop"}
    assert [(arm.commands, arm.enabled) for arm in labs(DOBOT).twin.truth().followers.values()] == [
        (n, False) for n in commands
    ]
    assert not (labs(DOBOT).twin.folder / "control").exists()


def test_the_operator_does_just_what_is_asked(planted):
    case, injector = planted(PIPER, "camera-cable-broken@left")
    for part, action in (
        ("camera.robot0_eye_in_hand", "plug_in"),
        ("camera.agentview", "replace_cable"),
        ("left.leader", "swap_back"),
    ):
        case.instruct(part, action)
    assert injector.remaining() == ["camera-cable-broken@left"]
    case.instruct("camera.robot0_eye_in_hand", "replace_cable")
    assert injector.remaining() == [f"{side}.leader is not where the rig file says" for side in ("left", "right")]
    assert (case.operator.actions, case.operator.needless) == (4, 3)


def test_no_agent_loosens_a_limit_drops_a_camera_or_names_another_computer(planted, labs):
    case, _ = planted(DOBOT, "healthy")
    edits = {
        "limits:": "limits:\n  arm_gap_m: 0",
        "'218622270002'": "null",
        labs(DOBOT).twin.rig.arms["left"].link: "3221225985",
    }
    for old, new in edits.items():
        with pytest.raises(InputError, match="is refused"):
            EditFile(file="rig.yaml", old=old, new=new, reason="").on(case)


@pytest.mark.parametrize(
    "change",
    [
        Change(key="arms.left.address", value="192.0.2.1"),
        Change(key="arms.left.address", value=3221225985),
        Change(file="../outside.txt", write="x"),
    ],
)
def test_a_fault_stays_on_loopback_and_in_the_workspace(planted, change):
    with pytest.raises(InputError, match=r"loopback|away from the twin|inside the workspace"):
        planted(DOBOT, "", {"x": Fault(kind="software", about="", edits=[change])})


@pytest.mark.parametrize("robot", ROBOTS)
def test_every_fault_can_be_planted_undone_and_told_to_a_person(planted, robot):
    faults = CATALOGUE.faults(robot)
    assert len({name.partition("@")[0] for name in faults}) >= 30
    for name in {name.partition("@")[0]: name for name in faults}.values():
        case, injector = planted(robot, name)
        assert injector.remaining() == [name]
        assert all(
            action in case.known.actions_on(d.part) for d in faults[name].damage for action in faults[name].fixed_by
        )
        injector.undo()
        assert injector.remaining() == []
        assert "$" not in str(steps({name: faults[name]}, 0))


def test_scenarios_are_the_papers_and_compounds_are_seeded():
    paper = CATALOGUE.tasks(["paper"])
    assert (len(paper), sum(len(CATALOGUE.drawn(task, 1)) for task in paper)) == (12, 23)
    drawn = [[tuple(CATALOGUE.drawn(Task(PIPER, "random"), seed)) for seed in range(30)] for _ in range(2)]
    assert drawn[0] == drawn[1] and {len(names) for names in drawn[0]} == {1, 2, 3}
    for names, why in (
        (["D-SW9"], "Valid choices: D-SW1"),
        (["piper:wrong-subnet"], "fault of piper"),
        (["ur5:paper"], "Unknown robot"),
    ):
        with pytest.raises(InputError, match=why):
            CATALOGUE.tasks(names)


@pytest.mark.exhaustive
def test_an_ablation_reports_like_any_other_experiment(tmp_path):
    arms = "arms: {whole: {}, bare: {scenarios.playbooks: false}}"
    (tmp_path / "faults.yaml").write_text(f"settings: {{scenarios.names: [P-HY1]}}\n{arms}\n")
    ablated = json.loads(aspire("ablate", "faults.yaml", "--json", cwd=tmp_path).stdout)
    assert [(arm["successes"], arm["track"], arm["agent"]) for arm in ablated["arms"]] == [
        (n, "twin", "builtin") for n in (1, 0)
    ]
    assert ablated["comparisons"][0]["lost"] == 1
    assert aspire("report", "results/faults", cwd=tmp_path).returncode == 0
    assert "Left: camera-unplugged@left" in "".join(page.read_text() for page in tmp_path.rglob("*.html"))
