"""Markdown skills: parsing them, and linking them into programs."""
