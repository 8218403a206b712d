"""Where the wrist cameras sit."""

import json
from pathlib import Path


def load(file):
    """Returns each side's offset in metres."""
    offsets = json.loads(Path(file).read_text())
    if offsets["units"] != "m":
        raise ValueError(f"The calibration's units are {offsets['units']}.")
    return offsets["left"], offsets["right"]
