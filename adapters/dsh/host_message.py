"""A message as DSH stores it."""

import mimetypes

import msgspec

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
