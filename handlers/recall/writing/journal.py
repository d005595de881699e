"""What an operation sets out to write, recorded before it writes."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from dsh_takeback.adapters.durable import write_durably
from dsh_takeback.handlers.core.catalog.records import Operation
from dsh_takeback.handlers.core.state import StateFolder
from dsh_takeback.handlers.recall.hazards.groups import Group
from dsh_takeback.handlers.recall.hazards.names import Respelled
from dsh_takeback.handlers.recall.repository.moves import Move
from dsh_takeback.handlers.recall.writing.places import Attributes
from dsh_takeback.handlers.store.entries import Difference


class Journal(msgspec.Struct):
    changes: list[Difference] = []
    """A read-only folder that is opened for a moment is here too, the same before and after."""
    identity: str | None = None
    """Of the workspace folder."""
    respelled: Respelled = {}
    groups: list[Group] = []
    removed: dict[bytes, Attributes] = {}
    """Of what is removed, for the undo. What is replaced hands its attributes on."""
    repositories: list[Move] = []

    @property
    def is_empty(self) -> bool:
        return not (self.changes or self.repositories)

    @classmethod
    def of(cls, operation: Operation) -> "Journal":
        return msgspec.msgpack.decode(operation.journal, type=cls) if operation.journal else cls()

    @property
    def written(self) -> list[Difference]:
        return [change for change in self.changes if change.before != change.after]


class JournalCopies:
    """A file for each operation that is writing, so that its recovery does not depend on the catalog."""

    def __init__(self, state: StateFolder) -> None:
        self._folder = state.root / "journals"

    def save(self, operation: Operation) -> None:
        self._folder.mkdir(exist_ok=True)
        # Not synced: the catalog is, and this only serves if that is lost.
        write_durably(self._folder / operation.id, msgspec.msgpack.encode(operation), sync=False)

    def remove(self, operation_id: str) -> None:
        (self._folder / operation_id).unlink(missing_ok=True)

    def all(self) -> Iterator[Operation]:
        for path in self._paths():
            with suppress(FileNotFoundError, msgspec.DecodeError):
                yield msgspec.msgpack.decode(path.read_bytes(), type=Operation)

    def _paths(self) -> list[Path]:
        with suppress(FileNotFoundError):
            return [path for path in self._folder.iterdir() if not path.suffix]
        return []
