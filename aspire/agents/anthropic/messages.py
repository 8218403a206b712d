"""A transcript as the messages of a request. They only ever grow, because thinking is bound to what came before it."""

import base64
import json
from collections.abc import Sequence
from typing import Any

from aspire.agents.transcript import Called, Entry, Prompt, Reply, Setup, Transcript

# Any other reply may end in half a tool call, and is left out.
_WHOLE = ("tool_use", "end_turn", "stop_sequence", "pause_turn")
_PICTURE_TOKENS = 2000
_FRAMING_TOKENS = 200  # What the service adds around an entry.
_TOOL_PROMPT_TOKENS = 1000


def is_kept(reply: Reply) -> bool:
    """Whether a reply becomes part of the conversation."""
    return reply.stop_reason in _WHOLE and bool(reply.content)


def conversation(transcript: Transcript, branch: int) -> list[Entry]:
    """Returns a branch's entries since its latest fresh start."""
    entries = [entry for entry in transcript.entries if entry.branch in (0, branch)]
    starts = (index for index, entry in enumerate(entries) if isinstance(entry, Prompt) and entry.fresh)
    return entries[max(starts, default=len(entries)) :]


def as_messages(entries: Sequence[Entry], transcript: Transcript) -> list[dict[str, Any]]:
    """Returns alternating turns."""
    messages: list[dict[str, Any]] = []
    for entry in entries:
        role, blocks = "assistant" if isinstance(entry, Reply) else "user", _blocks(entry, transcript)
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += blocks
        elif blocks:
            messages.append({"role": role, "content": blocks})
    return messages


def most_tokens(setup: Setup, entries: Sequence[Entry]) -> int:
    """Bounds a request's input from above: what the last reply counted, and a token for each byte since."""
    tokens = len(setup.model_dump_json().encode()) + _TOOL_PROMPT_TOKENS
    for entry in entries:
        if isinstance(entry, Reply):
            tokens = entry.spending.tokens + _FRAMING_TOKENS if is_kept(entry) else tokens
        elif isinstance(entry, Prompt | Called):
            pictures = len(entry.pictures) if isinstance(entry, Called) else 0
            tokens += len(json.dumps(entry.text)) + pictures * _PICTURE_TOKENS + _FRAMING_TOKENS
    return tokens


def _blocks(entry: Entry, transcript: Transcript) -> list[dict[str, Any]]:
    match entry:
        case Prompt():
            return [{"type": "text", "text": entry.text}]
        case Reply() if is_kept(entry):
            return list(entry.content)
        case Called():
            content = [
                {"type": "text", "text": entry.text or "(empty)"},
                *(_image(transcript.picture(name)) for name in entry.pictures),
            ]
            return [{"type": "tool_result", "tool_use_id": entry.id, "content": content, "is_error": entry.is_error}]
    return []


def _image(jpeg: bytes) -> dict[str, Any]:
    source = {"type": "base64", "media_type": "image/jpeg", "data": base64.b64encode(jpeg).decode()}
    # Scaled down silently, a frame's pixel coordinates would be wrong.
    return {"type": "image", "source": source, "transformations": {"oversized_image": "error"}}
