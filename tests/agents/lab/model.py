"""A scripted model that speaks Anthropic's Messages API and OpenAI's Responses API on loopback."""

import json
import threading
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """The model calls a tool of the MCP server named ctx."""

    tool: str
    arguments: Json


# Text ends the turn.
Reply = str | Call


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def messages_events(reply: Reply, model: str) -> Iterator[Json]:
    block: Json
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": new_id("toolu"), "name": f"mcp__ctx__{reply.tool}", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        reason = "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": reply}
        reason = "end_turn"
    usage = {"input_tokens": 100, "output_tokens": 20}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def responses_events(reply: Reply, model: str) -> Iterator[Json]:
    item: Json
    if isinstance(reply, Call):
        # Codex's default models call tools from JavaScript.
        code = f"text(await tools.mcp__ctx__{reply.tool}({json.dumps(reply.arguments)}));"
        item = {"type": "custom_tool_call", "call_id": new_id("call"), "name": "exec", "input": code}
    else:
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "role": "assistant", "phase": "final_answer", "content": content}
    response = {"id": new_id("resp"), "model": model}
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "output_index": 0, "item": {"id": new_id("item"), **item}}
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def is_part_of_the_turn(request: Json) -> bool:
    """Agents also ask for titles and the like, with no tools or for a fixed format."""
    has_tools = request.get("tools") or any(item.get("tools") for item in request.get("input", []))
    return bool(has_tools) and "format" not in request.get("text", {})


class Handler(BaseHTTPRequestHandler):
    server: "Model"

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = self.path.split("?")[0]
        events = {"/v1/messages": messages_events, "/v1/responses": responses_events}.get(route)
        if events is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events(self.server.answer(request), request["model"]):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        """Keeps the access log out of the test report."""


class Model(HTTPServer):
    """Gives each reply once, in order, and keeps the requests of the turn."""

    def __init__(self, replies: Sequence[Reply]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies = list(replies)
        self.requests: list[Json] = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def answer(self, request: Json) -> Reply:
        if not is_part_of_the_turn(request):
            return "OK"
        self.requests.append(request)
        return self.replies.pop(0) if self.replies else "The script has ended."

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()
