"""A package that adds tasks, a perception provider and a robot."""
