"""`sim-masks`: its vocabulary, its matcher, and its masks against the simulator's own geometry."""

import re
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cache

import mujoco
import numpy as np
import pytest

from aspire.contracts.protocols import Appearance
from aspire.providers.phrases import match
from aspire.providers.sim_masks import SimMasks
from aspire_envs.items import vocabulary
from aspire_envs.libero.benchmark import LiberoBenchmark
from aspire_envs.robosuite.benchmark import RobosuiteBenchmark

CAMERA = "agentview"
KITCHEN, LIVING_ROOM, STUDY, FLOOR = "libero_goal_swap:0", "libero_10_swap:0", "libero_90:81", "libero_object_object:3"

# For each phrase, everything it must find, in order: a glob for the BODY/GEOM of the collision shapes that hold each.
# A last `...` allows further, weaker matches.
FINDS = {
    KITCHEN: {
        "top drawer handle": ["*_cabinet_top/*_g1[89]|*_cabinet_top/*_g20"],
        "handle of the middle drawer": ["*_cabinet_middle/*_g29|*_cabinet_middle/*_g3[01]"],
        "top drawer": ["*_cabinet_top/*"],
        "cabinet top": ["wooden_cabinet_1_base/*_g9"],
        "stove knob": ["flat_stove_1_button/*"],
        "hot plate": ["flat_stove_1_*"],
        "plate": ["plate_1_*"],
        "metal bowl": ["akita_black_bowl_1_*"],
        "box": ["cream_cheese_1_*"],
        "red bowl": [],
        "bowl_1": [],
    },
    LIVING_ROOM: {
        "blue soup can": ["alphabet_soup_1_*"],
        "tomato sauce": ["tomato_sauce_1_*"],
        "blue rectangular package": ["cream_cheese_1_*"],
        "wicker basket": ["basket_1_*"],
        "orange bottle": ["ketchup_1_*"],
        "milk box": ["milk_1_*"],
    },
    STUDY: {
        "white mug": ["porcelain_mug_1_*"],
        "white mug handle": ["porcelain_mug_1_*/*_g[123]"],
        "book": ["black_book_1_*"],
    },
    FLOOR: {"blue soup can": ["alphabet_soup_1_*"], "tomato sauce": []},
    "robosuite:cube_stack": {
        "cube": ["cubeB_*", "cubeA_*"],
        "red block": ["cubeA_*"],
        "green object": ["cubeB_*"],
        "blue cube": [],
    },
    "robosuite:nut_assembly": {
        "square peg": ["peg1/*", ...],
        "brown square metal nut": ["SquareNut_*"],
        "handle of the nut": ["*/SquareNut_g4"],
    },
    "robosuite:spill_wipe": {"brown spill": ["contact*"]},
    "robosuite:two_arm_lift": {"green handle": ["*/pot_handle0_*"], "blue handle": ["*/pot_handle1_*"]},
    "robosuite:two_arm_handover": {
        "hammer head": ["*/hammer_head|*/hammer_neck|*/hammer_face|*/hammer_claw"],
        "wooden handle": ["*/hammer_handle"],
    },
}

# The share of a mask that must lie within so many metres of its shapes, where the default is too loose or too tight.
# No pixel of a handle may be on the drawer's front, and the basket's lining bulges out of its collision shapes.
TOLERANCES = {"top drawer handle": (1, 0.002), "handle of the middle drawer": (1, 0.002), "wicker basket": (0.95, 0.02)}


@contextmanager
def opened(task):
    simulator = (RobosuiteBenchmark if task.startswith("robosuite") else LiberoBenchmark)().open(task)
    try:
        simulator.reset(1001, "seeded", 0)
        yield simulator
    finally:
        simulator.close()


@pytest.fixture(scope="module", params=list(FINDS))
def simulator(request):
    with opened(request.param) as simulator:
        yield simulator


def posed(simulator):
    model, data = simulator.scene.model, mujoco.MjData(simulator.scene.model)
    data.qpos = simulator.scene.data.qpos
    mujoco.mj_forward(model, data)
    return model, data


def world_points(simulator, mask):
    frame, camera = simulator.now().camera(CAMERA), posed(simulator)[1].camera(CAMERA)
    rows, columns = np.nonzero(mask)
    rays = np.column_stack([columns, rows, np.ones(len(rows))]) @ np.linalg.inv(frame.intrinsics).T
    return (rays * frame.depth_m[mask][:, None] * [1, -1, -1]) @ camera.xmat.reshape(3, 3).T + camera.xpos


def distances(simulator, points, globs):
    """Returns how far each point is from the boxes around the collision geoms that match, or any if none collides."""
    model, data = posed(simulator)
    paths = [f"{model.body(body).name}/{model.geom(geom).name}" for geom, body in enumerate(model.geom_bodyid)]
    geoms = [geom for geom, path in enumerate(paths) if any(fnmatchcase(path, glob) for glob in globs.split("|"))]
    gaps = []
    for geom in [geom for geom in geoms if model.geom_group[geom] == 0] or geoms:
        local = (points - data.geom_xpos[geom]) @ data.geom_xmat[geom].reshape(3, 3)
        centre, half = np.split(model.geom_aabb[geom], 2)
        gaps.append(np.linalg.norm(np.maximum(abs(local - centre) - half, 0), axis=1))
    return np.min(gaps, axis=0)


def test_phrases_find_the_right_things(simulator):
    for phrase, expected in {"banana": [], **FINDS[simulator.scene.task]}.items():
        found = SimMasks(simulator).segment_text(CAMERA, phrase)
        if ... in expected:
            expected = expected[:-1]
            assert all(rest.score < 0.95 * found[0].score for rest in found[len(expected) :]), phrase
            found = found[: len(expected)]
        assert len(found) == len(expected), (phrase, [each.score for each in found])
        for each, globs in zip(found, expected, strict=True):
            assert each.mask.sum() > 100, phrase
            gaps = distances(simulator, world_points(simulator, each.mask), globs)
            share, limit_m = TOLERANCES.get(phrase, (0.95, 0.008))
            assert np.quantile(gaps, share) < limit_m, phrase


def test_table(simulator):
    """The table must be a wide level, hold nearly all that lies at that height, and hold nothing that stands on it."""
    masks = SimMasks(simulator)
    (table,), (surface,) = masks.segment_text(CAMERA, "table"), masks.segment_text(CAMERA, "work surface")
    assert np.array_equal(table.mask, surface.mask)
    heights = world_points(simulator, np.ones_like(table.mask))[:, 2]
    level = np.median(heights[table.mask.ravel()])
    at_level = abs(heights - level) < 0.001
    assert (level > 0.3) == (simulator.scene.task != FLOOR)
    assert at_level.mean() > 0.08
    assert table.mask.ravel()[at_level].mean() > 0.85
    assert heights[table.mask.ravel()].max() < level + 0.03  # The living room's has a raised edge.


def pixel_in(mask):
    row, column = np.argwhere(mask)[mask.sum() // 2]
    return column, row


def test_points(simulator):
    masks = SimMasks(simulator)
    named = masks.segment_text(CAMERA, next(iter(FINDS[simulator.scene.task])))[0]
    assert np.array_equal(masks.segment_points(CAMERA, [pixel_in(named.mask)])[0].mask, named.mask)
    if simulator.scene.task != KITCHEN:
        return
    handle, plate = (pixel_in(masks.segment_text(CAMERA, text)[0].mask) for text in ("top drawer handle", "plate"))
    found = masks.segment_points(CAMERA, [handle])
    for each, text in zip(found, ("top drawer handle", "top drawer", "cabinet"), strict=True):
        assert np.array_equal(each.mask, masks.segment_text(CAMERA, text)[0].mask)
    assert [each.score for each in found] == [1, 1, 1]
    best, *rest = masks.segment_points(CAMERA, [plate, handle, plate, plate])
    assert (best.mask[plate[::-1]], best.score, {round(each.score, 2) for each in rest}) == (True, 0.75, {0.25})
    assert masks.segment_points(CAMERA, [(0, 0)]) == []  # The wall.


@cache
def libero_assets():
    """Returns the asset categories of each LIBERO task."""
    tasks = [f"{suite}:{index}" for suite, indices in LiberoBenchmark.suites.items() for index in indices]
    declared = {
        task: re.findall(r" - (\w+)", LiberoBenchmark().task_file(task).read_text(encoding="utf-8")) for task in tasks
    }
    return {task: {"table" if name.endswith("table") else name for name in names} for task, names in declared.items()}


def test_vocabulary_covers_every_libero_category():
    assert set().union(*libero_assets().values()) <= set(vocabulary())


@cache
def looks(key):
    """Returns an asset's appearance and those of its parts, as far as names and colours go."""
    asset = vocabulary()[key]
    parts = [Appearance(part.names, part.colours or asset.colours, asset.names, "part") for part in asset.parts]
    return [Appearance(asset.names, asset.colours, (*asset.material, *asset.words), aliases=asset.aliases), *parts]


def test_what_an_instruction_names_is_in_its_scene():
    nouns = re.compile(
        r"(?:(?:akita|black|white|yellow|red|and(?= white)|left|right|middle|wooden|wine|moka|frying|cookies?) )*"
        r"(?:bowl|plate|mug|cup|cabinet shelf|cabinet|shelf|bottle|rack|pots?|pan|(?<!cheese )box)\b"
        r"|(?:top|middle|bottom) (?:drawer|layer)(?: of the (?:wooden )?(?:cabinet|drawer))?"
        r"|\w+ compartment(?: of the caddy)?|cream cheese(?: box)?|\w+ (?:soup|sauce|juice|pudding|dressing|center)"
        r"|ketchup|butter|milk|basket|tray|book|caddy|stove|microwave|ramekin|drawer|door|top of the (?:cabinet|shelf)"
    )
    unmatched = {
        (task, phrase)
        for task, assets in libero_assets().items()
        for phrase in nouns.findall(LiberoBenchmark().instruction(task).lower())
        if not any(match(phrase, look) for asset in assets for look in looks(asset))
    }
    assert unmatched == {("libero_10_object:5", "book")}  # LIBERO-Pro put a bowl in the place of that book.


@pytest.mark.exhaustive
def test_every_libero_part_is_visible_somewhere():
    unseen = {(key, index) for key in set().union(*libero_assets().values()) for index in range(len(looks(key)) - 1)}
    untried = dict(libero_assets())
    # Ties go to tasks that open something, since a door that starts open hides its handle.
    for _ in range(20):
        wanted = {key for key, _ in unseen}
        if not wanted:
            break
        task = max(
            untried,
            key=lambda task: (len(untried[task] & wanted), "open" in LiberoBenchmark().instruction(task).lower()),
        )
        assets = untried.pop(task)
        with opened(task) as simulator:
            items = simulator.visible_items(CAMERA, simulator.appearances())
        visible = [(look.names, look.colours) for look, _ in items]
        for key in assets:
            unseen -= {(key, at) for at, part in enumerate(looks(key)[1:]) if (part.names, part.colours) in visible}
    assert not unseen


@pytest.mark.parametrize(
    ("phrase", "meant", "rival"),
    [
        ("bowl", "akita_black_bowl", "glazed_rim_porcelain_ramekin"),
        ("silver bowl", "akita_black_bowl", "glazed_rim_porcelain_ramekin"),
        ("black bowl", "black_bowl", "white_bowl"),
        ("white bowl", "white_bowl", "akita_black_bowl"),
        ("white mug", "porcelain_mug", "white_yellow_mug"),
        ("yellow and white mug", "white_yellow_mug", "porcelain_mug"),
        ("box", "cream_cheese", "milk"),
        ("red box", "butter", "milk"),
        ("orange bottle", "ketchup", "bbq_sauce"),
        ("blue can", "alphabet_soup", "tomato_sauce"),
        ("pot", "moka_pot", "chefmate_8_frypan"),
        ("knob", "flat_stove", "moka_pot"),
    ],
)
def test_the_usual_meaning_wins(phrase, meant, rival):
    assert max(match(phrase, look) for look in looks(meant)) > max(match(phrase, look) for look in looks(rival))


BOWL = Appearance(("black bowl", "bowl"), ("gray", "black"), ("round",))
HANDLE = Appearance(("top drawer handle", "handle"), ("gray",), ("cabinet",), "part")


@pytest.mark.parametrize(
    ("text", "appearance", "score"),
    [
        ("black bowl", BOWL, 1),
        ("Bowl, black", BOWL, 1),
        ("the black bowls", BOWL, 1),
        ("black_bowl", BOWL, 1),
        ("black bowl next to the plate", BOWL, 1),
        ("round grey bowl", BOWL, 0.9),
        ("gray object", BOWL, 0.9),
        ("round black bowl", BOWL, 0.81),
        ("square bowl", BOWL, 0.63),
        ("red bowl", BOWL, 0),
        ("square object", BOWL, 0),
        ("plate next to the bowl", BOWL, 0),
        ("bowl rim", BOWL, 0),
        ("bowl_1", BOWL, 0),
        ("black bowl 2", BOWL, 0),
        ("", BOWL, 0),
        (" the ", BOWL, 0),
        ("handle of the top drawer", HANDLE, 1),
        ("handle on the upper drawer", HANDLE, 1),
        ("top drawer's handle", HANDLE, 1),
        ("handle of the top drawer of the cabinet", HANDLE, 0.9),
        ("bottom drawer handle", HANDLE, 0),
        ("top drawer", HANDLE, 0),
        ("gray object", HANDLE, 0),
    ],
)
def test_match(text, appearance, score):
    assert match(text, appearance) == score
