"""The Messages API on loopback: its three wire formats, its rules for a request, its cache, and its ways of failing."""

import base64
import hashlib
import json
import struct
import threading
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

OUTPUT_TOKENS = 100


@dataclass
class Say:
    """A reply. `fault` is `cut`, `overloaded` or `reset`, each in mid-stream."""

    calls: list = field(default_factory=list)
    text: str = ""
    stop_reason: str | None = None
    fault: str | None = None


@dataclass
class Fail:
    status: int
    message: str = "No."
    headers: dict = field(default_factory=dict)


def call(tool, **arguments):
    return Say([(tool, arguments)])


def without_marks(content):
    if isinstance(content, dict):
        return {key: without_marks(value) for key, value in content.items() if key != "cache_control"}
    return [without_marks(part) for part in content] if isinstance(content, list) else content


def prefix(request, turns):
    return json.dumps(without_marks([request["tools"], request["system"], request["messages"][:turns]]), sort_keys=True)


def signature(request, turns):
    return hashlib.sha256(prefix(request, turns).encode()).hexdigest()


def tokens(request, turns):
    """A token for four characters, and 600 for a picture."""

    def size(content):
        if isinstance(content, dict):
            return 600 if content.get("type") == "image" else sum(map(size, content.values()))
        return sum(map(size, content)) if isinstance(content, list) else len(str(content)) // 4

    return size(json.loads(prefix(request, turns)))


def texts(request):
    """The words of the user's turns, without tool results."""
    turns = (message["content"] for message in request["messages"] if message["role"] == "user")
    return [block["text"] for turn in turns for block in turn if block["type"] == "text"]


def results(request):
    return [block for message in request["messages"] for block in message["content"] if block["type"] == "tool_result"]


def fault_in(request):
    """What the real service would refuse."""
    messages = request["messages"]
    if {"temperature", "top_p", "top_k", "tool_choice"} & set(request) or json.dumps(request).count(
        '"cache_control"'
    ) > 4:
        return "unsupported parameter"
    for index, message in enumerate(messages):
        blocks = message["content"]
        if not blocks or message["role"] != ("user", "assistant")[index % 2]:
            return "turns must alternate, and not be empty"
        if any(block["type"] == "thinking" and block["signature"] != signature(request, index) for block in blocks):
            return "what precedes a thinking block has been changed"
        asked = (
            [block["id"] for block in messages[index - 1]["content"] if block["type"] == "tool_use"] if index else []
        )
        if asked != [block.get("tool_use_id") for block in blocks[: len(asked)]]:
            return "each tool_use needs its tool_result first in the next turn"
    return None


class FakeApi(ThreadingHTTPServer):
    """`model` gets each request, and returns a `Say` or a `Fail`. `answered` holds those that got a whole reply."""

    daemon_threads = True

    def __init__(self, model=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.model = model
        self.requests, self.answered, self.usage, self.refused, self.cache = [], [], [], [], set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def script(self, *replies):
        remaining = list(replies)
        self.model = lambda _: remaining.pop(0)

    def server_close(self):
        self.shutdown()
        super().server_close()

    def handle_error(self, *_):
        """A client that was killed."""

    def count(self, request):
        marked = [n for n, message in enumerate(request["messages"], 1) if "cache_control" in message["content"][-1]]
        marked += [0] * ("cache_control" in request["system"][-1])
        read = max((tokens(request, n) for n in marked if signature(request, n) in self.cache), default=0)
        written = max((tokens(request, n) for n in marked), default=0) - read
        self.cache |= {signature(request, n) for n in marked}
        fresh = tokens(request, len(request["messages"])) - read - written + 3
        return {
            "input_tokens": fresh,
            "cache_creation_input_tokens": written or None,
            "cache_read_input_tokens": read or None,
        }


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        if self.path == "/token":  # Google's exchange of credentials.
            return self.send_json(200, {"access_token": "dummy-token", "expires_in": 3600})
        request = json.loads(body) | {"path": self.path, "authorization": self.headers["authorization"]}
        self.server.requests.append(request)
        if fault := fault_in(request):
            self.server.refused.append(fault)
        reply = Fail(400, fault) if fault else self.server.model(request)
        if isinstance(reply, Fail):
            return self.send_json(
                reply.status, {"type": "error", "error": {"type": "error", "message": reply.message}}, reply.headers
            )
        usage, is_bedrock = self.server.count(request), "invoke-with-response-stream" in self.path
        events = list(self.events(request, reply, usage))
        if reply.fault:
            events[-3:] = [{"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}] * (
                reply.fault == "overloaded"
            )
        else:
            self.server.answered.append(request)
            self.server.usage.append(usage)
        content = b"".join(map(bedrock_frame if is_bedrock else server_sent, events))
        self.send_response(200)
        self.send_header("content-type", "application/vnd.amazon.eventstream" if is_bedrock else "text/event-stream")
        self.send_header("content-length", len(content) + (reply.fault == "reset"))
        self.end_headers()
        return self.wfile.write(content)

    def send_json(self, status, content, headers=()):
        self.send_response(status)
        for name, value in {"content-type": "application/json", **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def events(self, request, reply, usage):
        message = {
            "id": "msg",
            "type": "message",
            "role": "assistant",
            "model": "fake",
            "content": [],
            "stop_reason": None,
        }
        yield {"type": "message_start", "message": message | {"usage": usage | {"output_tokens": 1}}}
        signed = signature(request, len(request["messages"]))
        thoughts = [{"type": "thinking_delta", "thinking": "Hm."}, {"type": "signature_delta", "signature": signed}]
        blocks = [({"type": "thinking", "thinking": "", "signature": ""}, thoughts)]
        if reply.text:
            blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": reply.text}]))
        for index, (tool, arguments) in enumerate(reply.calls):
            text = json.dumps(arguments)
            pieces = [
                {"type": "input_json_delta", "partial_json": text[at : at + 40]} for at in range(0, len(text), 40)
            ]
            blocks.append(
                ({"type": "tool_use", "id": f"toolu_{signed[:8]}_{index}", "name": tool, "input": {}}, pieces)
            )
        for index, (block, deltas) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        stop = {"stop_reason": reply.stop_reason or ("tool_use" if reply.calls else "end_turn")}
        if reply.stop_reason == "refusal":
            stop["stop_details"] = {"type": "refusal", "explanation": "Robots worry me."}
        yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT_TOKENS}}
        yield {"type": "message_stop"}


def server_sent(event):
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()


def bedrock_frame(event):
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    named = {b":event-type": b"chunk", b":content-type": b"application/json", b":message-type": b"event"}
    headers = b"".join(bytes([len(k)]) + k + b"\x07" + struct.pack(">H", len(v)) + v for k, v in named.items())
    prelude = struct.pack(">II", len(headers) + len(payload) + 16, len(headers))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))
