import numpy as np

from aspire.contracts.motion import Motion, StopCondition
from aspire.evaluation.tasks import benchmark_of
from aspire.scene.renderer import Renderer
from aspire_envs.reference import new_episode
from support import BOWL_ON_PLATE


def swing(adapter):
    target = adapter.robot.home_joints["primary"] + 0.3
    adapter.follow(Motion({"primary": target[None]}, {}, StopCondition("joints", 0.01, 100)))


def test_an_image_read_late_shows_the_time_it_was_taken(adapter):
    adapter.reset(1001, "seeded", 200)
    read_at_once = adapter.now().camera("agentview")
    expected = read_at_once.rgb, read_at_once.depth_m
    adapter.reset(1001, "seeded", 200)
    read_late = adapter.now().camera("agentview")
    swing(adapter)
    assert not np.array_equal(adapter.now().camera("agentview").rgb, expected[0])
    np.testing.assert_array_equal(read_late.rgb, expected[0])
    np.testing.assert_array_equal(read_late.depth_m, expected[1])


def test_only_what_is_read_is_rendered(run, monkeypatch):
    drawn, draw = [], Renderer._draw

    def noting(self, data, camera, depth):
        drawn.append((camera, "colour" if depth is None else "surfaces"))
        return draw(self, data, camera, depth)

    monkeypatch.setattr(Renderer, "_draw", noting)
    assert run(BOWL_ON_PLATE.read_text() + "get_observation()").outcome.task_success
    assert drawn == [("agentview", "surfaces"), ("robot0_eye_in_hand", "surfaces")]


def test_leaving_out_meshes_that_are_out_of_view_changes_no_pixel(adapter, monkeypatch):
    adapter.reset(1001, "seeded", 200)
    swing(adapter)
    cameras, recording = adapter.cameras, adapter.recording()

    def frames():
        instants = (adapter.recall(recording, tick).instant for tick in range(0, adapter.ticks, 12))
        return [cameras.surfaces(camera, instant) for instant in instants for camera in adapter.robot.cameras]

    assert cameras._renderer._meshes_out_of_view(cameras.posed(recording["qpos"][0]), "robot0_eye_in_hand").any()
    culled = frames()
    monkeypatch.setattr(Renderer, "_meshes_out_of_view", lambda *_: [])
    np.testing.assert_array_equal(culled, frames())


def test_looking_does_not_change_the_physics(adapter):
    states = []
    for look in (False, True):
        adapter.reset(1001, "seeded", 200)
        if look:
            assert adapter.now().camera("robot0_eye_in_hand").rgb.any()
        swing(adapter)
        states.append(adapter.recording()["qpos"])
    np.testing.assert_array_equal(*states)


def test_colour_matches_stock_upright_with_the_stove_lit():
    task = "libero_10_swap:8"
    stock = new_episode(task, 1001, has_offscreen_renderer=True)
    expected = stock.sim.render(camera_name="agentview", width=800, height=512)[::-1].astype(int)
    stock.close()
    adapter = benchmark_of(task).open(task)
    adapter.reset(1001, "seeded", 0)
    ours = adapter.now().camera("agentview").rgb.astype(int)
    adapter.close()
    glowing = [np.count_nonzero(image[..., 0] > 3 * image[..., 1:].max(axis=2) + 60) for image in (expected, ours)]
    assert np.abs(ours - expected).mean() < 1.5  # Stock smooths edges by multisampling.
    assert glowing[0] > 200
    assert abs(glowing[1] / glowing[0] - 1) < 0.25
