"""The catalog's SQLite file, which several processes use at once: opening, upgrading and replacing it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path

import filelock
import msgspec

from dsh_takeback.adapters.notice import notice
from dsh_takeback.adapters.system.file_systems import is_on_network
from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.core.problems import Problems
from dsh_takeback.handlers.core.state import FORMAT, StateFolder, refuse_newer

sqlite3.register_converter("PACKED", msgspec.msgpack.decode)
sqlite3.register_converter("BOOLEAN", lambda stored: stored == b"1")

PATIENCE_MS = 10_000


class Connection:
    """Used from the event loop's thread only. A statement outside `transaction` commits by itself."""

    _connection: sqlite3.Connection

    def __init__(self, state: StateFolder, problems: Problems) -> None:
        self._state = state
        self._problems = problems
        self._connect()

    def close(self) -> None:
        self._connection.close()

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
                self._move_damaged_aside()
            try:
                self._connection = self._open_file()
            except sqlite3.DatabaseError as failure:
                if not _is_damage(failure):
                    raise
                self._move_damaged_aside()
                self._connection = self._open_file()
            self._identity: int | None = self._identify()

    def _open_file(self) -> sqlite3.Connection:
        path = self._state.catalog
        if not path.exists():
            # Another process may still have the old log open, and SQLite would pair it with the new file.
            for suffix in ("-wal", "-shm", "-journal"):
                path.with_name(path.name + suffix).unlink(missing_ok=True)
        connection = sqlite3.connect(
            path, timeout=PATIENCE_MS / 1000, isolation_level=None, detect_types=sqlite3.PARSE_DECLTYPES
        )
        try:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            refuse_newer(version, path)
            connection.executescript(
                "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA fullfsync = ON"
            )
            # The index of a write-ahead log is shared memory, which two machines do not share.
            mode = "DELETE" if is_on_network(bytes(self._state.root)) else "WAL"
            if connection.execute("PRAGMA journal_mode").fetchone() != (mode.lower(),):
                connection.execute(f"PRAGMA journal_mode = {mode}")
            if version < FORMAT:
                # One transaction, so a kill leaves the old format or the new one.
                scripts = ["upgrade-from-1.sql"] * (version == 1) + ["schema.sql"]
                schema = "".join(files(__package__).joinpath(name).read_text("utf-8") for name in scripts)
                connection.executescript(f"BEGIN; {schema}; PRAGMA user_version = {FORMAT}; COMMIT")
        except BaseException:
            connection.close()
            raise
        return connection

    def _move_damaged_aside(self) -> None:
        aside = f"{self._state.catalog}.damaged-{now()}"
        for suffix in ("", "-wal", "-journal"):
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
