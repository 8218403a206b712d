"""One episode: running it, its record and its diagnosis."""
