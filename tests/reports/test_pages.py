"""The pages of a real learning run and of an experiment: on disk, served, and in Chromium."""

import http.client
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from html import unescape
from urllib.parse import urlsplit

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import lifting
from aspire.config import load_config
from aspire.contracts.errors import EngineError, InputError
from aspire.episodes.record import read_calls
from aspire.evaluation.evaluator import Evaluator, trials_for
from aspire.evaluation.ledger import Cost, Ledger, Scored
from aspire.evaluation.progress import Progress
from aspire.evaluation.scores import scored
from aspire.evaluation.worker import Worker
from aspire.reports.pages.episode import ShownEpisode
from aspire.reports.pages.export import write_report
from aspire.reports.pages.server import Viewer
from aspire.reports.pages.site import Site
from aspire.reports.runs import MANIFEST, ListedArm, Manifest, load_run
from aspire_envs.robosuite.benchmark import RobosuiteBenchmark
from aspire_evosearch.campaign import learn
from fake_api import FakeApi
from support import ASPIRE, LIFT, aspire

TASK_PAGE = "arm1-0-robosuite-cube_lifting.html"
EPISODE = "arm2-0-robosuite-cube_lifting.seed1001"
VIDEO = f"media/{EPISODE}/videos/agentview.mp4"
KEYFRAME = f"media/{EPISODE}/keyframes/0000-open_gripper-agentview-after.jpg"


def script(source):
    return f"\"><script>alert('{source}')</script>"


BROKEN = f"open_gripper()  # {script('program')}\nprint({script('output')!r})\nraise ValueError({script('error')!r})\n"


def row(task="suite:0", seed=1001, failure="", **changes):
    how = 10, "sim-masks", "sim-masks", "v1", "seeded", "program", "environment", f"episodes/{seed}"
    return Scored(task, seed, "other", not failure, True, "completed", failure, "", *how)._replace(**changes)


def fill(folder, rows, costs=()):
    folder.mkdir(parents=True, exist_ok=True)
    with Ledger(folder / "ledger.sqlite") as ledger:
        ledger.set_scores(rows, costs)
    return folder


def list_arms(folder, arms):
    listed = [ListedArm(name=name, varied={}, folders=folders, compared=True) for name, folders in arms.items()]
    manifest = Manifest(name="trial", differences=[script("difference")], baseline=listed[0].name, arms=listed)
    (folder / MANIFEST).write_text(manifest.model_dump_json())


def words(page):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", page)).split())


def page(folder, address="index.html"):
    return Site(folder, 0).pages[address]()


@pytest.fixture(scope="module")
def original(tmp_path_factory, config, library):
    """An experiment: a model's learning run, an evaluation of a broken program, and an arm that has not begun."""
    folder = tmp_path_factory.mktemp("experiment")
    skill = lifting.RAISE_TOOL.replace("---\n\n", f"---\n\n{script('skill')} [link](javascript:alert(1))\n\n")
    steps = [
        ("run", {"program": lifting.GRASP, "hypothesis": script("hypothesis")}),
        ("run", {"program": f"{lifting.SOLUTION}# {script('diff')}\n", "hypothesis": "raise it too"}),
        ("finish", {}),
    ]
    with pytest.MonkeyPatch.context() as patch, FakeApi(lifting.model) as api:
        for name in [name for name in os.environ if name.startswith("ANTHROPIC_") or name.lower().endswith("_proxy")]:
            patch.delenv(name)
        patch.setenv("ANTHROPIC_BASE_URL", api.url)
        patch.setenv("ANTHROPIC_API_KEY", "dummy-key")
        patch.setattr(RobosuiteBenchmark, "seeds", {"dev": [101], "unseen": [126], "heldout": [1501]})
        patch.setitem(lifting.STEPS, "# Write", steps)
        patch.setitem(lifting.STEPS, "# Report", [("propose_skill", {"text": skill}), ("finish", {})])
        settings = load_config(tasks=[LIFT], agent="anthropic", verifier={"seeds": 1, "successes": 1})
        learn(settings, folder / "learned")
    with Evaluator(folder / "broken") as evaluator:
        trials = trials_for(library.link(BROKEN), LIFT, [1001, 1002], config.conditions)
        evaluator.ledger.set_scores(scored(evaluator.run(trials)))
    list_arms(folder, {"learned": ["learned"], script("arm"): ["broken"], "waiting": ["waiting"]})
    return folder


@pytest.fixture
def experiment(original, tmp_path):
    return shutil.copytree(original, tmp_path / "experiment")


def record_of(run, index=0):
    return run / load_run(run).scores[index].record


@contextmanager
def serving(folder):
    with Viewer(folder) as viewer:
        threading.Thread(target=viewer.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield viewer.address
        finally:
            viewer.shutdown()


def get(address, path="", **headers):
    with closing(http.client.HTTPConnection(urlsplit(address).netloc, timeout=120)) as connection:
        connection.request("GET", f"/{path}", headers=headers)
        response = connection.getresponse()
        return response.status, response.read(), response.headers


def test_a_learning_run_shows_its_conditions_choices_lineage_and_skills(original):
    run = page(original, "arm1-0.html")
    assert "Agent anthropic Model claude-opus-4-6 Isolation enforced Track sim-masks Protocol v1" in words(run)
    assert "held-out 1501 sim-masks, v1 1/1 100.0% (20.7 to 100.0)" in words(run)
    assert "raise-tool promoted Verified" in words(run)
    assert re.findall('aria-label="Success against (.*?)"', run) == ["episodes", "tokens", "dollars"]
    task = page(original, TASK_PAGE)
    assert "Program 2 1/1 from program 1 fix, by anthropic frozen raise it too" in words(task)
    assert '<span class="added">+height = 0.1</span>' in task
    assert f"solved 1/1 of {LIFT} on seeds 101, sim-masks" in words(page(original, "arm1-0.skill.raise-tool.html"))


def test_a_rerun_is_shown_beside_the_first_search_with_which_of_them_stands(experiment):
    run = experiment / "learned"
    (step,) = json.loads((run / "curriculum.json").read_text())["steps"]
    (run / "curriculum.json").write_text(json.dumps({"steps": [step, step | {"rerun": True, "snapshot": "later"}]}))
    first = next(run.rglob("frozen.json")).parent
    shutil.copytree(first, first / "rerun")
    task = words(page(run, "run-robosuite-cube_lifting.html"))
    assert ("Frozen program scored above" in task, "Frozen program of the rerun not kept" in task) == (True, True)


def test_a_long_trace_keeps_its_ends(original, monkeypatch):
    record = record_of(original / "learned")
    last = len(read_calls(record)) - 1
    monkeypatch.setattr("aspire.reports.pages.episode._CALLS_AT_EACH_END", 2)
    episode = ShownEpisode(record)
    assert ([call.number for call in episode.calls], episode.calls_left_out) == ([0, 1, last - 1, last], last - 3)


def test_an_experiment_compares_what_it_can_and_says_why_not_the_rest(tmp_path):
    def rows(solved, **changes):
        return [row(seed=seed, failure="dropped" * (seed >= solved), **changes) for seed in range(10)]

    fill(tmp_path / "a", rows(2), [Cost("suite:0", 30, 0, 0)])
    fill(tmp_path / "b", rows(8), [Cost("suite:0", 60, 0, 0)])
    fill(tmp_path / "c", rows(8, track="pixels", perception="sam3"))
    list_arms(tmp_path, {"base": ["a"], "better": ["b"], "sighted": ["c"], "late": ["d"], "mixed": ["b", "c"]})
    first = page(tmp_path)
    assert "20.0% (5.7 to 51.0) 2/10 80.0% (49.0 to 94.3) 8/10 +60.0 6, 0 0.031" in words(first)
    assert "sighted Not compared. Scores that differ in their track are never pooled" in words(first)
    assert "late Not compared. late has no scores yet." in words(first)
    assert "16/20" not in first and "pixels (sam3), v1 8/10" in words(first)
    assert re.findall('aria-label="Success against (.*?)"', first) == ["episodes"]
    assert re.findall('d="M52 212(H.*?V.*?)"', first)[:2] == ["H196.0V172.0", "H340.0V52.0"]


def test_many_seeds_are_all_counted_and_shown_on_pages_of_bounded_size(tmp_path):
    site = Site(fill(tmp_path, [row(seed=seed, failure="stalled" * (seed % 2)) for seed in range(4500)]), 0)
    shown = {address: re.findall(r'title="Seed (\d+)', build()) for address, build in site.pages.items()}
    assert len(shown.pop("index.html")) == 100
    assert [len(seeds) for seeds in shown.values()] == [2000, 2000, 500]
    assert len({seed for seeds in shown.values() for seed in seeds}) == 4500
    assert "2,250/4,500" in page(tmp_path)
    assert re.search(r'title="Seed 1: stalled[^>]*>S<', page(tmp_path))


def test_the_sample_takes_each_kind_of_outcome_and_then_other_tasks(tmp_path):
    rows = [row(f"suite:{task}", seed, "dropped" * (seed < 5)) for task in range(2) for seed in range(9)]
    sampled = Site(fill(tmp_path, [*rows, row("suite:2", failure="no_program", record="")]), 3).sampled
    assert list(sampled) == ["run-suite-0.seed5", "run-suite-0.seed0", "run-suite-1.seed5"]


def test_a_report_without_episodes_loads_no_simulator(original, tmp_path):
    code = "import sys; from aspire.cli.main import app; app(standalone_mode=False); assert 'mujoco' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, "report", original, "--episodes", "0", "--out", tmp_path], check=True)
    assert (tmp_path / TASK_PAGE).is_file()
    assert not list(tmp_path.glob("*.seed*"))


def test_a_report_holds_all_that_it_links_to_and_replaces_only_its_own_files(experiment):
    fill(experiment / "learned", [])
    out = write_report(experiment, experiment / "report", 1, Progress()).parent
    assert (out / VIDEO).is_file()
    for text in (file.read_text() for file in out.glob("*.html")):
        assert all((out / link).is_file() for link in re.findall(r'(?:href|src|poster)="([^#"]+)', text))
        assert not any(part in text for part in ("<script", str(experiment), 'href="javascript'))
        assert "default-src 'none'" in unescape(text)
    (out / "CNAME").write_text("mine")
    write_report(experiment, out, 0, Progress())
    assert ((out / "CNAME").read_text(), list(out.rglob("*.seed*"))) == ("mine", [])


def test_other_folders_are_refused(original, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError, match="is no report"):
        write_report(original, tmp_path, 0, Progress())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
    finished = aspire("report", ".", cwd=tmp_path)
    assert (finished.returncode, "holds no results" in finished.stderr) == (2, True)


def test_a_machine_that_cannot_render_still_gets_the_pages(experiment, monkeypatch):
    def fail(*_):
        raise EngineError("No OpenGL here.")

    monkeypatch.setattr(Worker, "simulator", fail)
    episode = (write_report(experiment, experiment / "report", 2, Progress()).parent / f"{EPISODE}.html").read_text()
    assert "could not be rendered. No OpenGL here." in episode
    assert ("open_gripper" in episode, "<img" in episode, "<video" in episode) == (True, False, False)


def test_what_is_missing_or_damaged_is_said_on_its_page(experiment):
    (record_of(experiment / "broken") / "trace/calls.jsonl").write_text("{")
    shutil.rmtree(record_of(experiment / "broken", 1))
    (experiment / "learned/summary.json").write_text("{")
    (experiment / "learned/skills/set-down/SKILL.md").write_text("no front matter")
    next(experiment.rglob("frozen.json")).write_text(json.dumps({"attempts": 1}))
    expected = {
        "": "No scores yet.",
        f"{EPISODE}.html": "calls.jsonl is missing, or has changed",
        f"{EPISODE.replace('1001', '1002')}.html": "is missing.",
        "arm1-0.html": "summary.json is damaged",
        "arm1-0.html?again": "set-down/SKILL.md, line 1",
        TASK_PAGE: "frozen.json is damaged",
        "arm3-0.html": "This run has no scores yet.",
    }
    with serving(experiment) as address:
        for path, message in expected.items():
            status, content, _ = get(address, path)
            assert (status, message in content.decode()) == (200, True), path
        assert get(address, KEYFRAME)[0] == 500
        fill(experiment / "waiting", [row(record="../broken")])
        assert b"outside the results folder" in get(address, "arm3-0-suite-0.seed1001.html")[1]


def test_the_viewer_renders_only_what_is_asked_for_and_serves_ranges(experiment, tmp_path):
    media = record_of(experiment / "broken") / "media"
    with serving(experiment) as address:
        assert (get(address, f"{EPISODE}.html")[0], media.exists()) == (200, False)
        status, video, headers = get(address, VIDEO)
        assert (status, headers["Content-Type"], video[4:8]) == (200, "video/mp4", b"ftyp")
        assert [file.read_bytes() for file in media.rglob("*.*")] == [video]
        for wanted, part in {"4-7": b"ftyp", "10-": video[10:], "-5": video[-5:], "1-99999999": video[1:]}.items():
            assert get(address, VIDEO, Range=f"bytes={wanted}")[:2] == (206, part)
        assert get(address, VIDEO, Range="bytes=4-7")[2]["Content-Range"] == f"bytes 4-7/{len(video)}"
        assert get(address, VIDEO, Range=f"bytes={len(video)}-")[0] == 416

        (private := tmp_path / "private").write_text("private")
        (link := media / KEYFRAME.split("/", 2)[2]).parent.mkdir()
        link.symlink_to(private)
        assert (get(address, KEYFRAME)[1][:2], private.read_text()) == (b"\xff\xd8", "private")


def test_the_command_serves_the_pages_and_nothing_else_on_loopback(original):
    with subprocess.Popen([ASPIRE, "view", original], stdout=subprocess.PIPE, text=True) as viewer:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", viewer.stdout.readline())[0]
            status, _, headers = get(address)
            assert (status, "default-src 'none'" in headers["Content-Security-Policy"]) == (200, True)
            assert [get(address, Host=host)[0] for host in ("localhost:1", "127.0.0.1.test", "")] == [200, 403, 403]
            for path in (MANIFEST, "learned/ledger.sqlite", f"../{original.name}", f"media/{EPISODE}/../run.json"):
                assert get(address, path)[0] == 404
            with pytest.raises(InputError, match="Choose another --port"):
                Viewer(original, urlsplit(address).port)
        finally:
            viewer.send_signal(signal.SIGTERM)
    assert viewer.returncode == 128 + signal.SIGTERM


@pytest.fixture
def browser(monkeypatch):
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert binary and driver, "Run scripts/setup --browser."
    monkeypatch.setenv("SE_OFFLINE", "true")
    monkeypatch.setenv("SE_AVOID_STATS", "true")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    offline = ["disable-quic", "disable-background-networking", "disable-component-update", "disable-sync"]
    offline.append("host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    for flag in ["headless", "disable-gpu", "no-first-run", *offline, *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(f"--{flag}")
    options.add_argument("--window-size=1280,2000")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


def assert_shown_as_text(browser, *sources):
    text = browser.find_element(By.TAG_NAME, "main").text
    assert [source for source in sources if script(source) not in text] == []
    assert browser.find_elements(By.CSS_SELECTOR, "script, [href^=javascript]") == []


def go_from_the_grid_to_an_episode(browser, address):
    browser.get(address)
    assert_shown_as_text(browser, "arm", "difference")
    browser.find_element(By.LINK_TEXT, script("arm")).click()
    cell = browser.find_element(By.CSS_SELECTOR, ".grid a.program_error")
    assert (cell.text, cell.value_of_css_property("background-color")) == ("E", "rgba(34, 34, 34, 1)")
    assert script("error") in cell.get_attribute("title")
    cell.click()
    assert_shown_as_text(browser, "program", "output", "error")
    wait = WebDriverWait(browser, 90, 0.1)
    wait.until(lambda _: browser.execute_script("return [...document.images].every(image => image.complete)"))
    assert browser.execute_script("return [...document.images].map(image => image.naturalWidth)") == [800] * 3
    video = browser.find_element(By.TAG_NAME, "video")
    browser.execute_script("arguments[0].muted = true; arguments[0].play()", video)
    wait.until(lambda _: video.get_property("currentTime") > 0)
    assert video.get_property("duration") == pytest.approx(1.5, abs=0.4)
    assert browser.get_log("browser") == []


@pytest.mark.exhaustive
def test_in_chromium_a_report_opens_from_disk_without_its_results(browser, experiment, tmp_path):
    shutil.rmtree(experiment / "learned/episodes")  # Its video would take longer than the rest of the test.
    moved = write_report(experiment, experiment / "report", 2, Progress()).parent.rename(tmp_path / "moved #1")
    shutil.rmtree(experiment)
    go_from_the_grid_to_an_episode(browser, (moved / "index.html").as_uri())
    browser.get((moved / TASK_PAGE).as_uri())
    assert_shown_as_text(browser, "hypothesis", "diff")
    browser.get((moved / "arm1-0.skill.raise-tool.html").as_uri())
    assert_shown_as_text(browser, "skill")
    smuggle = "document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = true'}))"
    assert browser.execute_script(f"{smuggle}; return window.ran") is None


@pytest.mark.exhaustive
def test_in_chromium_the_viewer_renders_an_episode_on_demand(browser, experiment):
    with serving(experiment) as address:
        go_from_the_grid_to_an_episode(browser, address)
    assert len(list(record_of(experiment / "broken").glob("media/*/*"))) == 4
