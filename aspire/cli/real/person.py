"""The operator at a terminal, and what the debugger's commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from aspire.cli.output import show, show_json, tell
from aspire.evaluation.progress import Progress
from aspire_real.spine.memory import Incident
from aspire_real.spine.operator import Instruction, Operator, Question


class Person(Operator, Progress):
    """Only a yes is a yes. With no input left, everything is a no."""

    def __init__(self, accepts_edits: bool = False) -> None:
        self._accepts_edits = accepts_edits

    def say(self, message: str) -> None:
        tell(message)

    def agrees(self, question: Question) -> bool:
        if question.topic == "edit" and self._accepts_edits:
            tell(f"{question.text} Yes, by --accept-edits.")
            return True
        return self._yes(question.text)

    def does(self, instruction: Instruction) -> bool:
        return self._yes(f"\n{instruction.text}\nIs it done? Say no if you cannot.")

    @contextmanager
    def helping(self, instruction: Instruction) -> Iterator[None]:
        tell(instruction.text)
        yield
        tell("That will do.")

    def _yes(self, text: str) -> bool:
        while True:
            tell(f"{text} [y/n]")
            answer = sys.stdin.readline()
            self._accepts_edits &= bool(answer)  # With nobody there, a no must not undo what they meant.
            if not answer or answer.strip().lower() in ("y", "yes", "n", "no"):
                return answer.strip().lower().startswith("y")


def show_incident(incident: Incident, as_json: bool) -> None:
    """Prints a closeout."""
    if as_json:
        return show_json(incident.model_dump(mode="json"))
    work = f"{len(incident.edits)} edit(s), {len(incident.instructions)} instruction(s), {incident.probes} probes"
    proof = f", by validation {incident.validation}" if incident.validation else ""
    show(f"Case {incident.case} is {incident.status}{proof}: {work}.", *(f"- {line}" for line in incident.remaining))
    return show(*filter(None, [incident.notes and f"The agent's notes: {incident.notes}"]))
