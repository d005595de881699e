"""What an operation sets out to write, recorded before it writes."""

import msgspec

from dsh_takeback.handlers.core.records import OperationRecord
from dsh_takeback.handlers.snapshots.entries import Difference


class Journal(msgspec.Struct):
    changes: list[Difference] = []
    """A read-only folder that is opened for a moment is here too, the same before and after."""
    identity: str | None = None
    """Of the workspace folder."""

    @classmethod
    def of(cls, operation: OperationRecord) -> "Journal":
        return msgspec.msgpack.decode(operation.journal, type=cls) if operation.journal else cls()

    @property
    def written(self) -> list[Difference]:
        return [change for change in self.changes if change.before != change.after]
