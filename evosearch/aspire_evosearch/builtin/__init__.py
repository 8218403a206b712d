"""The agent that needs no model: a search baseline over the library's skills."""
