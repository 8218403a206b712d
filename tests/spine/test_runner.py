"""Refusals are tested by the check alone. All that is really run is harmless."""

import shutil
import signal
import subprocess
import sys

import pytest

from aspire.contracts.errors import InputError
from aspire_real.spine.refusals import refusal
from aspire_real.spine.runner import CommandRefusedError
from rigs import eventually

REFUSED = [
    *("sudo ls", "/usr/bin/sudo ls", "SUDO ls", "s''udo ls", "s\\udo ls", "doas ls", "su root", "pkexec ls"),
    *("env sudo ls", "env A=1 nice -n 5 timeout 3 sudo ls", "nohup setsid sudo ls", "ls;sudo", "$(sudo)", "`sudo`"),
    *("apt install x", "apt-get -y update", "dpkg -i x", "pip install x", "pip3.11 -q uninstall x", "uv add x"),
    *("python -m pip install x", "python3 -mpip install x", "conda install x", "conda run pip install x"),
    *("rm -rf x", "rm -r -f x", "rm --recursive x", "busybox rm -fr x", "find . -delete", "find . -exec ls ;"),
    *("chmod 777 x", "/bin/../bin/chown a x", "busybox chmod +x x", "xargs ls", "kill 1", "pkill x"),
    *("cat /etc/hosts", "ls /etc", "cat //etc/./hosts", "cat /tmp/../etc/hosts", "dd of=/etc/x", "tar -C/etc -x"),
    "cat " + "../" * 30 + "etc/hosts",
    *("sh -c ls", "bash -lc ls", "env bash -ec ls", "python3 -c pass", "python -Bcpass", "perl -e 1", "env -S ls"),
    *("python -X a.py -c pass", "bash --rcfile a.sh -c ls", "env -C stack bash helper", "uv run --with x a.py"),
]
IN_SCRIPTS = [
    "sudo ls",
    "su\\\ndo ls",
    "subprocess.run(['rm', '-rf', folder])",
    "os.system('su' + 'do ls')",
    "os.chmod(port, 0o666)",
    "run([sys.executable, '-m', 'pip', 'install', 'x'])",
    "open('/etc/udev/rules.d/99.rules', 'w')",
    "shutil.rmtree(folder)",
    *("apt update", "apt -y upgrade", "conda update -y numpy", "uv sync", "poetry add x", "pacman -S x"),
    *("brew install x", "pip --cache-dir /tmp/c install x", "su - root -c id", "ls; kill -9 12", "fuser -k 80/tcp"),
    *("os.system('systemctl restart x')", "find . -delete"),
]


@pytest.mark.parametrize("line", REFUSED)
def test_the_list_is_refused_however_it_is_spelt_or_wrapped(line, tmp_path):
    assert refusal(line.split(), tmp_path)


@pytest.mark.parametrize(
    "line",
    [
        "ip -details link show can0",
        "rostopic echo /puppet/joint_left",
        "roslaunch piper start_ms_piper.launch mode:=0",
        "conda run -n robot python launch.py -c lab.yaml",
        "pip check",
        "cat config/etc/notes.txt /etcetera",
    ],
)
def test_what_labs_run_is_not(line, tmp_path):
    assert refusal(line.split(), tmp_path) is None


@pytest.mark.parametrize("text", IN_SCRIPTS)
def test_scripts_are_read_with_those_that_they_use(text, tmp_path):
    (tmp_path / "stack").mkdir()
    (tmp_path / "start.sh").write_text("# Not with sudo.\npython launch.py\n")
    (tmp_path / "launch.py").write_text(
        "import os; import signal\nfrom stack import ports\nprocess.kill()\nkill = su = 1\n"
    )
    (tmp_path / "stack/ports.py").write_text("")
    assert refusal(["bash", "start.sh"], tmp_path) is None
    (tmp_path / "stack/ports.py").write_text(text)
    assert "ports.py is a script" in refusal(["bash", "start.sh"], tmp_path)


@pytest.mark.parametrize(
    "line",
    ["bash $DIR/can.sh", 'sh "$(dirname "$0")/can.sh"', "bash {}/can.sh", "bash stack/helper", "python -m stack"],
)
def test_a_script_is_found_however_it_is_named(line, tmp_path):
    (tmp_path / "stack").mkdir()
    (tmp_path / "start.sh").write_text(line.format(tmp_path))
    for name in ("can.sh", "stack/helper", "stack/__main__.py"):
        (tmp_path / name).write_text("rm -rf x")
    assert "rm -r" in refusal(["bash", "start.sh"], tmp_path)


def test_a_driver_gets_time_to_stop_after_its_launcher_has_gone(third):
    (third.workspace / "driver.py").write_text(
        "import signal, time\n"
        "signal.signal(signal.SIGINT, lambda *_: (time.sleep(0.3), open('stopped', 'w'), exit()))\n"
        "open('started', 'w'); time.sleep(600)"
    )
    (third.workspace / "start.sh").write_text(f"{sys.executable} -S driver.py &\nwait\n")
    third.build(pipeline={"command": ["sh", "start.sh"]})
    with third.case().runner.started("pipeline.command", subprocess.DEVNULL):
        eventually((third.workspace / "started").exists, 60)
    assert (third.workspace / "stopped").exists()


def test_a_command_heeds_ctrl_c_though_we_were_started_in_the_background(third):
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        with third.case().runner.started("pipeline.command", subprocess.DEVNULL) as process:
            pass
    finally:
        signal.signal(signal.SIGINT, usual)
    assert process.returncode != -signal.SIGKILL


def test_links_and_copies_are_seen_through(tmp_path):
    (tmp_path / "tidy").symlink_to(shutil.which("rm"))
    shutil.copy(shutil.which("chmod"), tmp_path / "polish")
    (tmp_path / "settings").symlink_to("/etc")
    (tmp_path / "shell").symlink_to(shutil.which("sh"))
    for line in ("./tidy x", "./polish x", "cat settings/hosts", "./shell -c ls"):
        assert refusal(line.split(), tmp_path), line


def test_only_declared_checks_run_without_a_shell_secrets_or_new_privileges(third, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
    (third.workspace / "tell.py").write_text(
        "import ctypes, os, sys\n"
        "print(sys.argv[1], 'ANTHROPIC_API_KEY' in os.environ, ctypes.CDLL(None).prctl(39, 0, 0, 0, 0), 'token: abc')"
    )
    checks = {
        "tell": {"command": [sys.executable, "-S", "tell.py", "*.py > made"]},
        "slow": {"command": ["sleep", "600"], "timeout_s": 0.05},
        "gone": {"command": ["./nothing"]},
    }
    third.build(checks=checks)
    runner = third.case().runner
    assert runner.check("tell") == (0, "*.py > made False 1 token: <hidden>")
    assert (runner.check("slow").status, runner.check("gone").status) == (None, 127)
    with pytest.raises(InputError, match="Valid choices: gone, slow, tell"):
        runner.check("ls")


def test_a_script_that_is_edited_after_the_seal_is_refused(third):
    third.change("launch.py", "import signal", "open('ran', 'w'); words = 'sudo'\nimport signal")
    with pytest.raises(CommandRefusedError, match="for the operator"):
        third.case().runner.check("launch")
    assert not (third.workspace / "ran").exists()
