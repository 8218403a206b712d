"""The one way in which the agent declines a job."""


class NothingFitsError(Exception):
    """The library, or this agent, has nothing for the task. The message says why."""
