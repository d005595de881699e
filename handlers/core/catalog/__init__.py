"""The catalog: what is known of checkpoints, operations and the trash. All SQL is in this package."""

from collections.abc import Collection
from typing import Any

import msgspec

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.catalog.checkpoints import CheckpointTable
from dsh_takeback.handlers.core.catalog.connection import PATIENCE_MS, Connection
from dsh_takeback.handlers.core.catalog.records import (
    PURGED,
    Mark,
    Operation,
    Pin,
    StepRecord,
    TrashRow,
    WorkspaceRecord,
)
from dsh_takeback.handlers.core.catalog.tables import MarkTable, OperationTable, PinTable, StepTable, Table
from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.core.problems import Problems
from dsh_takeback.handlers.core.state import StateFolder

_SCRUB_PATIENCE_MS = 500
"""Short, because nothing else runs in this process while it waits."""
_UNSCRUBBED = "unscrubbed"
VISITED = "visited-folders"


class Catalog(Connection):
    def __init__(self, state: StateFolder, problems: Problems) -> None:
        super().__init__(state, problems)
        self.workspaces = Table(self, "workspaces", WorkspaceRecord)
        self.marks = MarkTable(self, "marks", Mark, order="seq")
        self.steps = StepTable(self, "steps", StepRecord)
        self.operations = OperationTable(self, "operations", Operation)
        self.pins = PinTable(self, "pins", Pin)
        self.trash = Table(self, "trash", TrashRow)
        self.checkpoints = CheckpointTable(self, self.marks, self.operations, self.pins)

    def next_rank(self) -> int:
        """The time, unless the clock has been set back: it always follows every rank given so far."""
        query = """SELECT max(
            ifnull((SELECT max(rank) FROM checkpoints), 0), ifnull((SELECT max(rank) FROM operations), 0))"""
        return max(now(), int(self.execute(query).fetchone()[0]) + 1)

    def forget_sessions(self, session_ids: Collection[str]) -> None:
        """Clear their ids from all rows. An operation of which no session is left goes."""
        with self.transaction():
            self.checkpoints.update({"session_id": session_ids}, session_id=PURGED)
            self.pins.delete(session_id=session_ids)
            self.marks.update({"version": session_ids}, version=PURGED)
            self.operations.update({"session_id": session_ids}, session_id=PURGED)
            self.operations.update({"result_session_id": session_ids}, result_session_id=PURGED)
            for result in (PURGED, None):
                self.operations.delete(state="done", session_id=PURGED, result_session_id=result)
            self.set_fact(VISITED, {})
            self.owe_scrub()

    def fact(self, name: str) -> Any:
        row = self.execute("SELECT value FROM facts WHERE name = ?", name).fetchone()
        return row and row[0]

    def set_fact(self, name: str, value: object) -> None:
        self.execute("REPLACE INTO facts VALUES (?, ?)", name, msgspec.msgpack.encode(value))

    def members(self, name: str) -> set[str]:
        """Of a fact that is a set."""
        return set(self.fact(name) or ())

    def has_members(self, prefix: str) -> bool:
        """Whether any set whose name begins so has some."""
        return bool(self.execute("SELECT 1 FROM facts WHERE instr(name, ?) = 1", prefix).fetchall())

    def change_members(self, name: str, *, add: Collection[str] = (), remove: Collection[str] = ()) -> None:
        if add or remove:
            with self.transaction():
                if members := self.members(name).union(add).difference(remove):
                    self.set_fact(name, sorted(members))
                else:
                    self.execute("DELETE FROM facts WHERE name = ?", name)

    def owe_scrub(self) -> None:
        """In the transaction that deletes something private, so that a kill only delays the scrub."""
        self.set_fact(_UNSCRUBBED, True)

    def owes_scrub(self) -> bool:
        return bool(self.fact(_UNSCRUBBED))

    def scrub(self) -> Notice | None:
        """Clear what was deleted from free pages and from the write-ahead log.

        While another process reads, the log cannot be emptied. That is given and reported, and stays owed.
        """
        self.owe_scrub()
        self.execute("VACUUM")
        self.execute(f"PRAGMA busy_timeout = {_SCRUB_PATIENCE_MS}")
        try:
            [(busy, _, _)] = self.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        finally:
            self.execute(f"PRAGMA busy_timeout = {PATIENCE_MS}")
        if not busy:
            self.set_fact(_UNSCRUBBED, False)
            self._problems.resolve(_UNSCRUBBED)
            return None
        told = notice(
            "catalog-unscrubbed",
            "Another program is reading {path}, so deleted titles and names are still in its log. "
            "The next start or clean-up clears them.",
            path=self._state.catalog,
        )
        self._problems.report(_UNSCRUBBED, told)
        return told
