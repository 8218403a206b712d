"""Reads the launch file, and builds the model that its node needs."""

import json
from pathlib import Path
from xml.etree import ElementTree


def prepare(launch_file):
    """Returns the arm's model."""
    import kinematics

    given = {param.get("name"): param.get("value") for param in ElementTree.parse(launch_file).iter("param")}
    parameters = json.loads(Path(given["ik_parameters"]).read_text())
    return kinematics.build_model(parameters["joints"], parameters["damping"], 1 / float(given["rate_hz"]))
