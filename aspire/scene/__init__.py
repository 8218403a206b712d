"""MuJoCo models and cameras, shared by the simulators and inverse kinematics."""

import sys

_first_user = "mujoco" not in sys.modules

from aspire.scene import native  # noqa: E402

# MuJoCo would keep up to 500 MB of assets that it has compiled. Shrinking that cache crashes once it holds anything,
# so it stays on in a process that used MuJoCo before us.
if _first_user:
    native.disable_asset_cache()
