"""Hides passwords and keys, in the forms in which labs write them into settings, launch files and scripts."""

import re
from collections import Counter

HIDDEN = "<hidden>"

_NAME = (
    r"(?:pass(?:code|word|wd|phrase)|(?:sudo|root|user|admin|ssh|db|\b)_?pass|(?<![a-z])pwd|secret|token|api[_-]?key)"
    r"s?(?:[_\d][\w-]{0,40})?"
)
_WORD = r"""(?:"[^"\r\n]*"|'[^'\r\n]*'|\S+)"""
# In each, the one group is what leads up to the secret.
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"({_NAME}:[ \t|>-]*\r?\n[ \t]+)(?!pass\b|return\b|raise\b)\S[^\r\n]*",
        rf"""({_NAME}["'\]]{{0,2}}[ \t]*[=:][ \t]*)(?![|>-]*(?:\s|$))[^\r\n]+""",
        rf"((?:--[\w-]{{0,40}}{_NAME}|sshpass[ \t]+-p)[ \t]+|sshpass[ \t]+-p){_WORD}",
        r"(\b(?:echo|printf)[ \t]+)[^|\r\n]{1,200}?(?=[ \t]*\|[ \t]*sudo\b[^|\r\n]{0,40}-\w*(?-i:S))",
        rf"(\bsudo\b[^\r\n]{{0,200}}<<<[ \t]*){_WORD}",
        rf"""({_NAME}["'][ \t]+(?:value|default)=["'])[^"'\r\n]+""",
        rf"(<[\w-]{{0,40}}{_NAME}>)[^<\r\n]+",
        r"(://[^\s:/@]{1,100}:)[^\s/@]{1,200}(?=@)",
    )
]


def redacted(text: str) -> str:
    """Hides each secret. The lines stay where they are."""
    for form in _FORMS:
        text = form.sub(rf"\1{HIDDEN}", text)
    return text


def keeps_secrets(before: str, after: str) -> bool:
    """Whether each line that holds a secret is still there after a change, and hidden in the same way."""
    return after.count(HIDDEN) <= before.count(HIDDEN) and _secret_lines(before) <= _secret_lines(after)


def _secret_lines(text: str) -> Counter[tuple[str, str]]:
    pairs = zip(text.split("\n"), redacted(text).split("\n"), strict=True)
    return Counter((line.strip(), shown.strip()) for line, shown in pairs if line != shown)
