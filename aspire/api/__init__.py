"""The tools that programs call, written once for every robot."""

# Importing a module registers its tools.
from aspire.api import execution, grasping, grippers, ik, lines, motion, perception, planning, sensing  # noqa: F401
from aspire.api.registry import TOOLS
from aspire.api.rig import Rig

__all__ = ["TOOLS", "Rig"]
