"""Markdown skills: parsing, searching and linking them into programs."""
