"""A table whose rows are records."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Generic, TypeVar

import msgspec

from dsh_takeback.handlers.core.catalog.connection import Connection

Record = TypeVar("Record", bound=msgspec.Struct)

AMONG = "IN (SELECT value FROM json_each(?))"
"""Tests a column against one parameter made by `among`, however many values there are."""


def among(values: Iterable[object]) -> str:
    return msgspec.json.encode(list(values)).decode()


class Table(Generic[Record]):
    """Rows are chosen by their fields' values. A collection stands for any one of its members."""

    def __init__(self, connection: Connection, name: str, record: type[Record], order: str = "rowid") -> None:
        self._connection = connection
        self._name = name
        self._record = record
        self._fields = record.__struct_fields__
        self._order = order

    def get(self, key: str | None) -> Record | None:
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
