"""Reads the catalog for the doctor. `Catalog` would make a missing one, and set a damaged one aside."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from dsh_takeback.adapters.notice import Notice
from dsh_takeback.handlers.core.catalog.records import WorkspaceRecord
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.core.state import refuse_newer


class Inspection:
    def __init__(self, path: Path) -> None:
        self._path = path

    def require_sound(self) -> None:
        for found in self._values("PRAGMA user_version"):
            refuse_newer(found, self._path)
        for verdict in self._values("PRAGMA quick_check(1)"):
            if verdict != "ok":
                raise sqlite3.DatabaseError(verdict)

    def fact(self, name: str) -> Any:
        return next(
            map(msgspec.msgpack.decode, self._values("SELECT value FROM facts WHERE name = ?", name)), None
        )

    def ready_count(self) -> int:
        return sum(self._values("SELECT count(*) FROM checkpoints WHERE state = 'ready'"))

    def workspaces(self) -> list[WorkspaceRecord]:
        return [WorkspaceRecord(*row) for row in self._rows("SELECT id, root, store FROM workspaces")]

    def snapshots_of(self, workspace_id: str) -> set[SnapshotId]:
        query = "SELECT snapshot_id FROM checkpoints WHERE workspace_id = ? AND snapshot_id NOT NULL"
        return set(self._values(query, workspace_id))

    def failures_since(self, time: int) -> list[Notice]:
        reasons = self._values("SELECT reason FROM checkpoints WHERE reason NOT NULL AND time > ?", time)
        return [msgspec.msgpack.decode(each, type=Notice) for each in reasons]

    def _values(self, query: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self._rows(query, *parameters)]

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        if not self._path.exists():
            return []
        with closing(sqlite3.connect(f"{self._path.as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute(query, parameters).fetchall()
