"""Segmentation from the simulator's own masks: what a perfect segmenter would give, and no more."""
