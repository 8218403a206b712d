"""The values, errors and protocols that every other package speaks in."""
