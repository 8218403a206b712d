import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from support import BOWL_ON_PLATE, TASK, aspire

EPISODE_KEYS = {"task", "seed", "task_success", "program_ok", "termination_reason", "ticks", "result", "path"}


def test_tasks_lists_every_instruction(tmp_path):
    tasks = json.loads(aspire("tasks", "--json", cwd=tmp_path).stdout)
    assert len(tasks) == 297
    assert {"task": TASK, "instruction": "Put the bowl on the plate"} in tasks
    assert "Put the bowl on the plate" in aspire("tasks", "libero_goal_swap", cwd=tmp_path).stdout


def test_the_version_is_the_installed_one(tmp_path):
    assert aspire("--version", cwd=tmp_path).stdout == f"aspire {version('aspire-robotics')}\n"


def test_run_reads_a_windows_file_and_shows_a_failure_as_plain_text_with_status_0(tmp_path):
    source = "print('[bold]é\\x1b[2J')\r\n\r\nlocalize_object('[/red]').geometry.pose\r\n"
    (tmp_path / "my program.py").write_bytes(source.encode("utf-8-sig"))
    shown = aspire("run", "my program.py", "--task", TASK, "--seed", 1001, cwd=tmp_path)
    assert shown.returncode == 0
    for expected in ("[bold]é?[2J", "'[/red]'", "exception at line 3", "nothing_found", "sim-masks"):
        assert expected in shown.stdout
    episode = json.loads(aspire("run", "my program.py", "--task", TASK, "--seed", 1001, "--json", cwd=tmp_path).stdout)
    assert set(episode) >= EPISODE_KEYS
    assert (Path(episode["path"]) / "outcome.json").exists()


def test_eval_scores_a_folder_of_programs(tmp_path):
    (tmp_path / "libero_goal_swap").mkdir()
    (tmp_path / "libero_goal_swap/8.py").write_text(BOWL_ON_PLATE.read_text())
    (tmp_path / "libero_goal_swap/7.py").write_text("print('idle')")
    command = ["eval", ".", "--task", f"{TASK},libero_goal_swap:7", "--seeds", "1001-1002"]
    scored = json.loads(aspire(*command, "--workers", 2, "--json", cwd=tmp_path).stdout)
    assert (scored["successes"], scored["trials"], scored["track"]) == (2, 4, "sim-masks")
    assert all(set(episode) >= EPISODE_KEYS for episode in scored["episodes"])
    assert {each["perception"] for each in (scored, *scored["episodes"])} == {"sim-masks"}
    assert "Solved 2/4 (50%): seeds 1001-1002, sim-masks" in aspire(*command, cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run p.py --task libero_gaol_swap:1", "Did you mean 'libero_goal_swap'"),
        ("learn libero_goal_swap:12", "libero_goal_swap:0 to libero_goal_swap:9"),
        (f"eval p.py --task {TASK} --seeds 9-3", "dev, unseen, heldout"),
        (f"run p.py --task {TASK} --seed dev", "aspire eval"),
        (f"run missing.py --task {TASK}", "Cannot read missing.py"),
        (f"run p.py --task {TASK} --start saved", "1-50"),
        (f"run p.py --task {TASK} --out p.py", "Cannot use p.py"),
        ("learn --protocol v2", "v1, paper"),
        ("learn --agent gpt", "Valid choices: anthropic, builtin, external"),
        ("learn --skills nowhere", "none, starter"),
    ],
)
def test_bad_input_exits_2_names_the_choices_and_writes_nothing(tmp_path, command, message):
    (tmp_path / "p.py").write_text("pass")
    refused = aspire(*command.split(), "--json", cwd=tmp_path)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert message in refused.stderr
    assert "Traceback" not in refused.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["p.py"]


def test_help_loads_nothing_heavy():
    script = "import sys, aspire.cli.main; print(sorted({'numpy', 'pydantic', 'mujoco', 'ray'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
