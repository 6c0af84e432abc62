"""A scripted model on loopback. It speaks the APIs of Anthropic and Gemini, and both of OpenAI's."""

import json
import threading
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """The model calls a tool of an MCP server, or one of the agent's own."""

    tool: str
    # Codex's apply_patch takes a string.
    arguments: Json | str
    is_built_in: bool = False
    server: str = "ctx"

    @property
    def full_name(self) -> str:
        """As Claude Code and Codex spell it."""
        return self.tool if self.is_built_in else f"mcp__{self.server}__{self.tool}"


# Text ends the turn.
Reply = str | Call


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def messages_events(reply: Reply, request: Json) -> Iterator[Json]:
    block: Json
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": new_id("toolu"), "name": reply.full_name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        reason = "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": reply}
        reason = "end_turn"
    usage = {"input_tokens": 100, "output_tokens": 20}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": request["model"]}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def responses_events(reply: Reply, request: Json) -> Iterator[Json]:
    item: Json
    if isinstance(reply, Call):
        # Codex's default models call tools from JavaScript.
        code = f"text(await tools.{reply.full_name}({json.dumps(reply.arguments)}));"
        item = {"type": "custom_tool_call", "call_id": new_id("call"), "name": "exec", "input": code}
    else:
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "role": "assistant", "phase": "final_answer", "content": content}
    response = {"id": new_id("resp"), "model": request["model"]}
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "output_index": 0, "item": {"id": new_id("item"), **item}}
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def offered_call(call: Call, request: Json) -> tuple[str, Json | str]:
    """The call under the name that the request gives the tool, since each agent adds its own prefix."""
    if call.is_built_in:
        return call.tool, call.arguments
    tools = [tool for entry in request["tools"] for tool in entry.get("functionDeclarations", [entry])]
    names = [tool.get("function", tool).get("name", "") for tool in tools]
    name = next((name for name in names if name.endswith(call.tool)), None)
    if name is None and "tool_call" in names:
        # OpenClaw offers MCP tools through one of its own.
        return "tool_call", {"id": f"ctx__{call.tool}", "args": call.arguments}
    return name or call.tool, call.arguments


def gemini_events(reply: Reply, request: Json) -> Iterator[Json]:
    part: Json = {"text": reply}
    if isinstance(reply, Call):
        name, arguments = offered_call(reply, request)
        part = {"functionCall": {"name": name, "args": arguments}}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "usageMetadata": usage}


def chat_events(reply: Reply, request: Json) -> Iterator[Json]:
    message: Json = {"role": "assistant", "content": reply}
    reason = "stop"
    if isinstance(reply, Call):
        name, arguments = offered_call(reply, request)
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": new_id("call"), "type": "function", "function": function}
        message, reason = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
    head = {"id": new_id("chat"), "created": 1, "model": request["model"], "object": "chat.completion.chunk"}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    end: Json = {"message": message}
    if request.get("stream"):
        yield {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]}
        end = {"delta": {}}
    yield {**head, "choices": [{"index": 0, "finish_reason": reason, **end}], "usage": usage}


# By how the route ends.
APIS = {
    "/v1/messages": messages_events,
    "/v1/responses": responses_events,
    "/v1/chat/completions": chat_events,
    ":streamGenerateContent": gemini_events,
    ":generateContent": gemini_events,
}


def is_part_of_the_turn(request: Json) -> bool:
    """Agents also ask for titles and the like, with no tools or for a fixed format."""
    has_tools = request.get("tools") or any(item.get("tools") for item in request.get("input", []))
    return bool(has_tools) and "format" not in request.get("text", {})


class Handler(BaseHTTPRequestHandler):
    server: "Model"

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = self.path.split("?")[0]
        api = next((api for ending, api in APIS.items() if route.endswith(ending)), None)
        if api is None:
            self.send_error(404)
            return
        events = list(api(self.server.answer(request), request))
        is_stream = request.get("stream") or ":stream" in route
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.end_headers()
        if not is_stream:
            self.wfile.write(json.dumps(events[-1]).encode())
            return
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if api is chat_events:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, format: str, *args: object) -> None:
        """Keeps the access log out of the test report."""


class Model(ThreadingHTTPServer):
    """Gives each reply once, in order, and keeps the requests of the turn."""

    def __init__(self, replies: Sequence[Reply], offers_tools: bool = True) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.offers_tools = offers_tools
        self.replies = list(replies)
        self.requests: list[Json] = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def answer(self, request: Json) -> Reply:
        if self.offers_tools and not is_part_of_the_turn(request):
            return "OK"
        self.requests.append(request)
        return self.replies.pop(0) if self.replies else "The script has ended."

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()
