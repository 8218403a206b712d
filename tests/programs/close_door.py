"""Put the closed fingers behind the microwave's open door, and swing it shut about its hinge."""

import numpy as np

UP = np.array([0, 0, 1])

door = localize_object("microwave door")
body = localize_object("microwave").geometry.pose.position
points = door.point_cloud.points
edge = points[points[:, 2] > points[:, 2].max() - 0.01]
along = estimate_geometry(PointCloud(edge, door.point_cloud.frame)).pose.as_matrix()[:3, 0] * [1, 1, 0]
along *= np.sign((edge.mean(axis=0) - body) @ along)  # from the hinge to the free end
hinge = edge[np.argmin(edge @ along)]
shut = np.cross(UP, along)

push = hinge + 0.16 * along - 0.05 * shut - 0.03 * UP
down = tool_orientation(-UP, [0, 1, 0])
close_gripper()
move_linear([Pose(push + height * UP, down, "robot_base") for height in (0.08, 0)])
result = move_arc(hinge, UP, 2.4, turn_tool=False, stop_on_contact=True).status
