"""Where the arms may be: within their joint limits and workspaces, above the table, and clear of each other."""

from itertools import combinations
from typing import Any

import mujoco
import numpy as np

from aspire.contracts.values import Floats
from aspire_real.bodies import FINGER_M, commandable, joint_addresses, rig_spec
from aspire_real.errors import MotionRefusedError
from aspire_real.settings import RigSettings

# Commands keep this far inside, since an arm rounds the corners of its path and moves on between two setpoints.
_BOUNDARY_MARGIN_M, _GAP_MARGIN_M = 0.002, 0.005
_ROUNDING = 1e-9


class Envelope:
    """It knows the arms and the table's plane, and nothing that stands on the table or that a gripper holds.

    Poses are given as the joints of every arm, (poses, arms, 6).
    """

    def __init__(self, rig: RigSettings) -> None:
        self._rules = [
            (f"arms.{side}.joint_limits_rad", f"joint {n} of the {side} arm would pass its limit by {{:.3f}} rad")
            for side in rig.sides
            for n in range(1, 7)
        ] + [
            (f"arms.{side}.workspace_m", f"the {side} fingertips would leave the workspace by {{:.3f}} m along {axis}")
            for side in rig.sides
            for axis in "xyz"
        ]
        self._first_pair_rule = len(self._rules)
        spec = rig_spec(rig)
        pairs = self._add_pairs(spec, rig)
        self._model = model = spec.compile()
        self._data = data = mujoco.MjData(model)
        data.qpos = model.jnt_range[:, 1]  # Open fingers bound closed ones.
        mujoco.mj_kinematics(model, data)
        self._rule_of = np.zeros((model.ngeom, model.ngeom), int)
        for names, rule in pairs.items():
            first, second = (model.geom(name).id for name in names)
            self._rule_of[first, second] = self._rule_of[second, first] = rule
        self._addresses = joint_addresses(model, rig)
        self._tips = np.array([[model.site(f"{side}/tip_{name}").id for name in "ab"] for side in rig.sides])
        bases = [data.body(f"{side}/0") for side in rig.sides]
        self._origins = np.array([[base.xpos] for base in bases])
        self._axes = np.array([base.xmat.reshape(3, 3) for base in bases])
        self.joint_bounds = np.array([commandable(rig, side) for side in rig.sides])
        inset = np.array([_BOUNDARY_MARGIN_M, -_BOUNDARY_MARGIN_M])
        self._boxes = np.array([[rig.arms[side].workspace_m] for side in rig.sides]) + inset

    def check(self, path: Floats) -> None:
        """Refuses a path that leaves the envelope. One that starts outside may go on, but no further out."""
        excess = self._excess(path)
        if (worse := excess > excess[0] + _ROUNDING).any():
            rule = int(worse[worse.any(axis=1).argmax()].argmax())
            setting, text = self._rules[rule]
            raise MotionRefusedError(setting, f"{text.format(excess[:, rule].max())}.")

    def _excess(self, path: Floats) -> Floats:
        """Returns how far each pose passes each rule, or 0."""
        model, data = self._model, self._data
        excess, tips = np.zeros((len(path), len(self._rules))), np.empty((len(path), *self._tips.shape, 3))
        for index, joints in enumerate(path):
            data.qpos[self._addresses] = joints
            mujoco.mj_kinematics(model, data)
            mujoco.mj_collision(model, data)
            tips[index] = data.site_xpos[self._tips]
            if data.ncon:
                near = data.contact
                np.maximum.at(excess[index], self._rule_of[near.geom1, near.geom2], near.includemargin - near.dist)
        of_joints, of_tips = (
            _outside(path, self.joint_bounds),
            _outside((tips - self._origins) @ self._axes, self._boxes),
        )
        excess[:, : self._first_pair_rule] = np.hstack(
            [part.reshape(len(path), -1) for part in (of_joints, of_tips.max(axis=2))]
        )
        return excess

    def _add_pairs(self, spec: Any, rig: RigSettings) -> dict[tuple[str, str], int]:
        """Has MuJoCo report each pair of parts that comes too close, and returns the rule of each."""
        plane = {"type": mujoco.mjtGeom.mjGEOM_PLANE, "size": [0, 0, 1], "pos": [0, 0, rig.limits.table_height_m]}
        spec.worldbody.add_geom(name="table", **plane)
        for side in rig.sides:  # One capsule around both fingers and the gap between them.
            reach, middle = rig.gripper_width_m / 2 + FINGER_M[1], rig.fingertip_m - FINGER_M[2] / 2
            around = {"fromto": [0, -reach, middle, 0, reach, middle], "size": [np.hypot(*FINGER_M[::2]) / 2] * 3}
            spec.body(f"{side}/6").add_geom(name=f"{side}/6/jaws", type=mujoco.mjtGeom.mjGEOM_CAPSULE, **around)
        parts = [(geom.name, *geom.name.split("/")) for geom in spec.geoms if "/" in geom.name]
        watched = [
            ("table", name, _BOUNDARY_MARGIN_M, "limits.table_height_m", f"the {side} arm would meet the table")
            for name, side, link, kind in parts
            if int(link) >= 2 and kind != "jaws"
        ]
        for (name, side, link, _), (other, other_side, other_link, _) in combinations(
            (p for p in parts if "finger" not in p[3]), 2
        ):
            if side != other_side:
                margin = rig.limits.arm_gap_m + _GAP_MARGIN_M
                watched.append((name, other, margin, "limits.arm_gap_m", "the arms would come too close"))
            elif abs(int(link) - int(other_link)) >= 3 and max(int(link), int(other_link)) >= 5:
                watched.append(
                    (name, other, _GAP_MARGIN_M, "self-collision", f"the {side} hand would meet its own arm")
                )
        pairs = {}
        for name, other, margin, setting, text in watched:
            pairs[name, other] = len(self._rules)  # A rule for each, so that one which is passed hides no other.
            self._rules.append((setting, f"{text}, by {{:.3f}} m"))
            spec.add_pair(geomname1=name, geomname2=other, margin=margin)
        return pairs


def _outside(values: Floats, bounds: Floats) -> Floats:
    excess: Floats = np.maximum(np.maximum(bounds[..., 0] - values, values - bounds[..., 1]), 0)
    return excess
