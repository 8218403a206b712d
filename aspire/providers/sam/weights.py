"""Finds a model's weights, in a folder or on the Hugging Face hub, and says exactly which they are."""

import hashlib
import json
import os
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from aspire.contracts.errors import EngineError, InputError
from aspire.contracts.trials import PerceptionData
from aspire.files import content_hash

INSTALL = "In a checkout, run `scripts/setup --vision` or `uv pip install '.[vision]'`."

_FILES = ("*.json", "*.safetensors", "*.txt")
# The published checkpoints are those for video. Only that one has both of SAM3's models.
_MODEL_TYPES = {"sam2": ("sam2", "sam2_video"), "sam3": ("sam3_video",)}


def libraries() -> str | None:
    """Returns the versions of the `vision` extra's libraries, or None if it is not installed."""
    try:
        return ", ".join(f"{name} {version(name)}" for name in ("torch", "transformers"))
    except PackageNotFoundError:
        return None


def locate(provider: str, name: str) -> PerceptionData:
    """Downloads the weights if need be. Their `sources` are a folder, or else a hub name and its revision."""
    if not libraries():
        raise InputError(f"The perception provider {provider} needs the `vision` extra. {INSTALL}")
    folder = Path(name).expanduser()
    try:
        if folder.is_dir():
            sources: tuple[str, ...] = (str(folder.resolve()),)
        else:
            folder = _from_hub(name)
            sources = (name, folder.name)
        _check(provider, folder)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot use {name!r} as the weights of {provider}: {' '.join(str(error).split()).rstrip('.')}. "
            f"Set `weights: {{{provider}: ...}}` to a folder that transformers saved, or to a name on the Hugging Face "
            "hub. For a gated model, such as facebook/sam3, ask for access on its page and run `hf auth login`."
        ) from None
    return PerceptionData(sources=sources, content=_content(sources))


def folder_of(data: PerceptionData) -> Path:
    """Returns the weights on this machine, which need not be the one that located them."""
    here = _content(data.sources) if libraries() else "no `vision` extra"
    if here != data.content:
        raise EngineError(f"The run began with {data.content}, but the machine that runs the model has {here}.")
    return _from_hub(*data.sources) if len(data.sources) > 1 else Path(data.sources[0])


def _from_hub(name: str, revision: str | None = None) -> Path:
    """What was downloaded before comes first, so that a run needs no network and its weights never change."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import errors, snapshot_download

    try:
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=_FILES, local_files_only=True))
        if any(folder.glob("*.safetensors")):
            return folder
    except errors.HFValidationError:
        raise ValueError("there is no such folder") from None
    except errors.LocalEntryNotFoundError:
        pass
    return Path(snapshot_download(name, revision=revision, allow_patterns=_FILES))


def _check(provider: str, folder: Path) -> None:
    from safetensors import SafetensorError, safe_open

    kind = json.loads((folder / "config.json").read_bytes()).get("model_type")
    if kind not in _MODEL_TYPES[provider]:
        raise ValueError(f"it holds a model of the type {kind}, and not {' or '.join(_MODEL_TYPES[provider])}")
    if provider == "sam3" and not any((folder / file).is_file() for file in ("tokenizer.json", "vocab.json")):
        raise ValueError("it has no tokenizer")
    if not (files := list(folder.glob("*.safetensors"))):
        raise ValueError("it has no .safetensors file")
    for file in files:
        try:
            safe_open(file, "numpy")
        except SafetensorError as error:
            raise ValueError(f"{file.name} is damaged ({error})") from None


def _content(sources: tuple[str, ...]) -> str:
    if len(sources) > 1:
        return f"{libraries()}, revision {sources[1]}"
    files = sorted(file for pattern in _FILES for file in Path(sources[0]).glob(pattern))
    return f"{libraries()}, weights {content_hash(' '.join(map(_hash, files))) if files else 'missing'}"


def _hash(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
