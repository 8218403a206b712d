"""A small story on Robosuite's cheapest task: a program forgets to lift, is repaired, and teaches a skill."""

from aspire.agents.agent import Agent
from aspire.evaluation.progress import Progress
from fake_api import Say, call, results, texts

FEW_SEEDS = {"dev": range(101, 103), "unseen": range(126, 127), "heldout": range(1501, 1503)}
SMALL_VERIFIER = {"seeds": 2, "successes": 2}

GRASP = """from skills import grasp_from_above, locate_object

open_gripper()
grasp_from_above(locate_object("red cube"))
"""
RAISE = """tool = get_robot_state().end_effector_poses["primary"]
move_linear(Pose(tool.position + [0, 0, height], tool.quaternion_wxyz, tool.frame))
"""
SOLUTION = f"{GRASP}height = 0.1\n{RAISE}"
WITH_SKILL = f"from skills import raise_tool\n{GRASP}raise_tool()\n"


def skill_text(name, parameters, body, imports=""):
    indented = "".join(f"    {line}\n" for line in body.splitlines())
    code = f"{imports}def {name.replace('-', '_')}({parameters}):\n{indented}"
    return f"---\nname: {name}\ndescription: Raises the tool. Use after a grasp.\n---\n\n```python\n{code}```\n"


RAISE_TOOL = skill_text("raise-tool", "height=tune(0.1, 0.0, 0.3)", RAISE)
STEPS = {
    "# Write": [
        ("look", {}),
        ("run", {"program": GRASP, "hypothesis": "grasp it"}),
        ("read_skill", {"name": "carry-over"}),
        ("run", {"program": SOLUTION, "hypothesis": "raise it too"}),
        ("grade_skill", {"name": "carry-over", "verdict": "not_applicable", "reason": "There is no destination."}),
        ("finish", {"notes": "FINDER'S NOTE"}),
    ],
    "# Report": [("propose_skill", {"text": RAISE_TOOL}), ("finish", {})],
    "# Verify": [("read_skill", {"name": "raise-tool"}), ("run", {"program": WITH_SKILL}), ("finish", {})],
}


def model(request):
    """Plays every role, from the request alone."""
    steps = next((steps for title, steps in STEPS.items() if texts(request)[0].startswith(title)), None)
    if not steps:
        return Say(stop_reason="refusal")
    tool, arguments = steps[len(results(request))]
    return call(tool, **arguments)


class Scripted(Agent):
    """Does what a test says, by role."""

    def __init__(self, **roles):
        self.roles, self.jobs = roles, []

    def work(self, toolbox):
        self.jobs.append(toolbox.job)
        if toolbox.job.role in self.roles:
            self.roles[toolbox.job.role](toolbox)


class Log(Progress):
    def __init__(self):
        self.episodes, self.lines = 0, []

    def advance(self):
        self.episodes += 1

    def say(self, message):
        self.lines.append(message)
