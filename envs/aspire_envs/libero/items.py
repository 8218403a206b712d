"""Pairs the geoms of a LIBERO scene with the words that describe them."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from aspire.contracts.protocols import Appearance


@cache
def vocabulary() -> dict[str, Any]:
    """Returns the description of each asset, by its category in the task files."""
    described: dict[str, Any] = yaml.safe_load(Path(__file__).with_name("assets.yaml").read_text(encoding="utf-8"))
    return described


def scene_items(env: Any) -> list[tuple[Appearance, NDArray[np.bool_]]]:
    """Returns each object and part, with a flag for every geom and a last one, False, for the background."""
    model = env.sim.model._model
    bodies = np.array([model.body(body).name for body in model.geom_bodyid] + [""])
    table = vocabulary()["table"]
    items = [(Appearance(table["names"], table["words"]), np.char.endswith(bodies, "table"))]
    declared = env.parsed_problem["objects"] | env.parsed_problem["fixtures"]
    categories = {name: category for category, names in declared.items() for name in names}
    for name in env.objects_dict | env.fixtures_dict:
        entry = vocabulary()[categories[name]]
        words = entry.get("words", [])
        items.append((Appearance(entry["names"], words), np.char.startswith(bodies, f"{name}_")))
        owner_words = [*words, *" ".join(entry["names"]).split()]
        items += [
            (Appearance(names, owner_words), bodies == f"{name}_{body}")
            for body, names in entry.get("parts", {}).items()
        ]
    return items
