"""The tools that programs call, written once for every robot."""

from aspire.api import motion, perception, planning, sensing  # noqa: F401  (Importing them registers their tools.)
from aspire.api.registry import TOOLS, Rig

__all__ = ["TOOLS", "Rig"]
