"""Finds and loads the exemplars that the setting `exemplars` names."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from aspire.contracts.errors import EngineError, InputError
from aspire.contracts.trials import PerceptionData, PerceptionSettings
from aspire.files import content_hash, read_stored
from aspire.providers.exemplar.stored import Example, Learned, example_files, network_files, read_network

SHIPPED, DEFAULT_FOLDER = "shipped", "exemplars"
SHIPPED_FOLDER = Path(__file__).with_name(SHIPPED)


class Taught(NamedTuple):
    """All that the provider knows."""

    networks: Sequence[Learned]
    examples: Sequence[Example]


def locate(settings: PerceptionSettings) -> PerceptionData:
    """Names the folders in full, and reads them, so that a damaged one is reported before anything runs."""
    sources = []
    for name in dict.fromkeys(settings.exemplars):
        source = name if name == SHIPPED else str(Path(name).expanduser().resolve())
        if _files(source):
            sources.append(source)
        elif name != DEFAULT_FOLDER:
            raise InputError(
                f"{source} holds no exemplars. Valid choices for `exemplars`: {SHIPPED}, "
                "or a folder that `aspire teach --out FOLDER` has filled."
            )
    data = PerceptionData(sources=tuple(sources), content=_content(sources))
    load(data)
    return data


@lru_cache(4)
def load(data: PerceptionData) -> Taught:
    """Reads the folders, which must still be as `locate` found them."""
    if _content(data.sources) != data.content:
        raise EngineError(
            f"The exemplars in {', '.join(data.sources)} are not those that this run began with. Teach nothing while "
            "it runs, and on a cluster keep them where every node finds them under the same path."
        )
    folders = list(map(_folder, data.sources))
    return Taught(
        [read_network(file) for folder in folders for file in network_files(folder)],
        [read_stored(file, Example) for folder in folders for file in example_files(folder)],
    )


def _folder(source: str) -> Path:
    return SHIPPED_FOLDER if source == SHIPPED else Path(source)


def _files(source: str) -> list[Path]:
    return [*network_files(_folder(source)), *example_files(_folder(source))]


def _content(sources: Sequence[str]) -> str:
    return content_hash(b"\0".join(file.read_bytes() for source in sources for file in _files(source)))
