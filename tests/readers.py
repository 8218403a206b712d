"""Every reader of a user's file, each with a sound sample. A reader returns what it made of the file."""

import ast
import shutil
from collections.abc import Callable
from typing import NamedTuple

from aspire.config import load_config
from aspire.contracts.errors import InputError
from aspire.evaluation.tasks import resolve_seeds
from aspire.experiments.design import read_experiment
from aspire.files import read_text, shipped
from aspire.library.exchange import import_topics
from aspire.library.library import open_library, read_skill
from aspire.library.policy import violations
from aspire.sandbox.check import check
from aspire.sandbox.ending import ProgramStoppedError
from aspire_evosearch.builtin.repair_table import read_table
from aspire_real.dobot.ini import import_ini
from aspire_real.scenarios.catalogue import Catalogue
from aspire_real.settings import load_rig
from aspire_real.spine.building import Sources, build_profile
from aspire_real.spine.manuals import read_manual
from aspire_real.spine.profile import load_profile
from aspire_real.twin.scene import load_scene
from support import BOWL_ON_PLATE

PIECES = [
    *(*"[]{}()`'\"|#&*!:,.-=@$%\\ \t\n\0", "", "---\n", "```", "```python\n", "## a\n", "\u2028", "\u00a0", "\u201c"),
    *(
        "0",
        "-1",
        "1e999",
        ".nan",
        "9" * 30,
        "null",
        "yes",
        "2027-01-01",
        "[]",
        "{}",
        "[[1]]",
        "{1: 2}",
        "{[1]: 2}",
        "a.",
    ),
    *("&a [*a]", "*own", "<<: ", "? ", "!!set {a}", "!!binary aGk=", '"\\ud800"', "\n1: 2\n", "\n- a\n", "password"),
]


class Reader(NamedTuple):
    file: str
    sample: str
    read: Callable


def _program(file):
    try:
        check(source := read_text(file))
    except ProgramStoppedError as error:
        raise InputError(str(error)) from None
    return ast.dump(ast.parse(source))


def _skill(file):
    skill = read_skill(file)
    return skill.description, skill.metadata, skill.tunables, read_table(skill), violations(skill)


def _topics(file):
    shutil.rmtree(folder := file.with_name("imported"), ignore_errors=True)
    import_topics([file], folder)
    return [(skill.name, skill.description) for skill in open_library(str(folder))]


def _faults(file):
    catalogue = Catalogue(file)
    return [catalogue.drawn(task, 1) for task in catalogue.tasks(["each", *list(catalogue.scenarios)[12:]], "piper")]


def _answers(file):
    (workspace := file.with_name("workspace")).mkdir(exist_ok=True)
    (workspace / "rig.yaml").write_text(READERS["rig"].sample)
    shutil.rmtree(folder := file.with_name("profile"), ignore_errors=True)
    build_profile(folder, Sources(workspace, robot="piper", answers=file))
    return load_profile(folder).known


READERS = {
    "config": Reader(
        "mine.yaml",
        "tasks: [libero_goal_swap:8]\nprotocol: paper\nsearch:\n  rounds: 010  # größer\n  threshold: 9e-1\n",
        load_config,
    ),
    "experiment": Reader(
        "mine.yaml",
        "settings:\n  tasks: libero_goal_swap\narms:\n  größer: &own {search.rounds: 0}\n  25: {<<: *own, traces: no}\n"
        "grid:\n  protocol: [v1, paper]\nrepeats: 2\n",
        lambda file: read_experiment(str(file), {}).arms,
    ),
    "program": Reader("bowl.py", f"# größer\n{BOWL_ON_PLATE.read_text()}", _program),
    "skill": Reader("set-down/SKILL.md", (shipped("skills") / "set-down/SKILL.md").read_text() + "größer\n", _skill),
    "topics": Reader(
        "grasp.md",
        "# Grasps\n\n## Rim\n\nPinch it, größer.\n\n```python\n## no\n```\n\n## Top\n\nFrom above.\n",
        _topics,
    ),
    "seeds": Reader("seeds", "7, 9,20-29\n", lambda file: resolve_seeds(read_text(file))),
    "rig": Reader(
        "lab.yaml",
        "robot: piper  # größer\none_arm: true\narms:\n  left: {can: can_left, base_m: [0, -0.1, 0]}\n"
        "cameras:\n  agentview: {serial: 0123}\n  robot0_eye_in_hand:\n    serial: 218622270002\n",
        lambda file: load_rig(file=file),
    ),
    "ini": Reader(
        "dobot_settings.ini",
        "; größer\n[CAMERA]\ntop = 0123\n[ROBOT_LEFT]\nip = 127.0.0.11\nsafe_area = -450, 290, -750, -160, 44, 1000\n"
        "[HAND_LEFT]\njoint_ids = 1, 2, 4, 5, 6, 7\ngripper_config = 8, 199, 169\n",
        import_ini,
    ),
    "scene": Reader(
        "scene.yaml",
        "instruction: größer\nobjects:\n  can: {shape: cylinder, size_m: [0.04, 0.04, 0.05], colour: blue}\n"
        "  block:\n    size_m: [0.08, 0.06, 0.02]\n    colour: '#d0a020'\ngoal: [can on block]\n",
        load_scene,
    ),
    "faults": Reader(
        "faults.yaml",
        "faults:\n  slow:\n    kind: software\n    about: größer $side\n    each: side\n"
        "    edits: [{key: arms.$side.can, value: can9}]\nscenarios:\n  mine: {robot: piper, faults: [slow]}\n",
        _faults,
    ),
    "answers": Reader(
        "answers.yaml",
        "validation: {patience_s: 5}\nrig:\n  limits:\n    speed_rad_s: 0.3\nnotes:\n  safety: {floor: größer}\n",
        _answers,
    ),
    "manual": Reader(
        "manual.txt", "The arm falls, größer.\npassword = hunter2\n", lambda file: "".join(read_manual(file)).split()
    ),
}


def read(name, content, folder):
    file = folder / READERS[name].file
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return READERS[name].read(file)
