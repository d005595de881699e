"""What a person has sent, whether it comes from a running host or from a log."""

from typing import Literal

import msgspec


class Attachment(msgspec.Struct, frozen=True, rename="camel"):
    id: str
    kind: Literal["image", "file"]
    name: str
    media_type: str


class Message(msgspec.Struct, frozen=True, rename="camel"):
    """Something that the person sent. Its id survives forks and log migrations."""

    id: str
    text: str
    time: int = 0
    """Milliseconds since the epoch, as every time in this project."""
    attachments: tuple[Attachment, ...] = ()
