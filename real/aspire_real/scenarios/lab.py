"""A twin with a sample workspace and its profile, which is set up anew for each scenario."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from string import Template

import yaml

from aspire.files import read_text, shipped, write_file
from aspire_real.settings import rig_settings
from aspire_real.spine.building import Sources, build_profile
from aspire_real.spine.facts import nested
from aspire_real.spine.profile import Profile, load_profile
from aspire_real.spine.rig_file import leaves
from aspire_real.spine.workspace import Workspace
from aspire_real.twin.control import Twin, start_twin

# A busy computer holds a twin up for far longer than a robot may be silent.
_LIMITS = {"feedback_age_s": 1.5, "late_s": 2.0, "lag_s": 1.0, "leader_quiet_s": 0.1}
_USB_PORTS = {
    "1-2:1.0": "can_left",
    "1-3:1.0": "can_right",
    "1-4:1.0": "can_left_leader",
    "1-5:1.0": "can_right_leader",
}


class Lab:
    """The debugger is given the profile and the workspace. Neither leads to the twin's truth.

    Attributes:
        variables: What `$subnet`, `$devices` and `$python` stand for.
        start: The leaders' poses as the twin began.
    """

    def __init__(self, twin: Twin, folder: Path) -> None:
        self.twin, self.robot, self._folder = twin, twin.rig.robot, folder
        for name in ("control", "rig.yaml"):  # Our own connection is then the only one that there can be.
            (twin.folder / name).unlink()
        subnet = twin.rig.arms["left"].link.rpartition(".")[0] if self.robot != "piper" else "127.0.0"
        self.variables = {"subnet": subnet, "devices": str(twin.folder), "python": sys.executable}
        self.start = {side: leader.joints for side, leader in twin.truth().leaders.items()}
        (twin.folder / "by-path").mkdir()
        for port, bus in _USB_PORTS.items() if self.robot == "piper" else ():
            (twin.folder / "by-path" / port).symlink_to(f"../{bus}")
        self._samples = shipped("fault_scenarios") / "workspaces"
        self._copy(self._samples / f"{self.robot}.answers.yaml", folder / "answers.yaml")
        self._lay_out()
        self.workspace = Workspace(folder / "workspace")
        self.profile = self._build("profile", broken=False)

    def reset(self) -> None:
        """Mends everything, and forgets all that has happened."""
        self.mend()
        for own in (*self._folder.glob("*/memory"), *self._folder.glob("*/cases")):
            shutil.rmtree(own)

    def mend(self) -> None:
        for part, fault in self.twin.truth().faults:
            self.twin.undo(part, fault)
        for side in self.start:
            self.twin.power_cycle(side)
        self._lay_out()

    def late_profile(self) -> Profile:
        """Returns what somebody has who starts from the template once the robot is broken."""
        return self._build("late", broken=True)

    def _build(self, name: str, broken: bool) -> Profile:
        sources = Sources(self.workspace.root, self.robot, self._folder / "answers.yaml", broken=broken)
        build_profile(self._folder / name, sources)
        return load_profile(self._folder / name)

    def _lay_out(self) -> None:
        sample, workspace = self._samples / self.robot, self._folder / "workspace"
        shutil.rmtree(workspace, ignore_errors=True)
        for file in sample.rglob("*"):
            if file.is_file() and "__pycache__" not in file.parts:
                self._copy(file, workspace / file.relative_to(sample))
        usual = leaves(rig_settings(self.robot))
        own = {key: value for key, value in leaves(self.twin.rig).items() if value != usual[key] and "pose" not in key}
        layer = {"robot": self.robot, **nested(own), "limits": _LIMITS}
        write_file(workspace / "rig.yaml", f"# The lab's rig.\n{yaml.dump(layer, Dumper=_Dumper, sort_keys=False)}")

    def _copy(self, source: Path, target: Path) -> None:
        write_file(target, Template(read_text(source)).safe_substitute(self.variables))


class _Dumper(yaml.SafeDumper):
    """Writes each list on one line, as people do."""


_Dumper.add_representer(list, lambda dumper, items: dumper.represent_sequence("tag:yaml.org,2002:seq", items, True))


@contextmanager
def open_lab(robot: str) -> Iterator[Lab]:
    """Runs a lab for the length of a block."""
    with start_twin(robot, replay_frames=True) as twin:
        yield Lab(twin, twin.folder / "lab")
