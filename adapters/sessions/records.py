"""DSH's stored records of sessions. A host keeps them in memory, so they are changed only through it."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from dsh_takeback.adapters.notice import HostError
from dsh_takeback.adapters.sessions.protocol import Records


class _Registry(msgspec.Struct, rename="camel"):
    archived_session_ids: frozenset[str] = frozenset()
    pinned_session_ids: frozenset[str] = frozenset()


class _Workspace(msgspec.Struct, rename="camel"):
    session_ids: frozenset[str] = frozenset()


class _Tables(msgspec.Struct):
    workspaces: dict[str, _Workspace] = {}


class _File(msgspec.Struct):
    registry: _Registry | None = msgspec.field(name="global", default=None)
    tables: _Tables = msgspec.field(default_factory=_Tables)


def read_records(home: Path) -> Records:
    path = home / "storages" / "workspace.json"
    try:
        stored = msgspec.json.decode(path.read_text("utf-8-sig"), type=_File)
    except FileNotFoundError:
        return Records()
    except (msgspec.DecodeError, UnicodeError) as failure:
        raise HostError("unavailable", "{path} cannot be read: {cause}", path=path, cause=failure) from None
    registry = stored.registry or _Registry()
    grouped = frozenset[str]().union(*(known.session_ids for known in stored.tables.workspaces.values()))
    return Records(
        archived=registry.archived_session_ids, pinned=registry.pinned_session_ids, grouped=grouped
    )


def mentioned(home: Path) -> dict[str, int]:
    records = read_records(home)
    sizes = dict.fromkeys(records.archived | records.pinned | records.grouped, 0)
    for session_id, file in _cache_files(home):
        with suppress(FileNotFoundError):
            sizes[session_id] = sizes.get(session_id, 0) + file.stat(follow_symlinks=False).st_size
    return sizes


def remove_cache(home: Path, session_ids: Collection[str]) -> None:
    """The cache holds conversation text, and DSH never removes the backups that it makes of a bad record."""
    for session_id, file in _cache_files(home):
        if session_id in session_ids:
            Path(file).unlink(missing_ok=True)


def _cache_files(home: Path) -> Iterator[tuple[str, os.DirEntry[str]]]:
    with suppress(FileNotFoundError), os.scandir(home / "storages/session_projcache/sessions") as files:
        for file in files:
            session_id, suffix, rest = file.name.rpartition(".json")
            if suffix and session_id and (not rest or rest.startswith(".bak.")):
                yield session_id.encode(errors="replace").decode(), file
