"""Exchangeable back ends of the tools: segmentation and inverse kinematics."""
