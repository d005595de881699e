"""Tables whose rows are records, and the questions that are asked of marks, steps, pins and operations."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import msgspec

from dsh_takeback.handlers.core.catalog.connection import Connection
from dsh_takeback.handlers.core.catalog.records import RELEASED, Mark, Operation, Pin, StepRecord
from dsh_takeback.handlers.core.ids import SnapshotId, now

AMONG = "IN (SELECT value FROM json_each(?))"
"""Tests a column against one parameter made by `among`, however many values there are."""


def among(values: Iterable[object]) -> str:
    return msgspec.json.encode(list(values)).decode()


class Table[Record: msgspec.Struct]:
    """Rows are chosen by their fields' values. A collection stands for any one of its members."""

    def __init__(self, connection: Connection, name: str, record: type[Record], order: str = "rowid") -> None:
        self._connection = connection
        self._name = name
        self._record = record
        self._fields = record.__struct_fields__
        self._order = order

    def get(self, key: str | int | None) -> Record | None:
        """By the first field."""
        return self._latest(f"{self._fields[0]} = ?", key)

    def all(self, **wanted: object) -> list[Record]:
        """Oldest first."""
        return self._select(*_condition(wanted))

    def last(self, **wanted: object) -> Record | None:
        return self._latest(*_condition(wanted))

    def put(self, record: Record) -> int:
        """Insert or update by the first field. Gives the row number of an inserted record."""
        updates = ", ".join(f"{field} = excluded.{field}" for field in self._fields[1:])
        statement = (
            f"INSERT INTO {self._name} ({', '.join(self._fields)}) "
            f"VALUES ({', '.join('?' * len(self._fields))}) "
            f"ON CONFLICT ({self._fields[0]}) DO UPDATE SET {updates}"
        )
        return (
            self._connection.execute(statement, *map(_column, msgspec.structs.astuple(record))).lastrowid or 0
        )

    def update(self, wanted: Mapping[str, object], **values: object) -> None:
        where, *parameters = _condition(wanted)
        statement = f"UPDATE {self._name} SET {', '.join(f'{field} = ?' for field in values)} WHERE {where}"
        self._connection.execute(statement, *map(_column, values.values()), *parameters)

    def delete(self, **wanted: object) -> None:
        where, *parameters = _condition(wanted)
        self._connection.execute(f"DELETE FROM {self._name} WHERE {where}", *parameters)

    def _select(self, where: str, *parameters: object, latest: int = 0) -> list[Record]:
        """Oldest first or, with `latest`, that many and the newest first."""
        order = f"{self._order.replace(',', ' DESC,')} DESC LIMIT {latest}" if latest else self._order
        query = f"SELECT {', '.join(self._fields)} FROM {self._name} WHERE {where} ORDER BY {order}"
        with self._connection.minding_damage():
            rows = self._connection.execute(query, *parameters).fetchall()
        return [msgspec.convert(dict(zip(self._fields, row, strict=True)), self._record) for row in rows]

    def _latest(self, where: str, *parameters: object) -> Record | None:
        return next(iter(self._select(where, *parameters, latest=1)), None)

    def _values(self, query: str, *parameters: object) -> list[Any]:
        """The first column of the answer."""
        with self._connection.minding_damage():
            return [value for value, *_ in self._connection.execute(query, *parameters)]


def _condition(wanted: Mapping[str, object]) -> tuple[str, *tuple[object, ...]]:
    tests, parameters = ["1"], []
    for name, value in wanted.items():
        if isinstance(value, Collection) and not isinstance(value, str | bytes):
            tests.append(f"{name} {AMONG}")
            value = among(value)
        else:
            tests.append(f"{name} IS ?")
        parameters.append(value)
    return " AND ".join(tests), *parameters


def _column(value: object) -> object:
    return msgspec.msgpack.encode(value) if isinstance(value, list | msgspec.Struct) else value


class MarkTable(Table[Mark]):
    def since(self, workspace_id: str, seq: int) -> list[Mark]:
        return self._select("workspace_id = ? AND seq >= ?", workspace_id, seq)

    def recent(self, workspace_id: str, count: int) -> list[Mark]:
        return self._select("workspace_id = ?", workspace_id, latest=count)[::-1]

    def drop_with(self, checkpoint_ids: Collection[str]) -> None:
        # What the next mark has noted of its differences names files, and is of no use without these.
        going = self._values(f"SELECT seq FROM marks WHERE checkpoint_id {AMONG}", among(checkpoint_ids))
        self.update({"previous": going}, changes=None)
        self.delete(checkpoint_id=checkpoint_ids)

    def drop_before(self, checkpoint_ids: Collection[str]) -> None:
        """The end of the turn before each, and its last step, which hold the same content as it does."""
        query = f"""SELECT snapshot_id FROM marks
            WHERE seq IN (SELECT previous FROM marks JOIN checkpoints ON seq = mark WHERE id {AMONG})
            AND seq NOT IN (SELECT mark FROM checkpoints WHERE mark NOT NULL)"""
        self.release(self._values(query, among(checkpoint_ids)))

    def release(self, snapshot_ids: Collection[str]) -> None:
        """A mark within a turn stays without its snapshot, so that it is still known who changed what."""
        self.update({"snapshot_id": snapshot_ids, "is_within_turn": True}, snapshot_id=RELEASED)
        statement = f"""DELETE FROM marks WHERE snapshot_id {AMONG} AND snapshot_id != ''
            AND seq NOT IN (SELECT mark FROM checkpoints WHERE mark NOT NULL)"""
        self._connection.execute(statement, among(snapshot_ids))

    def snapshots_of_steps_alone(self, workspace_id: str) -> set[SnapshotId]:
        query = """SELECT snapshot_id FROM marks WHERE workspace_id = ?1 GROUP BY 1 HAVING min(is_within_turn)
            EXCEPT SELECT snapshot_id FROM checkpoints WHERE workspace_id = ?1"""
        return set(self._values(query, workspace_id))


class StepTable(Table[StepRecord]):
    def counts(self, checkpoint_ids: Collection[str]) -> dict[str, int]:
        query = f"SELECT checkpoint_id, count(*) FROM steps WHERE checkpoint_id {AMONG} GROUP BY 1"
        return dict(self._connection.execute(query, among(checkpoint_ids)))


class PinTable(Table[Pin]):
    def live(self, **wanted: object) -> list[Pin]:
        return [pin for pin in self.all(**wanted) if pin.until >= now()]

    def drop_expired(self) -> None:
        self._connection.execute("DELETE FROM pins WHERE until < ?", now())

    def end_by(self, latest: int) -> None:
        if late := [pin.snapshot_id for pin in self.all() if pin.until > latest]:
            self.update({"snapshot_id": late}, until=latest)


class OperationTable(Table[Operation]):
    def unfinished(self, **wanted: object) -> list[Operation]:
        return self.all(state=("writing", "switching"), **wanted)

    def of_conversation(self, session_id: str) -> list[Operation]:
        """The finished ones of all its versions."""
        members = among(self.family(session_id))
        return self._select(
            f"state = 'done' AND (session_id {AMONG} OR result_session_id {AMONG})", members, members
        )

    def workers_of(self, session_id: str) -> set[str]:
        """The messages and operations of all its versions."""
        query = f"""SELECT message_id FROM checkpoints WHERE session_id {AMONG}
            UNION SELECT id FROM operations WHERE session_id {AMONG} OR result_session_id {AMONG}"""
        return set(self._values(query, *[among(self.family(session_id))] * 3))

    def result_sessions(self) -> set[str]:
        query = "SELECT result_session_id FROM operations WHERE result_session_id IS NOT NULL"
        return set(self._values(query))

    def versioned_sessions(self) -> set[str]:
        """Those that a recall has made or left."""
        query = "SELECT session_id, result_session_id FROM operations WHERE result_session_id IS NOT NULL"
        return {session_id for row in self._connection.execute(query) for session_id in row if session_id}

    def family(self, session_id: str) -> list[str]:
        """The session, and every other version of its conversation."""
        query = """WITH RECURSIVE family(id) AS (
            VALUES (?)
            UNION SELECT iif(session_id = family.id, result_session_id, session_id) FROM operations, family
            WHERE family.id IN (session_id, result_session_id) AND family.id != ''
                AND result_session_id NOT NULL
        ) SELECT id FROM family WHERE id != ''
        """
        return self._values(query, session_id)

    def finish(self, operation: Operation, *, is_whole_undo: bool) -> None:
        operation.state = "done"
        with self._connection.transaction():
            self.put(operation)
            # To undo an undo brings back what that one undid, and so on down the chain.
            undone, earlier = True, self.get(operation.undoes)
            while is_whole_undo and earlier:
                self.update({"id": earlier.id}, undone=undone)
                undone, earlier = not undone, self.get(earlier.undoes)
