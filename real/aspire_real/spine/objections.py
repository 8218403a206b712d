"""Edits that neither a playbook nor an agent may make, whatever the operator would say."""

import ipaddress
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress

from pydantic import JsonValue

from aspire.contracts.errors import InputError
from aspire.files import parse_mapping
from aspire_real.settings import rig_settings
from aspire_real.spine.evidence import files_run_by, needs_vouching
from aspire_real.spine.profile import Profile
from aspire_real.spine.refusals import text_refusal
from aspire_real.spine.rig_file import leaves
from aspire_real.spine.secrets import keeps_secrets
from aspire_real.spine.workspace import Edit, Workspace, plain


def addresses_in(text: str) -> set[str]:
    """Returns the IPv4 addresses that a text names, other than loopback."""
    return {found for found in re.findall(r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\w)", text) if is_outside(found)}


def is_outside(address: object) -> bool:
    """Whether something is an address of another computer."""
    with suppress(ValueError):
        return not ipaddress.ip_address(str(address)).is_loopback
    return False


def objections(edit: Edit, profile: Profile, workspace: Workspace, addresses: Collection[str]) -> Iterator[str]:
    """Yields what speaks against an edit. `addresses` are those that the profile or the workspace names."""
    known, path, before, after = profile.known, workspace.path(edit.file), edit.before or "", edit.after or ""
    good = profile.contract.files.get(name := path.relative_to(workspace.root).as_posix(), "")
    if path.is_relative_to(profile.folder.resolve()):
        yield "the file is part of the profile"
    if edit.before == edit.after:
        yield "it changes nothing"
    if not keeps_secrets(before, after):
        yield "it would overwrite or uncover a secret"
    was, now, wanted = (Counter(plain(text).splitlines()) for text in (before, after, good))
    if reason := text_refusal("\n".join(now - was - wanted)):
        yield f"{reason}, which is for the operator to do"
    words = (word for check in known.checks.values() for word in check.command)
    scripts = {(workspace.root / word).resolve() for word in words if len(word) < 256}
    is_nearer = profile.contract.files and not ((now - was) - wanted or (wanted - now) - (wanted - was))
    if (path in scripts or name in files_run_by(known.topics, workspace)) and not is_nearer:
        yield "the file judges the repair, so it may only be brought nearer to its known-good state"
    for address in addresses_in(after).difference(addresses):
        yield f"neither the profile nor the workspace names the address {address}"
    if known.pipeline.rig_file and known.about.driver and path == workspace.path(known.pipeline.rig_file):
        old, new = (_settings(known.about.driver, text) for text in (before, after))
        for key, value in (
            (key, value) for key, value in new.items() if value not in (old.get(key), known.rig.get(key))
        ):
            if key.endswith(".address") and is_outside(value) and value not in addresses:
                yield f"neither the profile nor the workspace names the address {value}"
            if old and needs_vouching(known, key, value):  # From an unreadable file, validation will ask.
                yield f"only the operator may make {key} differ from the profile in that way"


def _settings(driver: str, text: str) -> dict[str, JsonValue]:
    try:
        return leaves(rig_settings(driver, parse_mapping(text.removeprefix("\ufeff"), "the rig file")))
    except InputError:
        return {}
