"""Notes for the model: a file for each session, which dsh/notes.js hands over with its next message."""

import hashlib
import uuid
from pathlib import Path

import msgspec

from dsh_takeback.adapters.durable import sync_folder, write_durably


def leave(state_root: Path, session_id: str, text: str) -> None:
    """Replaces an unread note."""
    path = _path(state_root, session_id)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    sync_folder(state_root)
    write_durably(path, msgspec.json.encode({"id": str(uuid.uuid4()), "text": text}))


def discard(state_root: Path, session_id: str) -> None:
    """Also what a kill left half written."""
    path = _path(state_root, session_id)
    for file in list(path.parent.glob(f"{path.name}*")):
        file.unlink(missing_ok=True)
        sync_folder(path.parent)


def _path(state_root: Path, session_id: str) -> Path:
    return state_root / "notes" / f"{hashlib.sha256(session_id.encode()).hexdigest()}.json"
