"""Runs an untrusted program in a process that can do nothing but call tools."""
