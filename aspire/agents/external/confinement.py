"""The bubblewrap command that shows a coding agent its job's folder, the system's programs, and nothing else."""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from aspire.agents.external import client
from aspire.config import ExternalConfig
from aspire.contracts.errors import InputError
from aspire.files import shipped

_JOB = Path("/job")
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SETTINGS = (
    "alternatives",
    "ca-certificates",
    "group",
    "hosts",
    "ld.so.cache",
    "nsswitch.conf",
    "passwd",
    "pki",
    "resolv.conf",
    "ssl",
)
_PACKAGES = ("aspire", "aspire_envs", "aspire_evosearch", "libero", "robosuite")


class Confinement:
    """Checks at once that the command can be started in it.

    Args:
        secret: Folders that stay hidden even where a mount holds them, as this installation and the simulators do.
    """

    def __init__(self, settings: ExternalConfig, secret: Sequence[Path]) -> None:
        if not (bwrap := shutil.which("bwrap")):
            raise InputError("`external.command` needs bubblewrap. On Debian or Ubuntu: apt-get install bubblewrap")
        mounts = [Path(mount).expanduser().absolute() for mount in settings.mounts]
        for mount in mounts:
            if not mount.exists():
                raise InputError(f"`external.mounts` names {mount}, which does not exist.")
            if any(mount.resolve().is_relative_to(folder.resolve()) for folder in secret):
                raise InputError(f"`external.mounts` names {mount}, which is part of the run or its library.")
        if unset := [name for name in settings.environment if name not in os.environ]:
            raise InputError(f"`external.environment` names {unset[0]}, which is not set.")
        self.passed = {name: os.environ[name] for name in settings.environment}
        self.environment = {"HOME": str(Path.home()), "LANG": "C.UTF-8"} | self.passed
        self.environment["PATH"] = f"{_JOB / client.SOCKET.parent}:{os.environ.get('PATH', os.defpath)}"
        self._options = [
            bwrap,
            "--unshare-all",
            *["--share-net"] * settings.network,
            "--die-with-parent",
            "--new-session",
        ]
        self._options += [
            "--cap-drop",
            "ALL",
            "--proc",
            "/proc",
            "--dev",
            "/dev",
            "--tmpfs",
            "/tmp",
            "--dir",
            str(Path.home()),
        ]
        self._options += _readable(
            [*map(Path, _SYSTEM), *(Path("/etc", name) for name in _SETTINGS), Path(sys.base_prefix), *mounts],
            [*secret, *_installation()],
        )
        self._command = settings.command
        self._check()

    def command(self, folder: Path) -> list[str]:
        """Puts `aspire` into a job's folder, and returns the command that starts the agent there."""
        ours = folder / client.SOCKET.parent
        python = Path(sys.base_prefix, "bin", f"python{sys.version_info.major}.{sys.version_info.minor}")
        (ours / "aspire").write_text(
            f"#!{python} -IS\n{Path(client.__file__).read_text(encoding='utf-8')}", encoding="utf-8"
        )
        (ours / "aspire").chmod(0o755)
        job = ["--bind", folder, _JOB, "--ro-bind", ours, _JOB / ours.name, "--chdir", _JOB]
        return [*self._options, *map(str, job), "--", *self._command]

    def _check(self) -> None:
        probe = [*self._options, "--", "/bin/sh", "-c", 'command -v "$0"', self._command[0]]
        found = subprocess.run(probe, env=self.environment, capture_output=True, text=True, check=False)
        if found.stderr:
            raise InputError(
                f"bubblewrap cannot confine an agent here: {found.stderr.strip()} It needs user namespaces."
            )
        if found.returncode:
            raise InputError(
                f"In confinement there is no command {self._command[0]!r}. "
                "Add the folder in which it is installed to `external.mounts`."
            )


def _installation() -> Iterator[Path]:
    yield from map(Path, site.getsitepackages())
    yield shipped("skills")
    for name in _PACKAGES:
        spec = find_spec(name)
        yield from map(Path, (spec and spec.submodule_search_locations) or ())


def _readable(mounts: Sequence[Path], hidden: Sequence[Path]) -> list[str]:
    options = [word for mount in mounts for word in ("--ro-bind-try", str(mount), str(mount))]
    covered = {
        mount / folder.resolve().relative_to(mount.resolve())
        for mount in mounts
        for folder in hidden
        if folder.is_dir() and folder.resolve().is_relative_to(mount.resolve())
    }
    return options + [word for folder in sorted(covered, reverse=True) for word in ("--tmpfs", str(folder))]
