"""Notes for the model: a file for each session, which dsh/notes.js hands over with its next message."""

import hashlib
import os
import uuid
from pathlib import Path

import msgspec


def leave(state_root: Path, session_id: str, text: str) -> None:
    """Replaces an unread note."""
    path, note_id = _path(state_root, session_id), str(uuid.uuid4())
    path.parent.mkdir(mode=0o700, exist_ok=True)
    draft = path.with_name(f"{note_id}.tmp")
    try:
        draft.write_bytes(msgspec.json.encode({"id": note_id, "text": text}))
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def discard(state_root: Path, session_id: str) -> None:
    _path(state_root, session_id).unlink(missing_ok=True)


def _path(state_root: Path, session_id: str) -> Path:
    return state_root / "notes" / f"{hashlib.sha256(session_id.encode()).hexdigest()}.json"
