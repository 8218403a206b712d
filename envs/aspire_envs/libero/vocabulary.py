"""The names that a BDDL file may use."""

import aspire_envs.stock  # noqa: F401

# isort: split
from libero.libero.envs import OBJECTS_DICT, TASK_MAPPING
from libero.libero.envs.predicates import VALIDATE_PREDICATE_FN_DICT


def valid_names() -> str:
    """Lists them by kind."""
    kinds = {"problems": TASK_MAPPING, "predicates": VALIDATE_PREDICATE_FN_DICT, "types of object": OBJECTS_DICT}
    return "\n".join(f"Valid {kind}: {', '.join(sorted(names))}." for kind, names in kinds.items())
