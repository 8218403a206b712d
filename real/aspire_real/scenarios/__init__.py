"""Breaks a twin and a scratch workspace, stands in for the operator, and grades the debugger by the truth."""
