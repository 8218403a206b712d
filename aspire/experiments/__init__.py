"""Grids of arms: what a file asks for, what it would take, and running it."""
