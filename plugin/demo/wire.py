"""The two formats in which DSH talks to a model: Messages (0.2) and chat completions (0.1)."""

import json
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from dsh_takeback.plugin.demo.steps import Call

Parts = Sequence[str | Call]


@dataclass(frozen=True)
class Said:
    """One text of the conversation. `role` is `user`, `assistant` or `tool`."""

    role: str
    text: str


def read_conversation(body: dict[str, Any]) -> list[Said]:
    """Either format as a flat list, in which each reply of the model is exactly one item."""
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


def messages_stream(parts: Parts) -> Iterator[str]:
    def event(kind: str, **fields: object) -> str:
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

    yield event("message_start", message={"usage": {"input_tokens": 1, "output_tokens": 0}})
    for index, part in enumerate(parts):
        block: dict[str, object]
        if isinstance(part, Call):
            block = {"type": "tool_use", "id": _call_id(), "name": part.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(part.arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": part}
        yield event("content_block_start", index=index, content_block=block)
        yield event("content_block_delta", index=index, delta=delta)
        yield event("content_block_stop", index=index)
    reason = "tool_use" if any(isinstance(part, Call) for part in parts) else "end_turn"
    yield event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": 1})
    yield event("message_stop")


def completions_stream(parts: Parts) -> Iterator[str]:
    def chunk(delta: object, reason: str | None = None, **fields: object) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return f"data: {json.dumps({'choices': [choice], **fields})}\n\n"

    calls = [part for part in parts if isinstance(part, Call)]
    yield from (chunk({"content": part}) for part in parts if isinstance(part, str))
    for index, call in enumerate(calls):
        function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
        yield chunk(
            {"tool_calls": [{"index": index, "id": _call_id(), "type": "function", "function": function}]}
        )
    yield chunk({}, "tool_calls" if calls else "stop", usage={"prompt_tokens": 1, "completion_tokens": 1})
    yield "data: [DONE]\n\n"


def _blocks(content: Any) -> list[dict[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _text(content: Any) -> str:
    return "".join(block["text"] for block in _blocks(content) if block["type"] == "text")


def _call_id() -> str:
    return f"call_{uuid.uuid4().hex}"
