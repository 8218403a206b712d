"""The agent that is any coding agent, attached over MCP or the command line."""
