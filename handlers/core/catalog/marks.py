"""The marks of the timelines, and the pins of open plans: what else keeps a snapshot."""

from collections.abc import Collection

from dsh_takeback.handlers.core.catalog.records import Mark, Pin
from dsh_takeback.handlers.core.catalog.table import AMONG, Table, among
from dsh_takeback.handlers.core.clock import now


class MarkTable(Table[Mark]):
    def since(self, workspace_id: str, seq: int) -> list[Mark]:
        return self._select("workspace_id = ? AND seq >= ?", workspace_id, seq)

    def recent(self, workspace_id: str, count: int) -> list[Mark]:
        return self._select("workspace_id = ?", workspace_id, latest=count)[::-1]

    def drop_with(self, checkpoint_ids: Collection[str]) -> None:
        # What the next mark has noted of its differences names files, and is of no use without these.
        self.update({"previous": [each.seq for each in self.all(checkpoint_id=checkpoint_ids)]}, changes=None)
        self.delete(checkpoint_id=checkpoint_ids)

    def drop_before(self, checkpoint_ids: Collection[str]) -> None:
        """The end of the turn before each, which holds the same content as it does."""
        statement = f"""DELETE FROM marks
            WHERE seq IN (SELECT previous FROM marks JOIN checkpoints ON seq = mark WHERE id {AMONG})
            AND seq NOT IN (SELECT mark FROM checkpoints WHERE mark NOT NULL)"""
        self._connection.execute(statement, among(checkpoint_ids))


class PinTable(Table[Pin]):
    def live(self, **wanted: object) -> list[Pin]:
        return [pin for pin in self.all(**wanted) if pin.until >= now()]

    def drop_expired(self) -> None:
        self._connection.execute("DELETE FROM pins WHERE until < ?", now())

    def end_by(self, latest: int) -> None:
        if late := [pin.snapshot_id for pin in self.all() if pin.until > latest]:
            self.update({"snapshot_id": late}, until=latest)
