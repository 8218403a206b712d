"""The steps of the start-up."""
