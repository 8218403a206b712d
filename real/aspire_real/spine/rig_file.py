"""Reads the workspace's rig file, and changes settings in it without touching its comments or layout."""

import json
from collections.abc import Mapping
from typing import Any

import yaml
from pydantic import JsonValue

from aspire.contracts.errors import InputError
from aspire.files import parse_mapping, with_plain_spaces
from aspire_real.settings import RigSettings, load_rig
from aspire_real.spine.facts import Knowledge, dotted, nested
from aspire_real.spine.workspace import Edit, Workspace


def read_rig(known: Knowledge, workspace: Workspace) -> RigSettings | None:
    """Returns None for a robot that our drivers do not speak to."""
    if not (known.about.driver and known.pipeline.rig_file):
        return None
    return load_rig(known.about.driver, workspace.path(known.pipeline.rig_file))


def leaves(rig: RigSettings) -> dict[str, JsonValue]:
    """Returns every setting by its dotted key."""
    return dict(dotted(rig.model_dump(mode="json")))


def setting_edit(workspace: Workspace, file: str, values: Mapping[str, JsonValue], reason: str) -> Edit:
    """Returns the edit that gives some settings other values."""
    before = workspace.read(file)
    return Edit(file=file, before=before, after=with_settings(before or "", values, file), reason=reason)


def with_settings(text: str, values: Mapping[str, JsonValue], file: str) -> str:
    """Returns YAML with some values changed, or raises `InputError` if that would change anything else."""
    mark = "\ufeff" * text.startswith("\ufeff")
    text = text.removeprefix(mark)
    wanted = dict(dotted(parse_mapping(text, file))) | dict(values)
    for key, value in values.items():
        text = _with_setting(text, yaml.compose(with_plain_spaces(text), yaml.SafeLoader), key.split("."), value)
    if dict(dotted(parse_mapping(text, file))) != wanted:
        raise InputError(f"{', '.join(values)} cannot be changed alone in {file}. Does it use a YAML anchor?")
    return mark + text


def _with_setting(text: str, node: Any, path: list[str], value: JsonValue) -> str:
    inner = {key.value: (key, its) for key, its in node.value} if isinstance(node, yaml.MappingNode) else {}
    if path and path[0] in inner:
        return _with_setting(text, inner[path[0]][1], path[1:], value)
    if node is None:
        return text
    if path and inner:
        start = next(iter(inner.values()))[0].start_mark
        gap = ", " if node.flow_style else ("\r\n" if "\r\n" in text else "\n") + " " * start.column
        entry = json.dumps(nested({".".join(path): value})[path[0]])
        return f"{text[: start.index]}{path[0]}: {entry}{gap}{text[start.index :]}"
    last = node
    while isinstance(last, yaml.CollectionNode) and not last.flow_style:  # A block's own end lies on the next line.
        last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
    before, written = text[: node.start_mark.index], json.dumps(nested({".".join(path): value}) if path else value)
    space = " " if before.endswith(":") or last is not node else ""
    return before + space + written + text[last.end_mark.index :]
