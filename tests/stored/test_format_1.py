"""What users have stored must open in every later version. Never change the archive: add another for a new format.

It holds a learning run with a model's jobs, an experiment, a trial on a twin, and a profile that remembers one case.
"""

import json
import tarfile
from pathlib import Path

import pytest

import lifting
from aspire.agents.transcript import read_aloud
from aspire.episodes import record
from aspire.files import read_stored
from aspire.library.library import open_library
from aspire.reports.runs import episodes, load
from aspire_evosearch.campaign import learn
from aspire_evosearch.run_folder import stored_config
from aspire_real.spine.memory import Memory
from aspire_real.spine.profile import load_profile
from aspire_real.spine.workspace import Edit
from support import LIFT, aspire


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("stored"), filter="data")
    return folder


def test_scores_and_costs(stored):
    assert [(row["split"], row["task_success"]) for row in episodes(stored / "run")].count(("heldout", True)) == 2
    assert load(stored / "run")[0].runs[0].curve()[-1].success == 1
    (compared,) = json.loads(aspire("compare", "experiment", "--json", cwd=stored).stdout)
    assert (compared["baseline"]["name"], compared["arm"]["name"], compared["gained"]) == ("grasp", "lift", 2)


def test_every_record_is_whole(stored):
    folders = [file.parent for file in stored.glob("**/episodes/*/*/*/outcome.json")]
    assert len(folders) == 15
    for folder in folders:
        record.check_record(folder)
        assert record.read_info(folder).task == record.read_outcome(folder).task
        assert len(record.read_recording(folder)["qpos"]) == record.read_outcome(folder).ticks + 1
        assert len(record.read_calls(folder)) > 0 or not record.read_program(folder).source


def test_the_library_its_snapshots_and_the_transcripts(stored):
    library = open_library(str(stored / "run/skills"))
    assert library["raise-tool"].evidence.verification.program == lifting.WITH_SKILL
    assert sorted(len(open_library(f"{stored}/run@{file.stem}")) for file in stored.glob("run/snapshots/*.json")) == [
        31,
        32,
    ]
    assert "FINDER'S NOTE" in "\n".join(read_aloud(next(stored.glob("run/jobs/*fix-loop*"))))


def test_the_run_resumes_without_a_model_call(stored, few_robosuite_seeds, api):
    learned = learn(stored_config(stored / "run"), stored / "run")
    assert ([task.task for task in learned.tasks], learned.promoted, api.requests) == ([LIFT], ["raise-tool"], [])
    assert learned.tasks[0].heldout.successes == 2


def test_the_profile_and_the_robots_memory(stored):
    profile, memory = load_profile(stored / "profile"), Memory(stored / "profile")
    assert profile.known.rig["cameras.robot0_eye_in_hand.serial"] == "218622270002"
    (incident,) = memory.incidents.read()
    assert (incident.status, memory.validations.read()[-1].id) == ("resolved", incident.validation)
    assert {mode.case for mode in memory.failure_modes.read()} == {incident.case}
    assert [read_stored(file, Edit).diff for file in stored.glob("profile/cases/*/edits/*")] == incident.edits


def test_a_profile_that_windows_has_saved_again_is_the_same(stored, tmp_path):
    for file in (stored / "profile").glob("**/*.json*"):
        (copy := tmp_path / file.relative_to(stored / "profile")).parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(file.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert load_profile(tmp_path).known == load_profile(stored / "profile").known
    assert len(Memory(tmp_path).incidents.read()) == 1
