"""LIBERO and LIBERO-Pro."""
