"""The sessions that dsh-session-recycle has deleted become entries of our trash."""

import hashlib
from pathlib import Path

import msgspec

from dsh_takeback.adapters.sessions.protocol import Placement, Sessions
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.errors import Refused, TakebackError
from dsh_takeback.handlers.core.trash_records import TrashEntry, TrashRecords
from dsh_takeback.handlers.housekeeping.imports.files import Time, as_type, milliseconds, read_json
from dsh_takeback.handlers.housekeeping.imports.outcome import Outcome
from dsh_takeback.handlers.housekeeping.wire import Skipped

NAME = "dsh-session-recycle"
_VERSION = 2
_IMPORTED = "imported-deletions"


class _Unit(msgspec.Struct):
    version: int


class _Index(msgspec.Struct):
    unit: _Unit
    sessions: dict[str, object] = {}


class _Deleted(msgspec.Struct, rename="camel"):
    deleted_at: Time
    title: str | None = None
    archived: bool | None = None


def _index_path(home: Path) -> Path:
    return home / NAME / "index.json"


def _read(path: Path) -> dict[str, object]:
    if (content := read_json(path)) is None:
        return {}
    index = as_type(content, _Index, path)
    if index.unit.version != _VERSION:
        raise Refused(
            "{path} has version {found}, and only version 2 is known.", path=path, found=index.unit.version
        )
    return index.sessions


def has_entries(home: Path) -> bool:
    """An index that cannot be read counts, so that the import says what is wrong with it."""
    try:
        return bool(_read(_index_path(home)))
    except (TakebackError, OSError):
        return True


async def import_trash(core: Core, sessions: Sessions, outcome: Outcome) -> None:
    path = _index_path(core.state.home)
    # Remembered, or a repeat would delete what has been restored since. By digest, which a purge can leave.
    imported: list[bytes] = core.catalog.fact(_IMPORTED) or []
    known, new = set(imported), {}
    for session_id, fields in _read(path).items():
        with outcome.attempt(session_id):
            deleted = as_type(fields, _Deleted, path)
            time, placement = milliseconds(deleted.deleted_at), Placement(archived=bool(deleted.archived))
            if (digest := hashlib.sha256(f"{session_id} {time}".encode()).digest()[:16]) in known:
                outcome.result.known += 1
            else:
                new[digest] = TrashEntry(session_id, time, placement, title=deleted.title or "")
    if new:
        added, skipped = await TrashRecords(core).adopt(sessions, list(new.values()))
        imported += [digest for digest, entry in new.items() if entry.id not in skipped]
        core.catalog.set_fact(_IMPORTED, imported)
        outcome.result.sessions += len(added)
        outcome.result.known += len(new) - len(added) - len(skipped)
        outcome.result.skipped += [Skipped(*each) for each in skipped.items()]
