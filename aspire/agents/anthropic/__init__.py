"""The agent that is a tool-use loop on Anthropic's Messages API."""
