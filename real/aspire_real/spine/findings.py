"""What the diagnoses report."""

from typing import Literal

from pydantic import JsonValue

from aspire.contracts.trials import Model

Diagnosis = Literal["terminal", "contract", "visibility", "scope", "live"]


class Finding(Model):
    """Something is wrong with a part, with `check.NAME`, with `settings.KEY` or with the `pipeline`.

    Attributes:
        probe: What showed it.
        candidates: Where the part may be instead, as values for its binding.
        output: What a command printed.
    """

    part: str
    cause: str
    detail: str
    by: Diagnosis
    probe: str = ""
    candidates: list[JsonValue] = []
    output: str = ""

    @property
    def key(self) -> str:
        return f"{self.part}: {self.cause}"

    def __str__(self) -> str:
        return f"{self.key}. {self.detail}"
