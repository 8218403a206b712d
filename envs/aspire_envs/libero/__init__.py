"""LIBERO-Pro."""
