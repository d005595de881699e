"""A message and a step as DSH stores them."""

import mimetypes
from typing import Any

import msgspec

from dsh_takeback.adapters.dsh.tools import effect_of, summary_of
from dsh_takeback.adapters.host import Step
from dsh_takeback.adapters.messages import Attachment, Message


class _Attachment(msgspec.Struct, rename="camel"):
    attachment_id: str
    name: str = ""
    media_type: str | None = None


class _Block(msgspec.Struct):
    type: str
    text: str = ""
    attachment: _Attachment | None = None


class HostMessage(msgspec.Struct):
    id: str
    content: list[_Block]
    time: int = 0

    def to_message(self) -> Message:
        text = "\n".join(block.text for block in self.content if block.type == "text")
        attachments = tuple(
            Attachment(
                stored.attachment_id,
                "image" if block.type == "image" else "file",
                stored.name,
                stored.media_type or mimetypes.guess_type(stored.name)[0] or "application/octet-stream",
            )
            for block in self.content
            if (stored := block.attachment)
        )
        return Message(self.id, text, self.time, attachments)


class _ToolCall(msgspec.Struct):
    id: str
    name: str
    arguments: dict[str, Any]


class HostStep(msgspec.Struct, rename="camel"):
    id: str
    message_id: str
    calls: list[_ToolCall]

    def to_step(self) -> Step:
        # What a step changes says more of it than what it reads.
        telling = min(self.calls, key=lambda call: effect_of(call.name, call.arguments) == "reads")
        return Step(
            self.id,
            self.message_id,
            tuple(call.id for call in self.calls),
            tuple(call.name for call in self.calls),
            summary_of(telling.name, telling.arguments),
        )
