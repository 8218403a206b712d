"""The learning loop: repair, evolution, verification and promotion."""
