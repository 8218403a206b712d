"""Takes the arms home before a trial."""

import numpy as np

from aspire.providers.mink_ik import MinkIk
from aspire.scene.transforms import pose_of
from aspire_real.errors import MotionRefusedError
from aspire_real.moment import Body
from aspire_real.safety.monitor import Monitor
from aspire_real.settings import ARM_NAMES, BASE_FRAME

_RISE_M, _RISE_STEPS = 0.06, 3


def go_home(monitor: Monitor, body: Body) -> None:
    """Opens the grippers. A hand that is low rises straight up first, so that it drags nothing along."""
    rig, paths = body.rig, {}
    monitor.move({}, dict.fromkeys(rig.sides, np.ones(1)))
    for side, joints in zip(rig.sides, monitor.commanded.joints, strict=True):
        home, tool, solver = (
            np.array(rig.arms[side].home_rad),
            body.tool(side, joints),
            MinkIk(body.chains[ARM_NAMES[side]]),
        )
        rise, rows = float(np.clip(body.tool(side, home)[2, 3] - tool[2, 3], 0, _RISE_M)), [joints]
        for _ in range(_RISE_STEPS):
            tool[2, 3] += rise / _RISE_STEPS
            raised, metres, _ = solver.solve(pose_of(tool, BASE_FRAME), rows[-1])
            is_sound = rise > 0.01 and metres < 0.01 and np.abs(raised - rows[-1]).max() < 0.4
            rows.append(raised if is_sound else rows[-1])
        paths[side] = np.array([*rows[1:], home])
    try:
        monitor.move(paths, {})
    except MotionRefusedError as refusal:
        raise MotionRefusedError(
            refusal.limit, f"on the way home, {refusal.detail} Guide the arms nearer to it."
        ) from None
