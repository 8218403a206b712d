"""Playbooks: for a kind of finding, the remedies to try in turn. `configs/playbooks.yaml` explains them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field

from aspire.contracts.trials import Model
from aspire.files import read_model, shipped
from aspire_real.spine.facts import Knowledge, kind_of
from aspire_real.spine.findings import Finding
from aspire_real.spine.profile import Stored

Step = Annotated[str, Field(pattern=r"^(retry|confirm|rebind|restore|revert|revert_any|ask \w+)$")]


class Playbook(Model):
    """An empty list matches anything."""

    kinds: list[str] = []
    causes: list[str] = []
    links: list[str] = []
    by: list[str] = []
    steps: list[Step]

    def fits(self, finding: Finding, known: Knowledge) -> bool:
        link = known.parts[finding.part].link if finding.part in known.parts else ""
        pairs = (kind_of(finding.part), self.kinds), (finding.cause, self.causes), (link, self.links)
        return all(not choices or own in choices for own, choices in (*pairs, (finding.by, self.by)))


class _File(Stored):
    playbooks: dict[str, Playbook]


def load_playbooks(own: Path | None = None) -> list[Playbook]:
    """Returns a lab's own playbooks, and then the shipped ones."""
    playbooks: list[Playbook] = []
    for file in filter(None, (own, shipped("configs") / "playbooks.yaml")):
        playbooks += read_model(file, _File).playbooks.values()
    return playbooks


def triage(
    findings: Sequence[Finding], playbooks: Sequence[Playbook], known: Knowledge
) -> list[tuple[Finding, list[str]]]:
    """Orders findings by the first playbook that fits each, and gives each the steps of all that do."""
    fitting = [[n for n, playbook in enumerate(playbooks) if playbook.fits(finding, known)] for finding in findings]
    ranked = sorted(zip(fitting, findings, strict=True), key=lambda pair: pair[0][:1] or [len(playbooks)])
    return [(f, list(dict.fromkeys(step for n in numbers for step in playbooks[n].steps))) for numbers, f in ranked]
