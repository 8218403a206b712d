import hashlib
import io
import json

import numpy as np

from support import BOWL_ON_PLATE, calls_of


def test_a_record_has_the_published_layout_and_a_true_manifest(run):
    record = run(BOWL_ON_PLATE.read_text())
    files = dict(record.files)
    manifest = json.loads(files.pop("manifest.json"))
    assert {name.split("/")[0] for name in files} == {"run.json", "outcome.json", "source", "trace", "episode"}
    assert {name: entry["sha256"] for name, entry in manifest["files"].items()} == {
        name: hashlib.sha256(content).hexdigest() for name, content in files.items()
    }
    assert [json.loads(record.files[f"{name}.json"])["format_version"] for name in ("run", "outcome", "manifest")] == [
        1
    ] * 3
    assert "def pinch_at" in json.loads(files["source/skills.json"])["pinch_at"]
    closing = next(call for call in calls_of(record) if call["tool"] == "close_gripper")
    assert (closing["line"], closing["skills"]) == (5, ["grasp_by_rim", "pinch_at"])


def test_an_array_is_stored_once_by_content(run):
    record = run("execute_trajectory(plan_motion(get_robot_info().home_joints['primary'] + 0.3).trajectory)")
    planned, executed = calls_of(record)[1:]
    stored = planned["result"]["trajectory"]["joint_positions"]
    assert stored == executed["arguments"]["trajectory"]["joint_positions"]
    assert list(np.load(io.BytesIO(record.files["trace/arrays.npz"]))) == [stored["name"]]
