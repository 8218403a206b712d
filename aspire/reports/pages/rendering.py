"""The templates. Whatever they are given is escaped, and no page may run a script or fetch from elsewhere."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from aspire.contracts.trials import name_perception
from aspire.episodes.record import rounded_json
from aspire.library.skill import body_of
from aspire.reports.pages import charts, scores
from aspire.reports.pages.cells import cells, sign_of

POLICY = "default-src 'none'; style-src 'self'; img-src 'self'; media-src 'self'; base-uri 'none'; form-action 'none'"

_TEMPLATES = Path(__file__).with_name("templates")
ASSETS = {name: _TEMPLATES / name for name in ("style.css", "icon.svg")}

_MARKDOWN = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])  # It escapes all HTML.


def _skill_body(text: str) -> Markup:
    return Markup(_MARKDOWN.render(body_of(text)))


def _brief(value: object, most: int) -> str:
    """Returns a value of the trace as JSON on one line, its numbers to four places."""
    text = rounded_json(value)
    return text if len(text) <= most else f"{text[:most]}…"


_environment = Environment(
    loader=FileSystemLoader(_TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.filters |= {
    "skill_body": _skill_body,
    "brief": _brief,
    "percent": "{:.1%}".format,
    "thousands": "{:,}".format,
    "dollars": "${:,.2f}".format,
    "track": name_perception,
    "seeds": scores.name_seeds,
    "words": lambda name: name.replace("_", " "),
    "split_name": lambda split: scores.SPLITS.get(split, split),
}
_environment.globals |= {"POLICY": POLICY, "cells": cells, "sign_of": sign_of, "plot": charts}


def render(template: str, **context: object) -> str:
    """Fills in the template of one kind of page."""
    return _environment.get_template(f"{template}.html").render(context)
