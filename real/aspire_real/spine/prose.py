"""Has an agent read the manuals, in one job for each category. Its facts are curated as they are handed in."""

import json
from dataclasses import dataclass, field
from typing import cast

from aspire.agents.desk import Desk
from aspire.agents.prompting import Prompts
from aspire.agents.tools import Finding, Remark, Tool
from aspire.contracts.errors import InputError
from aspire_real.demonstrations import new_id
from aspire_real.spine import manuals
from aspire_real.spine.building import Claims
from aspire_real.spine.facts import CATEGORIES, Category, Claim, Knowledge, category_of
from aspire_real.spine.profile import Manuals
from aspire_real.spine.staff import Staff

_CONFIDENCE, _MOST_FACTS, _SHORTEST_QUOTE = 0.6, 100, 12


class SearchManuals(Tool):
    """Find the lines of the robot's manuals that have some words."""

    roles = ("profiler", "debugger")
    query: Remark

    def use(self, desk: Desk) -> Finding:
        return Finding(manuals.search(cast(Reading, desk.toolbox.errand).manuals, self.query))


class ReadManual(Tool):
    """Read one page of a manual."""

    roles = ("profiler", "debugger")
    manual: Remark
    page: int

    def use(self, desk: Desk) -> Finding:
        return Finding(manuals.page_of(cast(Reading, desk.toolbox.errand).manuals, self.manual, self.page))


class ProposeFact(Tool):
    """Hand in one fact, with the words of the manual that state it."""

    roles = ("profiler",)
    id: Remark
    value: Remark
    """Text for a note, and otherwise JSON."""
    manual: Remark
    page: int
    quote: Remark
    """Word for word from that page."""

    def use(self, desk: Desk) -> Finding:
        reading = cast(Reading, desk.toolbox.errand)
        page, quote = (
            " ".join(t.lower().split()) for t in (manuals.page_of(reading.manuals, self.manual, self.page), self.quote)
        )
        if len(quote) < _SHORTEST_QUOTE or quote not in page:
            raise InputError("That page does not have those words, or they are too few.")
        is_note = self.id.startswith(f"notes.{reading.category}.")
        if category_of(self.id) != reading.category or (self.id.startswith("notes.") and not is_note):
            raise InputError(f"{self.id} is not in this job's category. A note is notes.{reading.category}.NAME.")
        if self.id.startswith("rig.") and self.id.removeprefix("rig.") not in reading.known.rig:
            raise InputError(f"{self.id} is no setting of this robot. The brief lists those that are.")
        if len(reading.claims) >= _MOST_FACTS:
            raise InputError(f"A job may hand in {_MOST_FACTS} facts.")
        try:
            value = self.value if is_note else json.loads(self.value)
            claim = Claim(value=value, source=f"manual: {self.manual}, page {self.page}", confidence=_CONFIDENCE)
        except (ValueError, RecursionError):
            raise InputError("The value is not JSON. Text needs double quotes.") from None
        Knowledge.of([("about.robot", ""), (self.id, value)])
        reading.claims[self.id] = claim
        return Finding("Noted." if is_note else "Noted. It is not used unless the operator agrees.")


@dataclass
class Reading:
    """One category's job."""

    category: Category
    manuals: Manuals
    known: Knowledge
    claims: dict[str, Claim] = field(default_factory=dict)
    tools = SearchManuals, ReadManual, ProposeFact

    def brief(self, prompts: Prompts) -> str:
        sections = self.known.model_dump(mode="json")
        facts = {f"{section}.{name}": value for section, its in sections.items() for name, value in its.items()}
        return prompts.render(
            "profiler",
            robot=self.known.about.title or self.known.about.robot,
            category=self.category,
            manuals={name: len(pages) for name, pages in self.manuals.pages.items()},
            facts={fact: json.dumps(value) for fact, value in facts.items() if category_of(fact) == self.category},
        )


def read_prose(staff: Staff, pages: Manuals, known: Knowledge) -> Claims:
    """Returns what the last agent of the chain finds in the manuals."""
    readings = [Reading(category, pages, known) for category in CATEGORIES]
    for reading in readings:
        staff.work([*staff.agents][-1], "profiler", f"profile {reading.category} {new_id()}", reading)
    return [claim for reading in readings for claim in reading.claims.items()]
