"""Finds objects and parts from depth and colour, and names them from taught examples."""
