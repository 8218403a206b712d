"""Wipe from each spot of the spill to the nearest one left, then lift the wiper and look again."""

import numpy as np

UP = np.array([0, 0, 1])

start = get_robot_state().end_effector_poses["primary"]
down = tool_orientation(-UP, [0, 1, 0])

for _ in range(4):
    spill = localize_object("brown spill")
    if not spill.ok:
        break
    dirt = spill.point_cloud.points
    spot = dirt[np.argmax(np.linalg.norm(dirt - dirt.mean(axis=0), axis=1))]
    path = [spot + 0.03 * UP]
    while len(dirt):
        spot = dirt[np.argmin(np.linalg.norm(dirt - spot, axis=1))]
        spot = dirt[np.linalg.norm(dirt - spot, axis=1) < 0.04].mean(axis=0)
        path.append(spot - 0.025 * UP)  # the soft arm touches only if it aims below the table
        dirt = dirt[np.linalg.norm(dirt - spot, axis=1) > 0.04]
    result = move_linear([Pose(point, down, start.frame) for point in path], tolerance=0.04).status
    move_linear(start)
