import hashlib
import json
import shutil
from unittest import mock

import imageio_ffmpeg
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from aspire.episodes.arrays import ArrayStore, read_mask
from aspire.episodes.record import read_recording
from aspire.evaluation.progress import Progress
from aspire.files import write_folder
from aspire.reports.replay import Replay
from aspire.reports.video import Video
from support import LIFT, PROGRAMS, WIPE, aspire

PROGRAM = """
cube = segment_text("agentview", "cube").value[0]
pose = generate_grasps("agentview", cube).grasps[0].pose
plan_motion(pose)
move_to_joints(solve_ik(pose).joint_positions, max_steps=21)
"""


@pytest.fixture(scope="module")
def folder(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("episode") / "record"
    write_folder(folder, run(PROGRAM, task=LIFT).files)
    return folder


def test_replay_checks_the_states_and_renders_the_media(folder):
    replayed = aspire("replay", folder, "--json", cwd=folder.parent)
    report = json.loads(replayed.stdout)
    assert (replayed.returncode, report["reproduced"], report["ticks"], report["changed"]) == (0, True, 21, [])
    assert sorted(file.removeprefix(f"{folder}/media/") for file in report["media"]) == [
        "contact_sheet.jpg",
        *(f"keyframes/0004-move_to_joints-agentview-{side}.jpg" for side in ("after", "before")),
        *(
            f"overlays/000{name}.jpg"
            for name in ("0-segment_text", "1-generate_grasps", "2-plan_motion", "4-move_to_joints")
        ),
        "videos/agentview.mp4",
    ]
    video = imageio_ffmpeg.read_frames(str(folder / "media/videos/agentview.mp4"))
    about, *frames = video
    assert (about["codec"], about["size"], about["fps"], len(frames)) == ("h264", (800, 512), 10, 12)
    after = np.array(Image.open(folder / "media/keyframes/0004-move_to_joints-agentview-after.jpg"), int).ravel()
    first, last = (np.abs(np.frombuffer(frame, np.uint8) - after).mean() for frame in (frames[0], frames[-1]))
    assert last < 3 < first


def test_helpers_give_the_same_video_and_one_that_fails_costs_no_frame(folder, tmp_path, monkeypatch):
    monkeypatch.setattr("aspire.reports.video._FRAMES_WORTH_A_HELPER", 3)
    shutil.copytree(folder, tmp_path / "damaged", ignore=shutil.ignore_patterns("run.json"))
    films = []
    with Replay(folder) as replay:
        for record, cores, frames_drawn_here in (folder, 1, 8), (folder, 2, 4), (tmp_path / "damaged", 2, 8):
            evidence = mock.Mock(wraps=replay.evidence, tick_s=replay.evidence.tick_s)
            with Video(record, "agentview", 3, cores) as video:
                films.append(video.write(evidence, tmp_path / "video.mp4", Progress()).read_bytes())
            assert len({call.args for call in evidence.frame.call_args_list}) == frames_drawn_here
    assert films[0] == films[1] == films[2]


def test_overlays_mark_the_cube(folder):
    with Replay(folder) as replay:
        evidence = replay.evidence
        cube, plain = read_mask(folder, evidence.calls[0].masks[0]), np.array(evidence.frame("agentview", 0))
        mask, grasps, path = ((np.array(evidence.overlay(index)) != plain).any(axis=2) for index in range(3))
        assert evidence.overlay(3) is None
    assert plain[cube][:, 0].mean() > 2 * plain[cube][:, 1].mean()
    assert mask[cube].all()
    assert (grasps & cube).any()
    assert (path & cube).any()


def test_other_commands_do_not_reproduce_the_states(folder, tmp_path):
    copy, recording = shutil.copytree(folder, tmp_path / "copy"), dict(read_recording(folder))
    recording["joint_targets"][9:] *= -1
    np.savez(copy / "episode/states.npz", **recording)
    damaged = aspire("replay", copy, cwd=tmp_path)
    assert (damaged.returncode, "states.npz is missing, or has changed" in damaged.stderr) == (2, True)

    manifest, content = json.loads((copy / "manifest.json").read_text()), (copy / "episode/states.npz").read_bytes()
    manifest["files"]["episode/states.npz"] = {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}
    (copy / "manifest.json").write_text(json.dumps(manifest))
    replayed = aspire("replay", copy, "--no-video", "--no-pictures", cwd=tmp_path)
    assert (replayed.returncode, "NOT reproduced: the states differ from tick 10 on" in replayed.stdout) == (1, True)


def test_a_folder_that_is_no_record_is_bad_input(tmp_path):
    replayed = aspire("replay", tmp_path, cwd=tmp_path)
    assert (replayed.returncode, "is no episode's record" in replayed.stderr) == (2, True)


def test_recorded_dirt_is_drawn_as_it_was(run, tmp_path):
    write_folder(tmp_path / "wipe", run((PROGRAMS / "robosuite/spill_wipe.py").read_text(), task=WIPE).files)
    with Replay(tmp_path / "wipe") as replay:
        assert replay.check().reproduced
        evidence = replay.evidence
        spill = read_mask(tmp_path / "wipe", next(call.masks[0] for call in evidence.calls if call.masks))
        before, after = (np.array(evidence.frame("agentview", tick))[spill] for tick in (0, evidence.outcome.ticks))
    assert before.mean() < 0.75 * after.mean()


def test_time_is_accounted_to_its_uses(folder):
    info = json.loads((folder / "run.json").read_text())
    assert set(info["seconds_by_use"]) == {"physics", "rendering", "providers", "program", "engine"}
    assert min(info["seconds_by_use"].values()) > 0
    assert sum(info["seconds_by_use"].values()) == pytest.approx(info["seconds"], abs=1e-3)


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9)))
def test_a_stored_mask_comes_back_whole(tmp_path_factory, mask):
    store, folder = ArrayStore(), tmp_path_factory.mktemp("masks")
    file = store.note_mask(mask)
    write_folder(folder / "trace", {"arrays.npz": store.packed()})
    np.testing.assert_array_equal(read_mask(folder, file), mask)
