"""Segmentation with SAM2 and SAM3. Only `networks` imports PyTorch, and only where a model runs."""
