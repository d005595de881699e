"""Notes for the model: a file for each session, which dsh/notes.js hands over with its next message."""

import hashlib
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from dsh_takeback.adapters.durable import sync_folder, write_durably


class Note(msgspec.Struct):
    text: str = ""
    operation_ids: list[str] = []
    """The recalls that it sums up."""
    carried: str = ""
    """The part of the text that is not about those."""
    id: str = msgspec.field(default_factory=lambda: str(uuid.uuid4()))


def leave(
    state_root: Path, session_id: str, text: str, operation_ids: Sequence[str] = (), carried: str = ""
) -> None:
    """Replaces an unread note."""
    path = _path(state_root, session_id)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    sync_folder(state_root)
    write_durably(path, msgspec.json.encode(Note(text, list(operation_ids), carried)))


def unread(state_root: Path, session_id: str) -> Note:
    """An empty one if there is none."""
    with suppress(FileNotFoundError, msgspec.DecodeError):
        note = msgspec.json.decode(_path(state_root, session_id).read_bytes(), type=Note)
        return note if note.operation_ids else Note(note.text, carried=note.text)
    return Note()


def discard(state_root: Path, session_id: str) -> None:
    """Also what a kill left half written."""
    path = _path(state_root, session_id)
    for file in list(path.parent.glob(f"{path.name}*")):
        file.unlink(missing_ok=True)
        sync_folder(path.parent)


def _path(state_root: Path, session_id: str) -> Path:
    return state_root / "notes" / f"{hashlib.sha256(session_id.encode()).hexdigest()}.json"
