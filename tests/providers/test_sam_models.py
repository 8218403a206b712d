"""`sam2` with real weights, and `sam3` with random ones. They need `scripts/setup --vision`."""

import re
import shutil
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from aspire.config import load_config
from aspire.contracts.errors import EngineError, InputError
from aspire.contracts.trials import Program
from aspire.evaluation.evaluator import Evaluator, trials_for
from aspire.providers.sam.prompts import Prompt
from aspire.providers.sam.server import Server
from aspire.providers.sim_masks import SimMasks
from aspire_evosearch.learner import CampaignLearner
from support import LIFT, aspire
from tiny_sam3 import save_tiny_sam3

pytestmark = pytest.mark.vision

IMAGES = np.random.default_rng(0).integers(256, size=(5, 48, 64, 3), dtype=np.uint8)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    save_tiny_sam3(folder := tmp_path_factory.mktemp("sam3"))
    return folder


def sam3(folder):
    return load_config(perception="sam3", weights={"sam3": str(folder)})


def run_on(worker, config, source):
    (trial,) = trials_for(Program(source=source), LIFT, [1001], config.conditions)
    outcome = worker.run(trial).outcome
    assert outcome.program_ok, outcome.error
    return outcome


def exactly(matches):
    return tuple((score, mask.tobytes()) for score, mask in matches)


def test_sam2_finds_what_the_simulator_shows(worker, config):
    truth = run_on(worker, config, 'result = segment_text("agentview", "red cube").value[0].box_xyxy').result
    simulator = worker.simulator(LIFT)
    ((_, mask),) = SimMasks(simulator).segment_text("agentview", "red cube")
    sam2 = load_config(perception="sam2", weights={"sam2": "facebook/sam2.1-hiera-tiny"})
    outcome = run_on(
        worker,
        sam2,
        f"""
import numpy as np
left, top, right, bottom = box = {truth}
found = segment_box("agentview", box), segment_points("agentview", [[(left + right) / 2, (top + bottom) / 2]])
masks = ([np.flatnonzero(each.mask)[:5000].tolist() for each in some.value] for some in found)
result = [segment_text("agentview", "cube").error, *masks]
""",
    )
    refusal, *found = outcome.result
    cube = set(np.flatnonzero(mask))
    (boxed,), clicked = ([len(cube & set(pixels)) / len(cube | set(pixels)) for pixels in some] for some in found)
    assert boxed > 0.95 and max(clicked) > 0.95  # The click's first reading is the cube's top face.
    assert refusal["code"] == "unsupported" and "segment_box" in refusal["message"]
    assert (outcome.track, outcome.perception) == ("pixels", "sam2")
    assert re.fullmatch(r"torch \S+, transformers \S+, revision \w{40}", sam2.conditions.perception_data.content)


@pytest.mark.parametrize(
    ("network", "prompts"),
    [
        ("Sam3", [Prompt(text="bowl"), Prompt(text="a long text " * 50)]),
        ("Sam3Tracker", [Prompt(pixels=((9, 9),)), Prompt(pixels=((9, 9), (40, 30))), Prompt(box=(5, 5, 40, 30))]),
    ],
)
def test_requests_share_passes_and_embeddings_and_get_what_they_would_alone(tiny, network, prompts):
    alone, busy = (Server(network, sam3(tiny).conditions.perception_data) for _ in range(2))
    alone.network.batch = busy.network.batch = 4  # As on a GPU.
    requests = [(image, prompt) for image in IMAGES for prompt in prompts]
    expected = [exactly(alone.ask(*request)) for request in requests]
    assert all(expected) and len(set(expected)) == len(requests)

    passes, embed, gate = [], busy.network.embed, threading.Event()
    busy.network.embed = lambda images: passes.append(len(images)) or embed(images)
    busy._thread.submit(gate.wait, 30)
    with ThreadPoolExecutor(len(requests)) as threads:
        answers = threads.map(lambda request: exactly(busy.ask(*request)), requests)
        while len(busy._waiting) < len(requests):
            time.sleep(0.01)
        gate.set()
        assert list(answers) == expected
    assert exactly(busy.ask(*requests[0])) == expected[0]
    assert passes == [4, 1]


def test_workers_share_one_actor_that_agrees_with_one_process_and_is_replaced(tiny, worker, tmp_path):
    source = 'result = [[each.score, int(each.mask.sum())] for each in segment_text("agentview", "cube").value]'
    config = sam3(tiny)
    trials = trials_for(Program(source=source), LIFT, range(1001, 1006), config.conditions)
    with Evaluator(tmp_path, workers=2) as evaluator:
        episodes = evaluator.run(trials[:4])
        ray = sys.modules["ray"]
        (name,) = ray.util.list_named_actors()
        ray.kill(ray.get_actor(name))
        episodes += evaluator.run(trials[4:])
    assert all(episode.outcome.program_ok for episode in episodes)
    assert episodes[0].outcome == run_on(worker, config, source)


def test_sam3_also_takes_points_and_boxes(tiny, worker):
    source = 'result = [segment_points("agentview", [[9, 9]]).ok, segment_box("agentview", [9, 9, 99, 99]).ok]'
    assert run_on(worker, sam3(tiny), source).result == [True, True]


def test_other_weights_make_another_run_and_another_folder_does_not(tiny, tmp_path):
    copy = shutil.copytree(tiny, tmp_path / "copy")
    identify, begun = CampaignLearner().identify, sam3(copy).conditions.perception_data
    assert identify(sam3(copy)) == identify(sam3(tiny))
    weights = copy / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"1234")
    assert identify(sam3(copy)) != identify(sam3(tiny))
    with pytest.raises(EngineError, match="The run began with"):
        Server("Sam3", begun).load()


def test_weights_that_cannot_serve_are_named(tiny, tmp_path):
    from safetensors.numpy import load_file, save_file

    def refused(cause, folder, provider="sam3"):
        with pytest.raises(InputError, match=f"{cause}.*Set `weights"):
            _ = load_config(perception=provider, weights={provider: str(folder)}).conditions

    refused("no such folder", tmp_path / "absent")
    refused("of the type sam3_video, and not sam2", tiny, "sam2")
    weights = shutil.copytree(tiny, tmp_path / "copy") / "model.safetensors"
    save_file({name: each for name, each in load_file(weights).items() if "presence" not in name}, weights)
    with pytest.raises(EngineError, match=r"lacks \d+ weights"):
        Server("Sam3", sam3(weights.parent).conditions.perception_data).load()
    weights.write_bytes(weights.read_bytes()[:-100])
    refused("is damaged", weights.parent)


class GatedHub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("X-Error-Code", "GatedRepo")
        self.end_headers()


def test_gated_weights_give_the_remedy_before_anything_is_written(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), GatedHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        ended = aspire("learn", LIFT, "--perception", "sam3", "--out", "run", cwd=tmp_path)
        hub.shutdown()
    assert ended.returncode == 2 and "hf auth login" in " ".join(ended.stderr.split())
    assert not (tmp_path / "run").exists()
