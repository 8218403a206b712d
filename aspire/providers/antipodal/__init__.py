"""Antipodal grasps for a parallel gripper, from points and the gripper's own model alone."""
