"""Brings in ASPIRE v1.0's topic files, and writes libraries out."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from itertools import chain, count, pairwise
from pathlib import Path

import yaml

from aspire.contracts.errors import InputError
from aspire.files import make_results_folder, read_text, write_file
from aspire.library.evidence import Evidence
from aspire.library.library import Library, needs, open_library, read_evidence, write_skill
from aspire.library.likeness import find_twin
from aspire.library.skill import TOPICS, Skill, body_of, parse_skill

_FENCED = r"^[ \t]*```.*?(?:^[ \t]*```|\Z)"
_FENCED_OR_HEADING = re.compile(rf"{_FENCED}|^(#{{2,4}})[ \t]+([^\n]+)", re.DOTALL | re.MULTILINE)
_PYTHON_FENCE = re.compile(r"^```(?i:python3?|py)[ \t]*$", re.MULTILINE)
_MAX_STEM, _MAX_DESCRIPTION, _MAX_SECTIONS = 60, 400, 500


def import_topics(files: Sequence[Path], folder: Path) -> tuple[list[str], dict[str, str]]:
    """Adds each subsection of topic files to a folder, as an unverified skill. A file that is refused adds nothing.

    Returns:
        The names added, and for each that was not the skill that says the same.
    """
    library = open_library(str(folder)) if any(folder.glob("[!.]*/*.[Mm][Dd]")) else Library()
    added, merged = [], {}
    for file in files:
        for title, body, topic in _read_topic(file):
            stem = "-".join(re.findall("[a-z0-9]+", title.lower()))[:_MAX_STEM].rstrip("-") or topic
            names, content = chain([stem], (f"{stem}-{number}" for number in count(2))), _content(title, body)
            name = next(name for name in names if name not in library or library[name].text.endswith(content))
            skill = _as_skill(name, title, body, topic, file)
            if twin := library[skill.name] if skill.name in library else find_twin(skill, library):
                merged[skill.name] = twin.name
            else:
                library = library.plus([skill])
                added.append(skill)
    write_library(folder, Library(added), evidence=True)
    return [skill.name for skill in added], merged


def _read_topic(file: Path) -> list[tuple[str, str, str]]:
    topic = next((topic for topic in TOPICS if topic in file.stem.lower()), "manipulation")
    sections = _sections(body_of(read_text(file)))
    if not sections:
        raise InputError(
            f"{file}, from line 1: no subsection. Each skill begins with a heading such as `## Rim grasp`."
        )
    if len(sections) > _MAX_SECTIONS:
        raise InputError(f"{file}, from line 1: it has over the limit of {_MAX_SECTIONS} subsections. Split it.")
    return [(title, body, topic) for title, body in sections]


def verified_part(library: Library) -> Library:
    """Returns the verified skills that are not retired, with all that they build on."""
    wanted = {skill.name for skill in library.active() if skill.evidence.verification}
    pending = list(wanted)
    while pending:
        new = set(needs(library[pending.pop()])) - wanted
        wanted |= new
        pending += new
    return Library(skill for skill in library if skill.name in wanted)


def write_library(folder: Path, library: Library, *, evidence: bool) -> None:
    """Writes a library's skills into a folder. It writes nothing if that would replace anything with something else."""
    files = {skill.name: folder / skill.name / "SKILL.md" for skill in library}
    for skill in (skill for skill in library if files[skill.name].exists()):
        if read_text(files[skill.name]) != skill.text or (
            evidence and read_evidence(folder / skill.name) != skill.evidence
        ):
            raise InputError(f"{folder / skill.name} exists and differs. Move it away, or choose another folder.")
    make_results_folder(folder)
    for skill in library:
        if evidence:
            write_skill(folder, skill)
        else:
            write_file(files[skill.name], skill.text)


def _sections(text: str) -> list[tuple[str, str]]:
    """Splits at the highest level of heading that occurs more than once, since a lone one heads the whole list."""
    headings = [found for found in _FENCED_OR_HEADING.finditer(text) if found[1]]
    levels = Counter(len(found[1]) for found in headings)
    level = min(levels, key=lambda level: (levels[level] == 1, level), default=0)
    bounds = [found for found in headings if len(found[1]) <= level]
    return [
        (found[2].strip("# \t"), body)
        for found, following in pairwise([*bounds, None])
        if found
        and len(found[1]) == level
        and (body := text[found.end() : following.start() if following else None].strip())
    ]


def _as_skill(name: str, title: str, body: str, topic: str, file: Path) -> Skill:
    prose = re.sub(_FENCED, "", body, flags=re.DOTALL | re.MULTILINE).strip().partition("\n\n")[0]
    description = textwrap.shorten(f"{title}. {re.sub('[*#]', '', prose)}", _MAX_DESCRIPTION, placeholder=" ...")
    front = {"name": name, "description": description, "metadata": {"topic": topic}}
    text = f"---\n{yaml.safe_dump(front, sort_keys=False, allow_unicode=True)}---\n{_content(title, body)}"
    return parse_skill(text, file, Evidence(author=f"imported from {file.name}"))


def _content(title: str, body: str) -> str:
    """A sketch is guidance: it defines no function of the skill's name that a program could import."""
    return _PYTHON_FENCE.sub("```text", f"\n# {title}\n\n{body}\n")
