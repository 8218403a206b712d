"""How long work reports on itself."""


class Progress:
    """Hears about the work, and ignores it. The command line shows it instead."""

    def begin(self, label: str, episodes: int) -> None:
        """A batch of episodes starts."""

    def advance(self) -> None:
        """One of them has finished."""

    def say(self, message: str) -> None:
        """Something happened that the user will want to read."""
