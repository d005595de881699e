"""A model on loopback, which speaks the Messages format of DSH 0.2."""

import json
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import anyio
from aiohttp import web

from dsh_takeback.plugin.demo.replies import Call, Reply

Parts = Sequence[str | Call]
Encoder = Callable[[Parts], Iterator[str]]


@dataclass(frozen=True)
class Said:
    """One text of the conversation. `role` is `user`, `assistant` or `tool`."""

    role: str
    text: str


@dataclass(frozen=True)
class ModelRequest:
    session_id: str
    conversation: list[Said]
    body: dict[str, Any]

    def mentions(self, text: str) -> bool:
        return any(text in said.text for said in self.conversation)


@asynccontextmanager
async def serve_model(
    reply_to: Callable[[ModelRequest], Awaitable[Reply]], more_formats: Mapping[str, Encoder] = {}
) -> AsyncIterator[str]:
    """Yields the model's URL. A request that offers no tools asks for a session's title."""

    async def answer(encode: Encoder, http: web.Request) -> web.Response:
        body = await http.json()
        session_id = http.headers.get("x-deepseek-harness-session-id", "")
        reply = await reply_to(ModelRequest(session_id, _conversation(body), body))
        parts = reply if isinstance(reply, list) else [reply]
        return web.Response(text="".join(encode(parts)), content_type="text/event-stream")

    app = web.Application(client_max_size=1 << 28)
    for path, encode in {"/v1/messages": _messages_stream, **more_formats}.items():
        app.router.add_post(path, partial(answer, encode))
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        with anyio.CancelScope(shield=True):
            await runner.cleanup()


def _conversation(body: dict[str, Any]) -> list[Said]:
    """A flat list, in which each reply of the model is exactly one item."""
    said = []
    for message in body["messages"]:
        role, content = message["role"], message.get("content")
        if role in ("assistant", "tool"):
            said.append(Said(role, _text(content)))
        elif role == "user":
            for block in _blocks(content):
                if block["type"] == "tool_result":
                    said.append(Said("tool", _text(block.get("content"))))
                elif block["type"] == "text":
                    said.append(Said("user", block["text"]))
    return said


def _messages_stream(parts: Parts) -> Iterator[str]:
    def event(kind: str, **fields: object) -> str:
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

    yield event("message_start", message={"usage": {"input_tokens": 1, "output_tokens": 0}})
    for index, part in enumerate(parts):
        block: dict[str, object]
        if isinstance(part, Call):
            block = {"type": "tool_use", "id": f"call_{uuid.uuid4().hex}", "name": part.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(part.arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": part}
        yield event("content_block_start", index=index, content_block=block)
        yield event("content_block_delta", index=index, delta=delta)
        yield event("content_block_stop", index=index)
    reason = "tool_use" if any(isinstance(part, Call) for part in parts) else "end_turn"
    yield event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": 1})
    yield event("message_stop")


def _blocks(content: Any) -> list[dict[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _text(content: Any) -> str:
    return "".join(block["text"] for block in _blocks(content) if block["type"] == "text")
