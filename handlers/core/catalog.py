"""The SQLite catalog, which several processes use at once."""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any, Generic, TypeVar

import filelock
import msgspec

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.core.problems import Problems
from dsh_takeback.handlers.core.records import Checkpoint, Mark, Operation, Pin, WorkspaceRecord
from dsh_takeback.handlers.core.state import FORMAT, StateFolder, refuse_newer

Record = TypeVar("Record", bound=msgspec.Struct)

sqlite3.register_converter("PACKED", msgspec.msgpack.decode)
sqlite3.register_converter("BOOLEAN", lambda stored: stored == b"1")

_PATIENCE_MS = 10_000
_SCRUB_PATIENCE_MS = 500
"""Short, because nothing else runs in this process while it waits."""
_UNSCRUBBED = "unscrubbed"

AMONG = "IN (SELECT value FROM json_each(?))"
"""Tests a column against one parameter made by `among`, however many values there are."""


def among(values: Iterable[str]) -> str:
    return msgspec.json.encode(list(values)).decode()


def _column(value: object) -> object:
    return msgspec.msgpack.encode(value) if isinstance(value, list | msgspec.Struct) else value


class Table(Generic[Record]):
    """`where` is always SQL of ours; people's text travels as parameters."""

    def __init__(self, catalog: "Catalog", name: str, record: type[Record]) -> None:
        self._catalog = catalog
        self._name = name
        self._record = record
        self._fields = record.__struct_fields__

    def select(self, where: str = "1", *parameters: object) -> list[Record]:
        query = f"SELECT {', '.join(self._fields)} FROM {self._name} WHERE {where}"
        with self._catalog.minding_damage():
            rows = self._catalog.execute(query, *parameters).fetchall()
        return [msgspec.convert(dict(zip(self._fields, row, strict=True)), self._record) for row in rows]

    def first(self, where: str, *parameters: object) -> Record | None:
        return next(iter(self.select(f"{where} LIMIT 1", *parameters)), None)

    def get(self, key: object) -> Record | None:
        return self.first(f"{self._fields[0]} = ?", key)

    def put(self, record: Record) -> int:
        """Insert or update by the first field. Gives the row number of an inserted record."""
        updates = ", ".join(f"{field} = excluded.{field}" for field in self._fields[1:])
        statement = (
            f"INSERT INTO {self._name} ({', '.join(self._fields)}) "
            f"VALUES ({', '.join('?' * len(self._fields))}) "
            f"ON CONFLICT ({self._fields[0]}) DO UPDATE SET {updates}"
        )
        return self._catalog.execute(statement, *map(_column, msgspec.structs.astuple(record))).lastrowid or 0

    def update(self, where: str, *parameters: object, **values: object) -> int:
        assignments = ", ".join(f"{field} = ?" for field in values)
        statement = f"UPDATE {self._name} SET {assignments} WHERE {where}"
        return self._catalog.execute(statement, *map(_column, values.values()), *parameters).rowcount

    def delete(self, where: str, *parameters: object) -> int:
        return self._catalog.execute(f"DELETE FROM {self._name} WHERE {where}", *parameters).rowcount


class Operations(Table[Operation]):
    def result_sessions(self) -> set[str]:
        query = "SELECT result_session_id FROM operations WHERE result_session_id IS NOT NULL"
        return {session_id for (session_id,) in self._catalog.execute(query)}

    def versioned_sessions(self) -> set[str]:
        """Those that a recall has made or left."""
        query = "SELECT session_id, result_session_id FROM operations WHERE result_session_id IS NOT NULL"
        return {session_id for row in self._catalog.execute(query) for session_id in row if session_id}

    def family(self, session_id: str) -> list[str]:
        """The session, and every other version of its conversation."""
        query = """WITH RECURSIVE family(id) AS (
            VALUES (?)
            UNION SELECT iif(session_id = family.id, result_session_id, session_id) FROM operations, family
            WHERE family.id IN (session_id, result_session_id) AND family.id != ''
                AND result_session_id NOT NULL
        ) SELECT id FROM family WHERE id != ''
        """
        return [member for (member,) in self._catalog.execute(query, session_id)]


class Catalog:
    """Used from the event loop's thread only. A statement outside `transaction` commits by itself."""

    _connection: sqlite3.Connection

    def __init__(self, state: StateFolder, problems: Problems) -> None:
        self._state = state
        self._problems = problems
        self._connect()
        self.workspaces = Table(self, "workspaces", WorkspaceRecord)
        self.checkpoints = Table(self, "checkpoints", Checkpoint)
        self.marks = Table(self, "marks", Mark)
        self.operations = Operations(self, "operations", Operation)
        self.pins = Table(self, "pins", Pin)

    @classmethod
    @contextmanager
    def open(cls, state: StateFolder, problems: Problems) -> Iterator["Catalog"]:
        catalog = cls(state, problems)
        try:
            yield catalog
        finally:
            catalog._connection.close()

    def execute(self, statement: str, *parameters: object) -> sqlite3.Cursor:
        with self.minding_damage():
            return self._connection.execute(statement, parameters)

    @contextmanager
    def minding_damage(self) -> Iterator[None]:
        """It can show at any row or at a commit. The work in hand fails, and the next has a new catalog."""
        connection = self._connection
        try:
            yield
        except sqlite3.DatabaseError as failure:
            if _is_damage(failure) and connection is self._connection and not connection.in_transaction:
                self._connect(damaged=True)
            raise

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[None]:
        """Never await inside. What can be worked out again turns `durable` off, and saves a sync."""
        if self._connection.in_transaction:
            yield
            return
        self.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        try:
            self.execute("BEGIN IMMEDIATE")
            with self.minding_damage(), self._connection:
                yield
        finally:
            self.execute("PRAGMA synchronous = FULL")

    def next_rank(self) -> int:
        """The time, unless the clock has been set back: it always follows every rank given so far."""
        query = """SELECT max(
            ifnull((SELECT max(rank) FROM checkpoints), 0), ifnull((SELECT max(rank) FROM operations), 0))"""
        return max(now(), int(self.execute(query).fetchone()[0]) + 1)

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
            self.execute(f"PRAGMA busy_timeout = {_PATIENCE_MS}")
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

    def damaged_copies(self) -> list[Path]:
        """The files that were set aside. Only the person deletes them."""
        return sorted(self._state.catalog.parent.glob(f"{self._state.catalog.name}.damaged-*"))

    def follow_replacement(self) -> None:
        """If the file was removed or set aside under us, further rows written to it would be lost."""
        if self._identify() != self._identity:
            self._state.prepare()
            self._connect()

    def _identify(self) -> int | None:
        try:
            return self._state.catalog.stat().st_ino
        except FileNotFoundError:
            return None

    def _connect(self, *, damaged: bool = False) -> None:
        if hasattr(self, "_connection"):
            self._connection.close()
        with filelock.FileLock(self._state.locks / "catalog.lock", poll_interval=0.005):
            if damaged and self._identify() == self._identity:
                self._set_aside()
            try:
                self._connection = self._open_file()
            except sqlite3.DatabaseError as failure:
                if not _is_damage(failure):
                    raise
                self._set_aside()
                self._connection = self._open_file()
            self._identity: int | None = self._identify()

    def _open_file(self) -> sqlite3.Connection:
        path = self._state.catalog
        if not path.exists():
            # Another process may still have the old log open, and SQLite would pair it with the new file.
            for suffix in ("-wal", "-shm"):
                path.with_name(path.name + suffix).unlink(missing_ok=True)
        connection = sqlite3.connect(
            path, timeout=_PATIENCE_MS / 1000, isolation_level=None, detect_types=sqlite3.PARSE_DECLTYPES
        )
        try:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            refuse_newer(version, path)
            connection.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
            if version < FORMAT:
                # One transaction, so a kill leaves the old format or the new one.
                scripts = ["upgrade-from-1.sql"] * (version == 1) + ["schema.sql"]
                schema = "".join(files(__package__).joinpath(name).read_text() for name in scripts)
                connection.executescript(
                    f"PRAGMA journal_mode = WAL; BEGIN; {schema}; PRAGMA user_version = {FORMAT}; COMMIT"
                )
        except BaseException:
            connection.close()
            raise
        return connection

    def _set_aside(self) -> None:
        aside = f"{self._state.catalog}.damaged-{now()}"
        for suffix in ("", "-wal"):
            with suppress(FileNotFoundError):
                os.rename(f"{self._state.catalog}{suffix}", aside + suffix)
        told = notice(
            "catalog-damaged",
            "The catalog was damaged and has been set aside as {path}. Checkpoints are rebuilt from git; "
            "sessions that were in the trash show as archived.",
            path=aside,
        )
        self._problems.report("catalog", told)


def _is_damage(failure: sqlite3.DatabaseError) -> bool:
    return getattr(failure, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
