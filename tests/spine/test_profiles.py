import json
from functools import partial

import pytest

from aspire.config import load_config
from aspire.contracts.errors import InputError
from aspire.evaluation.progress import Progress
from aspire_real.spine.building import Sources, build_profile
from aspire_real.spine.facts import CATEGORIES
from aspire_real.spine.manuals import read_manual
from aspire_real.spine.profile import load_profile
from aspire_real.spine.prose import read_prose
from aspire_real.spine.staff import hired
from fake_api import Say, call, results, texts

RIG = "robot: piper\none_arm: true\narms: {left: {can: can_left}}\ncameras: {agentview: {serial: 0123}}\n"
INI = "[COMPUTER]\npasscode = hunter22\n[ROBOT_LEFT]\nip = 127.0.9.1\n[CAMERA]\ntop = 0123\n"
MANUAL = "The arm falls when its power is cut. Its bus is called can7."


def pdf(text):
    stream = f"BT /F1 9 Tf 9 9 Td ({text}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 99]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        body, table = f"{body}{number} 0 obj\n{content}\nendobj\n", f"{table}{len(body):010} 00000 n \n"
    return f"{body}{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()


@pytest.fixture
def build(tmp_path):
    (workspace := tmp_path / "workspace").mkdir()

    def build(answers=None, rig=RIG, read_prose=None, **sources):
        if rig:
            (workspace / "rig.yaml").write_text(rig)
        if answers:
            (tmp_path / "answers.yaml").write_bytes(answers.replace("\n", "\r\n").encode("utf-8-sig"))
        sources = Sources(workspace, **{"robot": "piper", "answers": answers and tmp_path / "answers.yaml"} | sources)
        warnings = build_profile(tmp_path / "profile", sources, read_prose)[1].warnings
        profile = load_profile(tmp_path / "profile")
        return profile, {fact.id: fact for fact in profile.facts}, "\n".join(warnings)

    return build


def test_each_fact_has_its_source_and_the_surest_one_wins(build):
    profile, facts, warnings = build("rig: {arms: {left: {can: can_new}}}\nactions: {camera.uncover: null}\n")
    serial, bus, speed = (
        facts[f"rig.{key}"] for key in ("cameras.agentview.serial", "arms.left.can", "limits.speed_rad_s")
    )
    assert (serial.value, serial.source, serial.mutability) == ("0123", "workspace: rig.yaml", "instance")
    assert (bus.value, bus.confidence, bus.overruled[0].value, speed.mutability) == ("can_new", 1, "can_left", "fixed")
    assert "is can_new by operator: answers.yaml, and not can_left" in warnings
    assert all(profile.manifest.facts[category] for category in set(CATEGORIES) - {"software"})
    assert list(profile.known.required) == ["left.follower", "left.gripper", "left.leader", "camera.agentview"]
    assert "uncover" not in profile.known.actions_on("camera.agentview")


@pytest.mark.parametrize("file", ["safety.json", "contract.json", "doctor.json", "manifest.json"])
def test_a_broken_seal_is_refused(build, file):
    folder = build()[0].folder
    (folder / file).write_text((folder / file).read_text() + " ")
    with pytest.raises(InputError, match=f"seal .* is broken: {file}"):
        load_profile(folder)
    (folder / file).unlink()
    with pytest.raises(InputError, match="is broken"):
        load_profile(folder)
    assert build()[0].seal


def test_building_again_keeps_the_snapshot_before(build):
    build()
    (earlier,) = build(broken=True)[0].folder.glob("earlier/*")
    assert load_profile(earlier).contract.files == {"rig.yaml": RIG}


@pytest.mark.parametrize(
    ("answers", "why"),
    [
        ("checks: {can: {command: [sudo, ls]}}", "would be refused"),
        ("pipeline: {command: [roslaunch, a, b]}", "needs a topic for left.follower"),
        ("parts: {left.follower: null}", "No follower is required"),
        ("parts: {left.elbow: {label: elbow}}", "must be named"),
        ("rig: {arms: {left: {can: null}}}", "arms.left.can is not set"),
        ("rig: {limits: {sped: 1}}", "Unknown setting"),
        ("validation: {gap_rad: 0.5}", "an arm at rest could pass"),
        ("topics: {left.leader: {command: [a], pattern: x}}", "needs one group"),
        ("signatures: {a: {pattern: '(', cause: b}}", "not a regular expression"),
        ("check: {}", "Did you mean 'checks'"),
        ("checks: [a]", "name: value"),
        ("checks: {a: {command: ls -l}}", "valid list"),
        ("notes: {day: 2026-01-01}", "in quotes"),
        ("pipeline: {rig_file: ../rig.yaml}", "inside the workspace"),
    ],
)
def test_bad_answers_are_named_and_nothing_is_sealed(build, tmp_path, answers, why):
    with pytest.raises(InputError, match=why):
        build(answers)
    assert not (tmp_path / "profile/seal.json").exists()


def test_a_broken_robot_starts_from_the_template_and_the_vendors_file_without_its_password(build, tmp_path):
    (ini := tmp_path / "workspace/dobot_settings.ini").write_text(INI)
    profile, facts, warnings = build(rig=None, robot=None, ini=ini, broken=True)
    assert (facts["rig.arms.left.address"].source, profile.contract.files) == ("ini: dobot_settings.ini", {})
    assert "arms.right.address is not set" in warnings
    assert "127.0.9.1" in (tmp_path / "workspace/rig.yaml").read_text()
    build()
    assert "passcode = <hidden>" in (profile.folder / "contract.json").read_text()
    assert not any("hunter" in file.read_text() for file in profile.folder.rglob("*.json"))


def test_a_model_reads_a_manual_for_each_category_and_can_only_add_notes(build, api, tmp_path):
    def propose(fact, value, quote=MANUAL[:30]):
        return "propose_fact", {"id": fact, "value": value, "manual": "arm.pdf", "page": 1, "quote": quote}

    def model(request):
        jobs = {
            "safety": [
                propose("notes.safety.power", "It falls."),
                propose("notes.safety.x", "No.", "Not in the manual."),
            ],
            "interfaces": [propose("rig.arms.left.can", '"can7"'), propose("rig.arms.right.can", '"can7"')],
            "software": [propose("checks.x", '{"command": ["ls"]}'), ("search_manuals", {"query": "bus"})],
        }
        calls = jobs.get(texts(request)[0].partition("\n")[0].split()[-1])
        return Say(calls) if calls and not results(request) else call("finish")

    api.model = model
    (manual := tmp_path / "arm.pdf").write_bytes(pdf(MANUAL))
    with hired(load_config(agent="anthropic"), tmp_path / "profile", Progress()) as staff:
        profile, facts, warnings = build(manuals=[manual], read_prose=partial(read_prose, staff))
    assert len(list(profile.folder.glob("jobs/*"))) == len(CATEGORIES)
    assert (profile.known.notes, facts["notes.safety.power"].source) == (
        {"safety.power": "It falls."},
        "manual: arm.pdf, page 1",
    )
    assert (profile.known.rig["arms.left.can"], profile.known.rig["arms.right.can"]) == ("can_left", None)
    assert (profile.known.checks, facts["checks.x"].status) == ({}, "deferred")
    assert "not can7 by manual" in warnings and "arm.pdf, page 1: The arm falls" in json.dumps(api.requests)


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [("a.pdf", b"words", "as a PDF"), ("a.pdf", pdf(" "), "OCR"), ("a.txt", b"\xff", "UTF-8")],
)
def test_an_unreadable_manual_is_named(tmp_path, name, content, why):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=why):
        read_manual(tmp_path / name)
