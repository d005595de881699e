"""What a log says. Only the events that are asked for are parsed, so unknown ones do no harm."""

import json
import re
from collections import deque
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import msgspec

from dsh_takeback.adapters.logs import lines
from dsh_takeback.adapters.logs.lines import UnreadableLog
from dsh_takeback.adapters.messages import Attachment, Message

_LEADING_TYPE = re.compile(rb'\{"type":"([^"\\]*)"')
MESSAGES = ("user/message", "assistant/message")
SUMMARISED = ("user/message", "turn/start", "session/title", "agent/inbox/spliced")


class Header(msgspec.Struct, frozen=True, rename="camel"):
    type: Literal["session"]
    id: str
    created_at: int = 0
    cwd: str | None = None
    parent_session: str | None = None
    origin: str | None = None

    @property
    def owner(self) -> str | None:
        """The session whose subagent this is. A fork has a parent too, but no owner."""
        return self.parent_session if self.origin == "subagent" else None


class Summary(msgspec.Struct, frozen=True):
    title: str
    """The last one given, else the start of the first message. May be empty."""
    turns: int
    message_ids: tuple[str, ...]
    """The person's messages, inherited ones too, oldest first."""
    blank: bool
    """Nothing was ever said, and no prompt is waiting."""


class Remark(msgspec.Struct, frozen=True):
    role: Literal["user", "assistant"]
    text: str


def read_header(log: Path) -> Header:
    with _understanding():
        for line in lines.forwards(log):
            if line.strip():
                return _checked(msgspec.convert(json.loads(line), Header), Header)
    raise UnreadableLog("The log has no header.")


def summarise(log: Path) -> Summary:
    return summarise_lines(lines.forwards(log))


def summarise_lines(run: Iterable[bytes]) -> Summary:
    title = opening = ""
    turns = waiting = 0
    message_ids: dict[str, None] = {}
    with _understanding():
        for event in _events(run, SUMMARISED):
            data = event["data"]
            match event["type"]:
                case "turn/start":
                    turns += 1
                case "session/title":
                    title = _printable(data["title"] or "")
                case "agent/inbox/spliced":
                    waiting += len(data.get("inserted", ())) - data.get("removedCount", 0)
                case _ if _is_from_person(data):
                    message_ids[data["id"]] = None
                    opening = opening or " ".join(_text(data)[:80].split())
        blank = not (turns or message_ids or waiting > 0)
        return _checked(Summary(title or opening, turns, tuple(message_ids), blank), Summary)


def read_messages(log: Path) -> list[Message]:
    """The person's messages, oldest first."""
    with _understanding():
        messages = [
            Message(data["id"], _text(data), event.get("time", 0), tuple(_attachments(data)))
            for event in _events(lines.forwards(log), ("user/message",))
            if _is_from_person(data := event["data"])
        ]
        return _checked(messages, list[Message])


def latest_remarks(log: Path, count: int, *, max_length: int) -> list[Remark]:
    """What the person and the model said last, oldest first. Reads only the end of the log."""
    return latest_remarks_in(lines.backwards(log), count, max_length)


def latest_remarks_in(runs: Iterable[Iterable[bytes]], count: int, max_length: int) -> list[Remark]:
    latest: deque[Remark] = deque()
    with _understanding():
        for run in runs:
            latest.extendleft(reversed(deque(_remarks(run, max_length), maxlen=count - len(latest))))
            if len(latest) == count:
                break
    return list(latest)


def _remarks(run: Iterable[bytes], max_length: int) -> Iterator[Remark]:
    for event in _events(run, MESSAGES):
        data = event["data"]
        role: Literal["user", "assistant"]
        if event["type"] == "assistant/message":
            role, text = "assistant", _text(data["message"])
        elif _is_from_person(data):
            role, text = "user", _text(data) or ", ".join(file.name for file in _attachments(data))
        else:
            continue
        if text.strip():
            yield Remark(role, text if len(text) <= max_length else text[:max_length] + "…")


def _events(run: Iterable[bytes], wanted: Container[str]) -> Iterator[dict[str, Any]]:
    for line in run:
        leading = _LEADING_TYPE.match(line)
        if leading[1].decode() in wanted if leading else line.strip():
            # Not msgspec: it rejects the lone surrogates that JavaScript writes when it cuts a text short.
            event = json.loads(line)
            if event.get("type") in wanted:
                yield event


def _checked[T](value: T, kind: type[T]) -> T:
    """A field of the wrong type, or one that cannot be stored, would later fail other sessions too."""
    return msgspec.msgpack.decode(msgspec.msgpack.encode(value), type=kind)


@contextmanager
def _understanding() -> Iterator[None]:
    try:
        yield
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
        msgspec.DecodeError,
    ):
        raise UnreadableLog("The log is damaged: a line of it is not what DSH writes.") from None


def _is_from_person(message: dict[str, Any]) -> bool:
    return bool(message.get("source", {}).get("kind") == "user")


def _text(message: dict[str, Any]) -> str:
    return _printable("\n".join(block["text"] for block in message["content"] if block["type"] == "text"))


def _attachments(message: dict[str, Any]) -> Iterator[Attachment]:
    for block in message["content"]:
        if block["type"] in ("image", "file"):
            stored = block["attachment"]
            name = _printable(stored.get("name") or block["type"])
            media_type = stored.get("mediaType", "application/octet-stream")
            yield Attachment(stored["attachmentId"], block["type"], name, media_type)


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()
