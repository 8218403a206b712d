"""Renders the files in prompts/."""

from pathlib import Path

import jinja2

from aspire.contracts.errors import InputError, UnknownNameError
from aspire.files import content_hash, read_text

_OURS = Path(__file__).with_name("prompts")


class Prompts:
    """Jinja templates, in which an unknown variable is an error. A user's folder may replace any of them."""

    def __init__(self, folder: Path | None) -> None:
        files = {file.name: file for file in sorted(_OURS.glob("*.md"))}
        if folder and not folder.is_dir():
            raise InputError(f"The setting `prompts` names {folder}, which is no folder.")
        for file in folder.glob("*.md") if folder else ():
            if file.name.lower() not in files:
                raise UnknownNameError.among("prompt", file.name, files)
            files[file.name.lower()] = file
        self._files = files
        self.replaced = {name: content_hash(read_text(file)) for name, file in files.items() if file.parent != _OURS}
        loader = jinja2.DictLoader({name: read_text(file) for name, file in files.items()})
        self._jinja = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True)
        for name in self.replaced:
            try:
                self._jinja.get_template(name)
            except jinja2.TemplateSyntaxError as error:
                raise InputError(f"{files[name]}, line {error.lineno}: {error.message}") from None

    def render(self, name: str, **variables: object) -> str:
        try:
            return self._jinja.get_template(f"{name}.md").render(variables).strip()
        except jinja2.UndefinedError as error:
            raise InputError(f"{self._files[f'{name}.md']}: {error}. Valid choices: {', '.join(variables)}.") from None
