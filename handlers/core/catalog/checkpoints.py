"""The checkpoints, and every change of their state: pending, then ready or failed, and at last dropped."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

import msgspec

from dsh_takeback.adapters.notice import Notice
from dsh_takeback.handlers.core.catalog.connection import Connection
from dsh_takeback.handlers.core.catalog.records import PURGED, RELEASED, Checkpoint, Mark
from dsh_takeback.handlers.core.catalog.tables import AMONG, MarkTable, OperationTable, PinTable, Table, among
from dsh_takeback.handlers.core.ids import SnapshotId, now


class CheckpointTable(Table[Checkpoint]):
    def __init__(
        self, connection: Connection, marks: MarkTable, operations: OperationTable, pins: PinTable
    ) -> None:
        super().__init__(connection, "checkpoints", Checkpoint, order="rank, rowid")
        self._marks, self._operations, self._pins = marks, operations, pins

    def of_message(self, message_id: str | None) -> Checkpoint | None:
        return self._latest("message_id = ?", message_id)

    def ready_in(self, workspace_id: str) -> list[Checkpoint]:
        return self.all(workspace_id=workspace_id, state="ready")

    def newest_in(self, workspace_id: str) -> Checkpoint | None:
        """That a person would go back to."""
        return self._latest("workspace_id = ? AND state = 'ready' AND kind != 'safety'", workspace_id)

    def of_conversation(self, session_id: str, message_ids: Collection[str]) -> list[Checkpoint]:
        """Those of its messages, and the named ones that it took or inherited."""
        where = f"(held_by {AMONG} OR message_id {AMONG} OR session_id = ?) AND kind != 'safety'"
        return self._select(where, among(message_ids), among(message_ids), session_id)

    def of_sessions(self, session_ids: Collection[str]) -> list[Checkpoint]:
        """With the safety snapshots whose own session went earlier, and that live on through these forks."""
        where = f"""session_id {AMONG}
            OR session_id = ? AND id IN (SELECT safety_id FROM operations WHERE result_session_id {AMONG})"""
        return self._select(where, among(session_ids), PURGED, among(session_ids))

    def beginning_with(self, prefix: str) -> list[Checkpoint]:
        return self._select("substr(id, 1, length(?1)) = ?1", prefix)

    def supplemented_after(self, earlier: Checkpoint) -> list[Checkpoint]:
        where = "workspace_id = ? AND rank > ? AND supplemented AND state = 'ready'"
        return self._select(where, earlier.workspace_id, earlier.rank)

    def ready_counts(self) -> dict[str, int]:
        """By workspace."""
        query = "SELECT workspace_id, count(*) FROM checkpoints WHERE state = 'ready' GROUP BY workspace_id"
        return dict(self._connection.execute(query))

    def sessions_with_any(self) -> set[str]:
        return set(self._values("SELECT DISTINCT session_id FROM checkpoints WHERE state != 'failed'"))

    def sessions_depended_on(self) -> set[str]:
        """Those with checkpoints that are to go once the session has."""
        query = """SELECT DISTINCT session_id FROM checkpoints
            WHERE session_id NOT NULL AND (held_by NOT NULL OR kind = 'safety' OR session_id = ?)"""
        return set(self._values(query, PURGED))

    def snapshots_in_use(self, workspace_id: str) -> set[SnapshotId]:
        """By a checkpoint, the timeline or an open plan."""
        query = """SELECT snapshot_id FROM checkpoints WHERE workspace_id = ?1 AND snapshot_id NOT NULL
            UNION SELECT snapshot_id FROM marks WHERE workspace_id = ?1 AND snapshot_id != ''
            UNION SELECT snapshot_id FROM pins WHERE workspace_id = ?1 AND until >= ?2"""
        return set(self._values(query, workspace_id, now()))

    def snapshots_freed_without(self, workspace_id: str, ids: Collection[str]) -> list[SnapshotId]:
        """Those that no other checkpoint and no plan uses, oldest first. The timeline alone keeps none."""
        query = f"SELECT snapshot_id FROM checkpoints WHERE workspace_id = ? AND NOT id {AMONG}"
        staying = {
            RELEASED,
            *self._values(query, workspace_id, among(ids)),
            *(pin.snapshot_id for pin in self._pins.live()),
        }
        # Not by id: a snapshot that was imported, or written anew, is younger than what it holds.
        query = """
            SELECT snapshot_id, rank, 0 FROM checkpoints WHERE workspace_id = ?1 AND snapshot_id NOT NULL
            UNION ALL SELECT marks.snapshot_id, ifnull(rank, 0), seq FROM marks
            LEFT JOIN checkpoints ON id = checkpoint_id WHERE marks.workspace_id = ?1 ORDER BY 2, 3"""
        return [each for each in dict.fromkeys(self._values(query, workspace_id)) if each not in staying]

    def claim(self, session_id: str, message_ids: Collection[str]) -> None:
        """Before a session's log goes: the checkpoints of its messages that have no session become its own.

        Those are inherited from a session that is gone, or were rebuilt after the catalog was lost.
        """
        for nobody in (PURGED, None):
            wanted = {"held_by": message_ids, "kind": ("message", "named", "safety"), "session_id": nobody}
            self.update(wanted, session_id=session_id)

    @contextmanager
    def making_ready(
        self, pending: Sequence[Checkpoint], snapshot_id: SnapshotId, mark: Mark
    ) -> Iterator[None]:
        """In one transaction with the block. The records change once that has been committed."""
        with self._connection.transaction(durable=bool(pending)):
            seq = self._marks.put(mark)
            for each in pending:
                self.put(msgspec.structs.replace(each, state="ready", snapshot_id=snapshot_id, mark=seq))
            yield
        mark.seq = seq
        for each in pending:
            each.state, each.snapshot_id, each.mark = "ready", snapshot_id, seq

    def fail(self, checkpoint: Checkpoint, reason: Notice) -> None:
        """The record changes even if the catalog then cannot be written."""
        checkpoint.state, checkpoint.reason = "failed", reason
        checkpoint.snapshot_id = checkpoint.mark = None
        self.put(checkpoint)

    def supplement(self, ready: Sequence[Checkpoint], mark: Mark, snapshot_id: SnapshotId, tree: str) -> None:
        """Give them and their mark a snapshot of the same moment that holds more."""
        with self._connection.transaction():
            wanted = {"id": [each.id for each in ready], "state": "ready"}
            self.update(wanted, snapshot_id=snapshot_id, supplemented=True)
            self._marks.update({"seq": mark.seq}, snapshot_id=snapshot_id, tree=tree)

    def replace_snapshot(self, old: SnapshotId, new: SnapshotId, tree: str) -> None:
        with self._connection.transaction():
            self.update({"snapshot_id": old}, snapshot_id=new)
            self._marks.update({"snapshot_id": old}, snapshot_id=new, tree=tree)

    def drop(self, workspace_id: str, ids: Collection[str], reason: Notice | None) -> None:
        """With a `reason`, a message's row stays to give it."""
        with self._connection.transaction():
            self._marks.drop_with(ids)
            self._operations.update({"safety_id": ids}, safety_id=None)
            if reason:
                self.delete(id=ids, message_id=None)
                self._lose({"id": ids}, reason)
            else:
                self.delete(id=ids)
            if not self.last(workspace_id=workspace_id, state=("pending", "ready")):
                self._marks.delete(workspace_id=workspace_id)

    def give_up(self, workspace_id: str, reason: Notice, whole: Collection[SnapshotId]) -> None:
        """All but those of the snapshots `whole`, after damage to the store."""
        lost = self.snapshots_in_use(workspace_id).difference(whole)
        with self._connection.transaction():
            self._lose({"snapshot_id": lost, "state": "ready"}, reason)
            self._marks.delete(snapshot_id=lost)
            self._pins.delete(snapshot_id=lost)

    def _lose(self, wanted: Mapping[str, object], reason: Notice) -> None:
        self.update(wanted, state="failed", reason=reason, snapshot_id=None, mark=None)
