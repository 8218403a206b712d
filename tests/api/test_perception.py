import numpy as np
import pytest


def test_a_localised_object_is_where_the_simulator_has_it(result_of, adapter):
    adapter.reset(1001, "seeded", 0)
    data = adapter.scene.data
    true = data.body("plate_1_main").xpos - data.body("robot0_base").xpos
    found = result_of("result = localize_object('plate').geometry")
    np.testing.assert_allclose(found["pose"]["position"][:2], true[:2], atol=0.004)
    assert found["extents"] == pytest.approx([0.137, 0.137, 0.015], abs=0.006)


def test_masks_clouds_and_colours_belong_together(result_of):
    assert all(
        result_of("""
import numpy as np
found = segment_text("agentview", "plate").value[0]
camera = get_observation(["agentview"]).cameras["agentview"]
cloud = mask_to_point_cloud(found, "agentview")
own = mask_to_point_cloud(found.mask.copy(), "agentview", camera.frame)
low, high = cloud.points.min(axis=0), np.median(cloud.points, axis=0)
part, kept = crop_point_cloud(cloud, low, high), (cloud.points <= high).all(axis=1)
left, top, right, bottom = found.box_xyxy
result = [
    camera.rgb.shape == (512, 800, 3), not camera.rgb.flags.writeable, found.mask.dtype == bool,
    found.mask[top:bottom, left:right].sum() == found.mask.sum() == len(cloud.points),
    (own.points[:, 2] == camera.depth_m[found.mask]).all(), (cloud.colors == camera.rgb[found.mask]).all(),
    (part.points == cloud.points[kept]).all(), (part.colors == cloud.colors[kept]).all(),
]
""")
    )


def test_parts_are_found_largest_first_and_absent_things_are_not(result_of):
    areas, missing, bad_camera = result_of("""
areas = [found.mask.sum() for found in segment_text("agentview", "drawer").segmentations]
result = [areas, localize_object("banana"), segment_text("front", "plate")]
""")
    assert len(areas) == 3
    assert areas == sorted(areas, reverse=True)
    assert (missing["ok"], missing["error"]["code"], missing["geometry"]) == (False, "no_segmentation", None)
    assert "agentview, robot0_eye_in_hand" in bad_camera["error"]["message"]


@pytest.mark.parametrize(
    "call",
    [
        "mask_to_point_cloud(np.zeros((512, 800)), 'agentview')",
        "mask_to_point_cloud(np.ones((5, 8)), 'agentview')",
        "mask_to_point_cloud(localize_object('plate').segmentation, 'robot0_eye_in_hand')",
        "crop_point_cloud(localize_object('plate').point_cloud, [9, 9, 9], [10, 10, 10])",
        "crop_point_cloud(PointCloud([[0, 0, 0]], 'f', [[0, 0, 0]] * 2), [0, 0, 0], [1, 1, 1])",
        "estimate_geometry(PointCloud(np.zeros((0, 3)), 'robot_base'))",
        "estimate_geometry('plate')",
    ],
)
def test_a_cloud_that_cannot_be_made_raises_a_value_error(result_of, call):
    assert result_of(f"import numpy as np\ntry:\n    {call}\nexcept ValueError as error:\n    result = str(error)")


def test_segment_points_takes_x_then_y(result_of):
    label, same, wall, outside = result_of("""
plate = segment_text("agentview", "plate").value[0]
left, top, right, bottom = plate.box_xyxy
found = segment_points("agentview", [[(left + right) / 2, (top + bottom) / 2]]).value[0]
failures = [segment_points("agentview", [pixel]) for pixel in ((0, 0), (5, 600))]
result = [found.label, (found.mask == plate.mask).all(), *failures]
""")
    assert (label, same) == ("points", True)
    assert [failed["error"]["code"] for failed in (wall, outside)] == ["no_segmentation", "invalid_request"]


def test_a_box_finds_the_part_or_the_whole_that_fills_it(result_of):
    same, failures = result_of("""
wanted = [segment_text("agentview", text).value[0] for text in ("bowl", "cabinet", "top drawer handle", "stove")]
same = [(segment_box("agentview", each.box_xyxy).value[0].mask == each.mask).all() for each in wanted]
boxes = (-9, -9, 9, 9), (50, 50, 40, 60), (900, 0, 1e30, 9)
result = [same, [segment_box("agentview", box).error.code for box in boxes]]
""")
    assert same == [True] * 4
    assert failures == ["no_segmentation", "invalid_request", "invalid_request"]
