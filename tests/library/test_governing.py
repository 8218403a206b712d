"""Search, the policy, likeness, snapshots, import and export."""

import json
import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspire.contracts.errors import InputError
from aspire.contracts.trials import Score
from aspire.files import shipped
from aspire.library.evidence import Evidence, Grade, Use, Verification
from aspire.library.exchange import import_topics, write_library
from aspire.library.library import Library, open_library
from aspire.library.likeness import find_twin, holds_program
from aspire.library.policy import violations
from aspire.library.search import search
from aspire.library.skill import parse_skill
from aspire.library.snapshots import write_snapshot
from lifting import RAISE_TOOL, SOLUTION, skill_text
from support import LIFT, aspire

TOPIC_FILE = """---
name: grasp
description: Notes on grasping.
---

# Grasping

## Patterns

### Rim grasp: "bowls" (wide)

**Trigger:** the fingers close on nothing inside a bowl.

```python
## Not a heading.
offset = radius - 0.01
```

#### Source
Two tasks.

### 抓取

Come down slowly on thin boxes, since they topple.

### Rim grasp: "bowls" (wide)

Lean the hand outward where the wall slopes.
"""
CHECK = Verification(
    task=LIFT,
    agent="test",
    isolation="enforced",
    protocol="v1",
    track="sim-masks",
    perception="sim-masks",
    seeds=[101],
    score=Score(successes=1, trials=1),
    program="",
)


def skill(text, **evidence):
    return parse_skill(text, "test", Evidence(**evidence))


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("grasping a bowl by its rim", "grasp-by-rim"),
        ("Bottle closed_on_nothing", "grasp-from-above"),
        ("carrying a held thing", "carry-over"),
    ],
)
def test_search_finds_by_the_words_of_a_task_and_by_diagnosis(library, query, best):
    assert search(library, query)[0].name == best
    assert search(library, "the zeppelin") == search([], query) == []


def test_usage_and_grades_order_skills_that_match_alike():
    solved, failed = (
        {"t": Use(successes=n, trials=15, track="sim-masks", perception="sim-masks", program="")} for n in (15, 0)
    )
    records = {
        "aa": {"grades": {"t": Grade(verdict="wrong", reason="")}, "usage": failed},
        "bb": {"usage": failed},
        "cc": {},
        "dd": {"usage": solved},
    }
    skills = [skill(skill_text(name, "", "pass"), **evidence) for name, evidence in records.items()]
    assert [found.name for found in search(skills, "raise the tool")] == ["dd", "cc", "bb", "aa"]


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("return env.sim.data.qpos", "`env` is not defined"),
        ("return [check_success() for _ in 'ab']", "`check_success` is not defined"),
        (
            "move_linear(Pose([0.62, -0.11, height], q, 'robot_base'))",
            "`[0.62, -0.11, height]` is a place in one scene",
        ),
        ("pass  # Found on libero_goal_swap:3.", "`libero_goal_swap:3` names a task"),
        ("pass  # Needed for Seed 53.", "`Seed 53` names a seed"),
        ("return get_task_context().task_name", "`task_name` asks which task this is"),
        ("localize_object('akita_black_bowl_1_main')", "inside the simulator"),
    ],
)
def test_a_breach_of_the_policy_is_named_with_its_line(body, problem):
    (found,) = violations(skill(skill_text("test", "height, q", body)))
    assert found.startswith("line 8: ")
    assert problem in found


def test_directions_and_small_offsets_are_no_scene_constants():
    body = "return [0, 0, 0.3], [0.707, 0.707, 0], [0.05, -0.02, 0.1], (1, 0, 0), Pose, len(get_robot_info().cameras)"
    assert violations(skill(skill_text("test", "", body))) == []


def test_a_renamed_copy_is_a_twin_and_other_settings_or_another_kind_of_object_are_not(library):
    original = library["grasp-by-rim"]
    copy = (
        original.text.replace("grasp-by-rim", "hold-edge")
        .replace("grasp_by_rim", "hold_edge")
        .replace("obstacles =", "obstacles = seen =")
    )
    assert find_twin(skill(copy.replace("item", "thing")), library) is original
    assert find_twin(skill(copy.replace("tune(0.02,", "tune(0.035,")), library) is None
    assert find_twin(skill(copy.replace("suits: wide", "suits: wide flat")), library) is None


@pytest.mark.parametrize("bodies", [("move([0, d, 0])", "move([0, 0, d])"), ("find('knob', d)", "find('handle', d)")])
def test_skills_that_differ_in_a_direction_or_a_name_are_no_twins(bodies):
    one, other = (skill(skill_text(name, "d", body)) for name, body in zip(("one", "other"), bodies, strict=True))
    assert find_twin(one, [other]) is None


def test_a_program_is_recognised_without_its_prints_and_under_other_variable_names():
    copy = skill(skill_text("copy", "", SOLUTION.replace("tool", "hand")))
    assert holds_program(copy, f""""Lifts."\n{SOLUTION}print("done")""")
    assert not holds_program(skill(RAISE_TOOL), SOLUTION)


def test_a_loop_of_an_import_and_a_refinement_is_refused():
    one = skill(skill_text("one", "", "two()", "from skills import two\n"))
    two = skill(skill_text("two", "", "pass").replace("\n---", "\nmetadata: {refines: one}\n---"))
    with pytest.raises(InputError, match="builds on itself"):
        Library([one, two]).check_references(one, "test")


def test_a_snapshot_gives_back_the_library_and_stores_a_text_once(tmp_path, library):
    grown = library.plus([skill(RAISE_TOOL, learned_from=[LIFT])])
    names = [write_snapshot(tmp_path, each) for each in (library, grown)]
    assert [list(open_library(f"{tmp_path}@{name}")) for name in names] == [list(library), list(grown)]
    assert len(list(tmp_path.rglob("*.md"))) == len(grown)
    with pytest.raises(InputError, match=f"Valid choices: {min(names)}"):
        open_library(f"{tmp_path}@123")


@pytest.mark.parametrize("saved", [TOPIC_FILE.encode(), f"\n{TOPIC_FILE}".replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_topic_file_becomes_unverified_skills_once(tmp_path, saved):
    (file := tmp_path / "Grasp.md").write_bytes(saved)
    names = ["rim-grasp-bowls-wide", "grasp", "rim-grasp-bowls-wide-2"]
    assert import_topics([file], tmp_path / "skills") == (names, {})
    assert import_topics([file], tmp_path / "skills") == ([], dict(zip(names, names, strict=True)))
    first = open_library(str(tmp_path / "skills"))[names[0]]
    assert (first.evidence.status, first.metadata, first.code) == ("unverified", {"topic": "grasp"}, None)
    assert first.description == 'Rim grasp: "bowls" (wide). Trigger: the fingers close on nothing inside a bowl.'
    assert first.text.endswith("offset = radius - 0.01\n```\n\n#### Source\nTwo tasks.\n")


@given(start=st.integers(0, len(TOPIC_FILE)), length=st.integers(0, 60), insert=st.text("#-`: \n\0\x85'x", max_size=6))
def test_a_damaged_topic_file_gives_a_sound_library_or_an_input_error(tmp_path_factory, start, length, insert):
    folder = tmp_path_factory.mktemp("import")
    (folder / "grasp.md").write_text(TOPIC_FILE[:start] + insert + TOPIC_FILE[start + length :])
    try:
        added, _ = import_topics([folder / "grasp.md"], folder / "skills")
    except InputError as error:
        assert "grasp.md" in str(error)
    else:
        assert sorted(added) == sorted(skill.name for skill in open_library(str(folder / "skills")))


def test_the_commands_list_search_export_and_snapshot(tmp_path, library):
    uses = skill_text("look-and-lift", "", "scan_obstacles()", "from skills import scan_obstacles\n")
    write_library(
        tmp_path / "mine", library.plus([skill(uses, learned_from=[LIFT], verification=CHECK)]), evidence=True
    )

    def skills(*words):
        return aspire("skills", *words, "--skills", "mine", cwd=tmp_path)

    assert (
        json.loads(skills("search", "--task", "libero_goal_swap:8", "rim", "--json").stdout)[0]["name"]
        == "grasp-by-rim"
    )
    assert "look-and-lift" in skills("list").stdout
    assert f"Verified: {LIFT}, 1/1" in skills("show", "look_and_lift").stdout
    skills("export", "out")
    assert sorted(str(file.relative_to(tmp_path)) for file in tmp_path.glob("out/*/*")) == [
        "out/look-and-lift/SKILL.md",
        "out/scan-obstacles/SKILL.md",
    ]
    (tmp_path / "out/scan-obstacles/SKILL.md").write_text("Mine.")
    assert "exists and differs" in skills("export", "out").stderr
    assert "no part of this snapshot" in skills("snapshot", "mine", "--without", "robosuite").stderr
    skills("snapshot", "earlier", "--without", "robosuite")
    with pytest.raises(InputError, match="exists and differs"):
        write_library(tmp_path / "earlier", Library([library["set-down"].noting(author="me")]), evidence=True)
    assert open_library(str(tmp_path / "earlier")).digest() == library.digest()


def test_check_passes_the_starter_skills_and_reports_every_fault_with_its_file_and_line(tmp_path):
    assert aspire("skills", "check", cwd=tmp_path).stdout == "No problem found.\n"
    folder = shutil.copytree(shipped("skills"), tmp_path / "mine")
    texts = {
        "broken": skill_text("broken", "", "return +"),
        "peek": skill_text("peek", "", "env"),
        "raise-tool": RAISE_TOOL,
    }
    for name, text in (texts | {"hoist": re.sub("raise.tool", "hoist", RAISE_TOOL)}).items():
        (folder / name).mkdir()
        (folder / name / "SKILL.md").write_text(text)
    finished = aspire("skills", "check", "--skills", "mine", "--json", cwd=tmp_path)
    assert finished.returncode == 1
    assert [problem.partition(":")[0] for problem in json.loads(finished.stdout)["problems"]] == [
        "mine/broken/SKILL.md, line 8",
        "mine/peek/SKILL.md, line 8",
        "mine/raise-tool/SKILL.md, line 6",
    ]


def test_uses_with_different_providers_are_not_added_up():
    uses = {"a": ("sam3", 1), "b": ("exemplar", 2), "c": ("sam3", 4)}
    usage = {t: Use(successes=n, trials=5, track="pixels", perception=p, program="") for t, (p, n) in uses.items()}
    assert str(Evidence(usage=usage)) == (
        "unverified, 2/5 solved on 1 task(s) with pixels (exemplar, taught on development seeds), "
        "5/10 solved on 2 task(s) with pixels (sam3)"
    )
