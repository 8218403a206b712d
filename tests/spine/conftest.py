"""A third robot, for which there is no driver: a lab's own command, with topics. Its hardware is one word in a file."""

import sys
from types import SimpleNamespace

import pytest
import yaml

from aspire_real.spine.building import Sources, build_profile
from aspire_real.spine.case import Case
from aspire_real.spine.operator import Operator
from aspire_real.spine.profile import load_profile

LAUNCH = """\
import signal, sys, time
settings = dict(line.strip().split(" = ") for line in open("settings.ini", encoding="utf-8-sig") if " = " in line)
if settings["bus"] != "can0":
    sys.exit(f"There is no bus {settings['bus']}.")
if "--check" not in sys.argv:
    time.sleep(600)
"""
ECHO = """\
import sys, time
topic, state = sys.argv[1], open(sys.argv[2]).read()
while True:
    now = time.time()
    out = int(now * 5) % 2 * (state != f"stale {topic}")
    pose = [0.2 * out * (-1 if state == f"mirrored {topic}" else 1)] * 4 + [0.07 * out * (state != f"jammed {topic}")]
    content = (0 if state == "stale image" else int(now * 100)) if topic == "image" else pose
    print(f"stamp: {now} data: {content}", flush=True)
    time.sleep(0.01)
"""


class Helper(Operator):
    """Says yes unless told otherwise, and does to the hardware what `cures` says."""

    def __init__(self, hardware):
        self.hardware, self.refuses, self.cures = hardware, set(), {}

    def agrees(self, question):
        return question.topic not in self.refuses

    def does(self, instruction):
        if self.cures.get(self.hardware.read_text()) == instruction[:2]:
            self.hardware.write_text("well")
        return True


@pytest.fixture
def third(tmp_path):
    workspace, hardware, answers = tmp_path / "workspace", tmp_path / "hardware", tmp_path / "answers.yaml"
    workspace.mkdir()
    hardware.write_text("well")
    (workspace / "launch.py").write_text(LAUNCH)
    (workspace / "echo.py").write_text(ECHO)
    (workspace / "settings.ini").write_text("task = stack\nbus = can0\nspeed = 1\npassword = hunter22\n")
    python, topics = (
        [sys.executable, "-S"],
        {"only.leader": "leader", "only.follower": "follower", "camera.top": "image"},
    )
    facts = {
        "about": {"robot": "four_joints"},
        "parts": {part: {"label": part.replace(".", " ")} for part in (*topics, "only.gripper")},
        "pipeline": {"command": [*python, "launch.py"]},
        "checks": {"launch": {"command": [*python, "launch.py", "--check"]}},
        "topics": {
            part: {"command": [*python, "echo.py", name, str(hardware)], "pattern": "data: (.*)", "gripper_open": 0.07}
            for part, name in topics.items()
        },
    }

    def build(patience_s=30, broken=False, **more):
        answers.write_text(yaml.safe_dump(facts | {"validation": {"patience_s": patience_s}} | more))
        build_profile(tmp_path / "profile", Sources(workspace, answers=answers, broken=broken))

    def case(**options):
        return Case(load_profile(tmp_path / "profile"), helper, **{"allow_motion": True} | options)

    def change(file, old, new):
        (workspace / file).write_text((workspace / file).read_text().replace(old, new))

    helper = Helper(hardware)
    build()
    return SimpleNamespace(
        workspace=workspace,
        hardware=hardware,
        profile=tmp_path / "profile",
        helper=helper,
        build=build,
        case=case,
        change=change,
        facts=facts,
    )
