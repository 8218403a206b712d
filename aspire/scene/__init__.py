"""MuJoCo models and cameras, shared by the simulators and inverse kinematics."""

import os

# MuJoCo picks its GL back end on import. EGL needs no display, and no GPU where Mesa is installed.
os.environ.setdefault("MUJOCO_GL", "egl")
