"""Watches every socket call of a real Ray, inside a network namespace from which nothing can leave."""

import ipaddress
import os
import re
import subprocess
import sys

import pytest

# A second interface with a default route, which Ray would take for the machine's address if it were left to.
NAMESPACE = """
ip link set lo up
ip link add outward type veth peer name nowhere
ip address add 192.0.2.2/24 dev outward
ip link set outward up
ip link set nowhere up
ip route add default via 192.0.2.1
exec "$@"
"""
UNSHARE = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
STRACE = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=connect,bind,sendto,sendmsg,sendmmsg"]
SCRIPT = """
import subprocess, time
from aspire.config import load_config
from aspire.contracts.trials import Program
from aspire.evaluation.evaluator import trials_for
from aspire.evaluation.workers import Workers
workers = Workers(2)
trials = trials_for(Program(source="result = 1"), "libero_goal_swap:8", [1001], load_config().conditions)
(running,) = workers.pool.submit(trials[0].task, [lambda worker: worker.run(trials[0])])
assert running.result().outcome.result == 1
subprocess.run(["ss", "--listening", "--tcp", "--udp", "--numeric", "--no-header"], check=True)
workers.stop()
"""


def is_loopback(text):
    address = ipaddress.ip_address(text.strip("[]"))
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def test_ray_contacts_only_loopback_and_listens_only_there(tmp_path, monkeypatch):
    if subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("This machine lets no user make a network namespace.")
    monkeypatch.setenv("HOME", str(tmp_path))
    for inherited in ("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "RAY_USAGE_STATS_ENABLED", "RAY_AUTH_TOKEN"):
        monkeypatch.delenv(inherited, raising=False)
    log = tmp_path / "calls.log"
    command = [*UNSHARE, "sh", "-ec", NAMESPACE, "sh", *STRACE, "--output", log, sys.executable, "-c", SCRIPT]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert finished.returncode == 0, finished.stderr

    listening = [line.split()[4].rpartition(":")[0] for line in finished.stdout.splitlines()]
    assert len(listening) >= 4
    assert all(map(is_loopback, listening)), listening
    # Netlink calls are those of `ss`, asking the kernel.
    calls = [call for call in log.read_text(errors="replace").splitlines() if "sa_family=AF_NETLINK" not in call]
    addressed = [
        (call, found[1]) for call in calls if (found := re.search(r'inet_(?:addr\(|pton\(AF_INET6, )"(.*?)"', call))
    ]
    assert len(addressed) > 10
    assert [call for call, address in addressed if not is_loopback(address) or "htons(53)" in call] == []
    assert not (tmp_path / ".ray").exists()
