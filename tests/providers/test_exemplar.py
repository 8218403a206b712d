"""The shipped exemplars against the simulator's masks, and what keeps the `pixels` track honest."""

import gc
import json
from dataclasses import replace
from types import FunctionType, ModuleType

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspire import plugins
from aspire.api import Rig
from aspire.api.perception import segment_text
from aspire.api.sight import frame_of
from aspire.config import load_config
from aspire.contracts.protocols import Variation
from aspire.evaluation.evaluator import trials_for
from aspire.evaluation.scores import split_of
from aspire.evaluation.tasks import benchmark_of, resolve_seeds
from aspire.providers.exemplar.colours import palette
from aspire.providers.exemplar.depth import relief_of
from aspire.providers.exemplar.instances import diameter, group
from aspire.providers.exemplar.noise import with_sensor_noise
from aspire.providers.exemplar.segmenter import ExemplarSegmenter
from aspire.providers.exemplar.sources import SHIPPED_FOLDER, load
from aspire.providers.exemplar.stored import network_files
from aspire.providers.sim_masks import SimMasks
from aspire.scene.transforms import transform
from aspire_envs.items import vocabulary
from support import BOWL_ON_PLATE, TASK, overlap

CAMERA = "agentview"


@pytest.fixture(scope="module")
def conditions():
    return load_config(perception="exemplar", exemplars=["shipped"]).conditions


@pytest.fixture
def segmenter(adapter, conditions):
    return ExemplarSegmenter(adapter.chains, conditions.perception_data)


@pytest.fixture
def frame(adapter):
    adapter.reset(3001, "seeded", 10)
    return frame_of(adapter.now(), CAMERA)


def assert_finds(simulator, segmenter, frame, phrases, least):
    for phrase in phrases:
        truths, found = SimMasks(simulator).segment_text(CAMERA, phrase), segmenter.segment_text(frame, phrase)
        assert len(found) == len(truths) > 0, phrase
        for truth in truths:
            assert max(overlap(truth.mask, one.mask) for one in found) > least, phrase


def test_objects_and_parts(adapter, segmenter, frame):
    phrases = ["bowl", "plate", "wine bottle", "cream cheese", "drawer handle", "cabinet top", "stove knob", "gripper"]
    assert_finds(adapter, segmenter, frame, phrases, 0.85)
    for absent in ("ketchup", "red mug", "basket", "microwave", "banana", "blue bowl", ""):
        assert segmenter.segment_text(frame, absent) == []


@pytest.mark.parametrize(
    ("task", "phrases"),
    [
        pytest.param(
            "libero_spatial_swap:4", ["bowl", "top drawer", "top drawer handle"], marks=pytest.mark.exhaustive
        ),
        pytest.param("libero_spatial_task:5", ["bowl", "ramekin", "cookie box"], marks=pytest.mark.exhaustive),
        ("libero_object_task:1", ["alphabet soup", "tomato sauce", "can", "butter", "cream cheese"]),
    ],
)
def test_hard_scenes(other_worker, conditions, task, phrases):
    simulator = other_worker.simulator(task)
    simulator.reset(3001, "seeded", 0)
    segmenter = ExemplarSegmenter(simulator.chains, conditions.perception_data)
    assert_finds(simulator, segmenter, frame_of(simulator.now(), CAMERA), phrases, 0.85)


def test_another_camera_light_and_noise(adapter, segmenter, frame):
    adapter.vary(Variation(1, camera_moved=True, relit=True))
    varied = frame_of(adapter.now(), CAMERA)
    assert np.linalg.norm(varied.camera_in_base[:3, 3] - frame.camera_in_base[:3, 3]) > 0.05
    noisy = with_sensor_noise(varied, np.random.default_rng(0))
    assert (noisy.depth_m == 0).mean() > 0.02
    assert_finds(adapter, segmenter, noisy, ["bowl", "plate", "stove"], 0.75)


def test_a_reset_undoes_a_variation(adapter, frame):
    adapter.vary(Variation(2, rearranged=True, camera_moved=True, relit=True))
    assert not np.array_equal(
        adapter.now().robot_state.joint_positions["primary"], adapter.robot.home_joints["primary"]
    )
    adapter.reset(3001, "seeded", 10)
    again = frame_of(adapter.now(), CAMERA)
    assert np.array_equal(again.rgb, frame.rgb) and np.array_equal(again.depth_m, frame.depth_m)


def test_a_stranger_gets_no_name(adapter, segmenter, frame):
    (cheese,) = SimMasks(adapter).segment_text(CAMERA, "cream cheese")
    painted = replace(frame, rgb=np.where(cheese.mask[..., None], np.uint8([190, 40, 170]), frame.rgb))
    assert not any((found.mask & cheese.mask).sum() > 100 for found in segmenter.segment_text(painted, "object"))
    # The bottle cuts it in two, so each half gets a click.
    by_column = np.argwhere(cheese.mask.T)
    halves = [tuple(by_column[len(by_column) * fifth // 5]) for fifth in (1, 4)]
    assert overlap(segmenter.segment_points(painted, halves)[0].mask, cheese.mask) > 0.9


def test_a_click_gives_the_part_before_its_object(adapter, segmenter, frame):
    (knob,), (stove,) = (SimMasks(adapter).segment_text(CAMERA, name) for name in ("stove knob", "stove"))
    row, column = np.argwhere(knob.mask)[knob.mask.sum() // 2]
    part, whole = segmenter.segment_points(frame, [(column, row)])
    assert overlap(part.mask, knob.mask) > 0.9 and overlap(whole.mask, stove.mask) > 0.9


@pytest.mark.parametrize("depth", [0.0, np.nan, 30.0])
def test_a_blind_camera_finds_nothing(segmenter, frame, depth):
    blind = replace(frame, depth_m=np.full_like(frame.depth_m, depth))
    assert segmenter.segment_text(blind, "bowl") == segmenter.segment_points(blind, [(400, 300)]) == []


def test_the_table_and_the_noise_are_measured(frame):
    tilt = np.radians(1)
    turn = np.array([[np.cos(tilt), 0, np.sin(tilt)], [0, 1, 0], [-np.sin(tilt), 0, np.cos(tilt)]])
    miscalibrated = replace(frame, camera_in_base=transform(np.zeros(3), turn) @ frame.camera_in_base)
    assert relief_of(frame).noise < 1e-5
    assert relief_of(miscalibrated).support[:3] == pytest.approx(turn[:, 2], abs=0.002)
    assert relief_of(with_sensor_noise(frame, np.random.default_rng(0))).noise == pytest.approx(0.0036, rel=0.3)


def test_a_program_changes_track_by_the_setting_alone(worker, library, conditions):
    (trial,) = trials_for(library.link(BOWL_ON_PLATE.read_text()), TASK, [3001], conditions)
    outcome = worker.run(trial).outcome
    assert (outcome.task_success, outcome.track, outcome.perception) == (True, "pixels", "exemplar")


def test_nothing_that_a_provider_is_handed_leads_to_the_simulator(adapter, frame, conditions, monkeypatch):
    handed = []

    class Nosy:
        def __init__(self, *arguments):
            handed.extend(arguments)

        def segment_text(self, *arguments):
            handed.extend(arguments)
            return []

    monkeypatch.setattr(plugins, "load", lambda *_: Nosy)
    with pytest.raises(ValueError, match="Nothing matches"):
        segment_text(Rig(adapter, conditions), CAMERA, "bowl")
    assert len(handed) == 4
    seen = set()
    while handed:
        if id(thing := handed.pop()) not in seen and not isinstance(thing, type):
            seen.add(id(thing))
            assert not isinstance(thing, FunctionType | ModuleType), thing
            assert not type(thing).__module__.startswith(("aspire_envs", "mujoco", "robosuite", "libero")), thing
            handed += [thing.base] if isinstance(thing, np.ndarray) else gc.get_referents(thing)


def test_what_is_shipped_is_small_whole_and_from_development_seeds(conditions):
    (file,) = network_files(SHIPPED_FOLDER)
    assert sum(each.stat().st_size for each in file.parent.iterdir()) < 1_000_000
    for task, seeds in json.loads(file.read_text())["taught_on"].items():
        assert {split_of(task, seed) for seed in resolve_seeds(seeds, benchmark_of(task))} == {"dev"}
    known = {kind.appearance.names for kind in load(conditions.perception_data).networks[0].kinds}
    assert [name for name, asset in vocabulary().items() if asset.names not in known] == []


@given(st.integers(0, 2**32 - 1), st.integers(0, 80), st.floats(0.05, 2))
def test_groups_share_out_the_members_and_keep_to_their_size(seed, count, size_m):
    random = np.random.default_rng(seed)
    positions, links = random.random((100, 3)), random.integers(100, size=(150, 2))
    members = np.sort(random.permutation(100)[:count])
    groups = group(positions, links, members, size_m)
    assert sorted(member for own in groups for member in own) == members.tolist()
    assert all(diameter(positions[own]) < size_m for own in groups)
    assert size_m < 1.8 or len(groups) <= 1


@given(st.lists(st.tuples(*[st.floats(0, 1)] * 3), min_size=1, max_size=20))
def test_a_palette_shares_each_colour_out_whole(colours):
    shares = palette(np.array(colours))
    assert shares.min() >= 0 and shares.sum(axis=1) == pytest.approx(1)
