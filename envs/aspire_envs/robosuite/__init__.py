"""The seven Robosuite tasks."""
