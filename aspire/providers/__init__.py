"""Exchangeable back ends of the tools: segmentation, inverse kinematics, grasps and planning."""
