"""Manuals, as pages of text."""

import re
from pathlib import Path

from aspire.contracts.errors import InputError, UnknownNameError
from aspire.files import read_text
from aspire_real.spine.profile import Manuals
from aspire_real.spine.secrets import redacted

_LARGEST_PDF_BYTES, _MOST_PAGES = 100_000_000, 2000
_PAGE_CHARACTERS, _HITS = 4000, 20


def read_manual(file: Path) -> list[str]:
    """Reads a PDF, or UTF-8 text."""
    if file.suffix.lower() == ".pdf":
        pages = _pdf_pages(file)
    else:
        text = read_text(file)
        pages = re.findall(rf"(?s).{{1,{_PAGE_CHARACTERS}}}(?:\n|\Z)|.{{{_PAGE_CHARACTERS}}}", text)
    if not any(page.strip() for page in pages):
        raise InputError(f"{file} holds no text. If it is a scan, run it through OCR first.")
    return [redacted(page) for page in pages]


def page_of(manuals: Manuals, manual: str, page: int) -> str:
    """Returns a page, counted from 1."""
    if manual not in manuals.pages:
        raise UnknownNameError.among("manual", manual, manuals.pages)
    if not 1 <= page <= len(manuals.pages[manual]):
        raise InputError(f"{manual} has the pages 1 to {len(manuals.pages[manual])}.")
    return manuals.pages[manual][page - 1]


def search(manuals: Manuals, query: str) -> str:
    """Returns the lines that have most of some words."""
    words = set(re.findall(r"\w+", query.lower()))
    hits = [
        (count, f"{name}, page {number}: {line.strip()[:300]}")
        for name, pages in manuals.pages.items()
        for number, page in enumerate(pages, 1)
        for line in page.splitlines()
        if (count := sum(word in line.lower() for word in words))
    ]
    return "\n".join(hit for _, hit in sorted(hits, key=lambda hit: -hit[0])[:_HITS]) or "No manual has those words."


def _pdf_pages(file: Path) -> list[str]:
    import pypdf

    try:
        if file.stat().st_size > _LARGEST_PDF_BYTES or len(pages := pypdf.PdfReader(file).pages) > _MOST_PAGES:
            raise InputError(f"{file} is over the limit of {_LARGEST_PDF_BYTES:,} bytes or {_MOST_PAGES:,} pages.")
        return [page.extract_text().encode(errors="replace").decode() for page in pages]
    except (OSError, pypdf.errors.PyPdfError) as error:
        raise InputError(f"Cannot read {file} as a PDF: {error}") from None
