"""Teaching by clicks and from masks."""

import json
from contextlib import closing

import numpy as np
import pytest

from aspire.api.sight import frame_of
from aspire.cli.pointing import Request, teach_object
from aspire.config import load_config
from aspire.contracts.errors import EngineError, InputError
from aspire.evaluation.evaluator import trials_for
from aspire.evaluation.identity import environment_key
from aspire.evaluation.pools import Pool
from aspire.evaluation.progress import Progress
from aspire.evaluation.teaching import teach_from_masks, teachable_seeds
from aspire.evaluation.worker import Worker
from aspire.providers.exemplar.clicked import teach_by_clicks
from aspire.providers.exemplar.segmenter import ExemplarSegmenter
from aspire.providers.exemplar.sources import load
from aspire.providers.sim_masks import SimMasks
from support import PROGRAMS, aspire, overlap

CAMERA, STACK = "agentview", "robosuite:cube_stack"


@pytest.fixture
def scene(other_worker):
    simulator = other_worker.simulator(STACK)
    simulator.reset(101, "seeded", 0)
    return simulator


def truth(simulator, name):
    return SimMasks(simulator).segment_text(CAMERA, name)[0].mask


def clicks(mask):
    pixels = np.argwhere(mask).mean(axis=0).round().astype(int) + np.array([[0, 0], [5, -4], [-4, 5]])
    return [(int(column), int(row)) for row, column in pixels]


def click_on(simulator, folder, name, thing):
    frame = frame_of(simulator.now(), CAMERA)
    return teach_by_clicks(folder, name, frame, simulator.chains, clicks(truth(simulator, thing)))


def conditions_of(*folders):
    return load_config(perception="exemplar", exemplars=list(map(str, folders))).conditions


def find(simulator, conditions, text):
    segmenter = ExemplarSegmenter(simulator.chains, conditions.perception_data)
    return [found.mask for found in segmenter.segment_text(frame_of(simulator.now(), CAMERA), text)]


def test_three_clicks_teach_an_object_that_is_then_found_and_picked(scene, other_worker, library, tmp_path):
    points = [f"--point={x},{y}" for x, y in clicks(truth(scene, "red cube"))]
    taught = json.loads(aspire("teach", "Ruby Widget", "--task", STACK, *points, "--json", cwd=tmp_path).stdout)
    assert taught["extents_m"][2] == pytest.approx(0.04, abs=0.007)
    assert (tmp_path / taught["picture"]).exists() and (tmp_path / taught["file"]).exists()

    conditions = conditions_of(tmp_path / "exemplars")
    for seed in range(3001, 3004):
        scene.reset(seed, "seeded", 0)
        for text in ("ruby widget", "the red widgets"):
            (mask,) = find(scene, conditions, text)
            assert overlap(mask, truth(scene, "red cube")) > 0.9
    assert find(scene, conditions, "green widget") == find(scene, conditions, "green cube") == []
    assert overlap(find(scene, conditions, "table")[0], truth(scene, "table")) > 0.9
    assert overlap(find(scene, conditions, "robot arm")[0], truth(scene, "robot arm")) > 0.8

    source = (PROGRAMS / "robosuite/cube_lifting.py").read_text().replace("red cube", "ruby widget")
    assert other_worker.run(
        *trials_for(library.link(source), "robosuite:cube_lifting", [3001], conditions)
    ).outcome.task_success


def test_stacked_things_are_told_apart_and_an_absent_one_is_not_found(scene, other_worker, tmp_path):
    for name in ("red cube", "green cube"):
        assert overlap(click_on(scene, tmp_path, name, name)[1], truth(scene, name)) > 0.95
    stacked = other_worker.simulator("robosuite:cube_restack")
    stacked.reset(3001, "seeded", 0)
    for name in ("red cube", "green cube"):
        # Taught twice, by clicks and in what is shipped, it is still found once.
        for conditions in (conditions_of(tmp_path), conditions_of("shipped", tmp_path)):
            (mask,) = find(stacked, conditions, name)
            assert overlap(mask, truth(stacked, name)) > 0.9
    with_a_red_pot = other_worker.simulator("robosuite:two_arm_lift")
    with_a_red_pot.reset(3001, "seeded", 0)
    assert find(with_a_red_pot, conditions_of(tmp_path), "cube") == []


def test_names_that_differ_in_a_small_word_or_mean_the_same_thing(scene, tmp_path):
    click_on(scene, tmp_path, "block A", "red cube")
    click_on(scene, tmp_path, "block B", "green cube")
    scene.reset(102, "seeded", 0)
    click_on(scene, tmp_path, "toy brick", "red cube")
    conditions = conditions_of("shipped", tmp_path)
    for seed in (3001, 3002, 3003):
        scene.reset(seed, "seeded", 0)
        for name, thing in {"the Block A": "red cube", "block B": "green cube", "toy brick": "red cube"}.items():
            (mask,) = find(scene, conditions, name)
            assert overlap(mask, truth(scene, thing)) > 0.9
    segmenter = ExemplarSegmenter(scene.chains, conditions.perception_data)
    assert len(segmenter.segment_points(frame_of(scene.now(), CAMERA), clicks(truth(scene, "red cube")))) == 1


def test_a_click_beside_the_object_teaches_nothing(scene, tmp_path):
    frame, good = frame_of(scene.now(), CAMERA), clicks(truth(scene, "red cube"))[0]
    hand = clicks(truth(scene, "gripper"))[0]
    for pixel, cause in {
        (400, 480): "the table",
        (0, 0): "out of range",
        (800, 0): "x runs to 799",
        hand: "robot",
    }.items():
        with pytest.raises(InputError, match=cause):
            teach_by_clicks(tmp_path, "cube", frame, scene.chains, [good, pixel])
    assert list(tmp_path.iterdir()) == []


def test_without_points_the_frame_is_written(scene, tmp_path, capsys):
    teach_object(Request.of(None, [], False), frame_of(scene.now(), CAMERA), scene.chains, tmp_path, as_json=False)
    assert [file.name for file in tmp_path.iterdir()] == ["frame.png"] and "--point X,Y" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "point", "cause"),
    [
        (None, "1,2", "Name"),
        ("the", "1,2", "Name"),
        ("caf\udce9 mug", "1,2", "printable"),
        ("x" * 201, "1,2", "Name"),
        ("mug", "1", "412,236"),
        ("mug", "-1,2", "pixel"),
    ],
)
def test_bad_requests(name, point, cause):
    with pytest.raises(InputError, match=cause):
        Request.of(name, [point], False)


def test_any_name_stays_inside_the_folder(scene, tmp_path):
    example, _ = click_on(scene, tmp_path / "mine", "../../Größe <b> cube", "red cube")
    assert list(tmp_path.rglob("*.json")) == [tmp_path / "mine" / example.file]


@pytest.mark.parametrize("seeds", ["heldout", "unseen", "51,7"])
def test_scored_seeds_are_never_taught_on(seeds):
    with pytest.raises(InputError, match=r"Valid choices: dev \(51-65\)"):
        teachable_seeds("libero_goal_swap:8", seeds)


def test_teaching_changes_the_identity_and_is_noticed_by_a_running_worker(scene, tmp_path):
    click_on(scene, tmp_path, "red cube", "red cube")
    before = conditions_of(tmp_path)
    click_on(scene, tmp_path, "green cube", "green cube")
    assert environment_key(STACK, before) != environment_key(STACK, conditions_of(tmp_path))
    load.cache_clear()
    with pytest.raises(EngineError, match="not those that this run began with"):
        load(before.perception_data)


def test_folders_as_people_leave_them(scene, tmp_path):
    with pytest.raises(InputError, match="holds no exemplars"):
        conditions_of(tmp_path / "misspelt")
    file = tmp_path / click_on(scene, tmp_path, "red cube", "red cube")[0].file
    file.write_text(json.dumps(json.loads(file.read_text()), indent=2), encoding="utf-8-sig", newline="\r\n")
    assert len(find(scene, conditions_of(tmp_path), "red cube")) == 1
    file.write_text(file.read_text()[:50])
    with pytest.raises(InputError, match=f"{file.name} is damaged"):
        conditions_of(tmp_path)


@pytest.mark.exhaustive
def test_a_network_from_masks(scene, adapter, tmp_path):
    with closing(Pool()) as pool:
        pool.add(Worker())
        teach_from_masks(tmp_path, {STACK: range(101, 126)}, 4, 1, pool, Progress())
    scene.reset(3001, "seeded", 0)
    for name in ("red cube", "green cube", "gripper"):
        (mask,) = find(scene, conditions_of(tmp_path), name)
        assert overlap(mask, truth(scene, name)) > 0.9
    adapter.reset(3001, "seeded", 0)
    assert find(adapter, conditions_of(tmp_path), "cube") == []  # Among things that it has never seen.
    load.cache_clear()
    next(tmp_path.rglob("*.npz")).write_bytes(b"cut short")
    with pytest.raises(InputError, match="Teach it again"):
        conditions_of(tmp_path)
