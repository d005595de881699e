"""Takes checkpoints and lists them."""

import sqlite3
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from typing import Literal

import msgspec

from dsh_takeback.adapters.host import Conversation
from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.catalog.records import Checkpoint, Mark
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.errors import BadRequest, TakebackError, explain
from dsh_takeback.handlers.core.ids import new_id, now
from dsh_takeback.handlers.core.problems import log_failure
from dsh_takeback.handlers.recall.authors import authors_among, authors_of_writing
from dsh_takeback.handlers.recall.versions import has_anothers_files
from dsh_takeback.handlers.recall.wire import CheckpointFailed, CheckpointItem, CheckpointReady
from dsh_takeback.handlers.scan.churn import Churn
from dsh_takeback.handlers.scan.walk import TooLarge
from dsh_takeback.handlers.store.descriptions import describe, describe_later, disown
from dsh_takeback.handlers.store.manifest import Snapshot
from dsh_takeback.handlers.workspaces.locked import Locked
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.sizes import is_crowded, note_size
from dsh_takeback.handlers.workspaces.workspace import Workspace

MAX_LABEL_LENGTH = 200
_FREE_RETRIES = 2
_LONGEST_PAUSE_SECONDS = 300

MakeRoom = Callable[[Locked], Awaitable[None]]
"""Brings the stores within their limit before a snapshot, or refuses that."""


def as_item(checkpoint: Checkpoint) -> CheckpointItem:
    return CheckpointItem(*(getattr(checkpoint, field) for field in CheckpointItem.__struct_fields__))


def interrupted() -> Notice:
    return notice("interrupted", "dsh-takeback stopped before the checkpoint was complete.")


class _Backoff:
    """Keeps a snapshot that fails again and again to a tenth of the time, and less as it goes on."""

    def __init__(self, circumstances: object) -> None:
        self.circumstances = circumstances
        self.failure: TakebackError | None = None
        self.until = 0.0
        self._count = 0

    def failed(self, failure: TakebackError, seconds: float) -> None:
        self.failure = failure
        self._count += 1
        # A workspace does not shrink below the limits by itself.
        excess = self._count - (0 if isinstance(failure, TooLarge) else _FREE_RETRIES)
        if excess > 0:
            self.until = time.monotonic() + min(5 * seconds * 2 ** min(excess, 20), _LONGEST_PAUSE_SECONDS)


class Checkpoints:
    def __init__(self, core: Core, workspaces: Workspaces, make_room: MakeRoom) -> None:
        self._core = core
        self._catalog = core.catalog
        self._workspaces = workspaces
        self._make_room = make_room
        self._backoffs: dict[str, _Backoff] = {}
        self._unrecorded: list[tuple[Checkpoint, Notice]] = []

    async def of_conversation(self, conversation: Conversation) -> list[Checkpoint]:
        await self._workspaces.adopt_stores()
        return self._settled(
            lambda: self._catalog.checkpoints.of_conversation(conversation.id, conversation.message_ids)
        )

    async def of_workspace(self, workspace: Workspace) -> list[Checkpoint]:
        await self._workspaces.adopt_stores()
        return self._settled(lambda: self._catalog.checkpoints.all(workspace_id=workspace.id))

    def _settled(self, select: Callable[[], list[Checkpoint]]) -> list[Checkpoint]:
        """None is pending but those that a living process is still taking."""
        unrecorded, self._unrecorded = self._unrecorded, []
        for checkpoint, reason in unrecorded:
            self._record_failure(checkpoint, reason)
        for checkpoint in (found := select()):
            if checkpoint.state == "pending" and not self._workspaces.leases.is_alive(checkpoint.owner or ""):
                self.fail([checkpoint], interrupted())
        return found

    async def take_named(
        self, locked: Locked, label: str | None, conversation: Conversation | None
    ) -> Checkpoint:
        label = (label or "").strip() or None
        # Spelt out, because DSH keeps only the text of a slash command's error, which is translated by that.
        if label and len(label) > MAX_LABEL_LENGTH:
            raise BadRequest("A label can have 200 characters at most.")
        checkpoint = self.new(locked.id, "named", conversation.id if conversation else None)
        checkpoint.label = label
        checkpoint.held_by = (
            conversation.message_ids[-1] if conversation and conversation.message_ids else None
        )
        await self._require_room(locked)
        await self.take(locked, checkpoint)
        return checkpoint

    async def take_on_leaving(self, locked: Locked, session_id: str | None) -> str | None:
        """The files as a conversation leaves them, if they can be had."""
        checkpoint = self.new(locked.id, "safety", session_id)
        if self._core.settings.read().snapshot_enabled:
            with suppress(TakebackError):
                await self.take(locked, checkpoint, self._snapshot_unless_paused)
        return checkpoint.id if checkpoint.state == "ready" else None

    async def take(
        self,
        locked: Locked,
        checkpoint: Checkpoint,
        snapshot_of: Callable[[Locked, bytes], Awaitable[Snapshot]] = Locked.snapshot,
    ) -> None:
        snapshot = await snapshot_of(locked, describe([checkpoint]))
        workers = self._workspaces.leases.workers(locked.root)
        checkpoint.concurrent = bool(workers)
        self.record(locked, [checkpoint], self.mark(locked, snapshot, workers, workers))

    async def of_version(self, session_id: str, *, if_another_is_there: bool = False) -> Checkpoint | None:
        """The files at the end of its own last work, or else as its latest recall found them."""
        checkpoints, marks = self._catalog.checkpoints, self._catalog.marks
        found = checkpoints.last(session_id=session_id, kind="safety", state="ready")
        if not (any_mark := marks.last(version=self._catalog.operations.family(session_id))):
            return None if if_another_is_there else found
        # The mark after a turn or a recall follows its answer, and holds the lock until it is made.
        async with self._workspaces.by_id(any_mark.workspace_id).lock() as locked:
            if if_another_is_there and not has_anothers_files(self._catalog, locked.id, session_id):
                return None
            store, mark = await locked.open_store(), marks.last(version=session_id, workspace_id=locked.id)
            if not (mark and mark.snapshot_id):
                return found
            if known := checkpoints.last(session_id=session_id, kind="safety", mark=mark.seq):
                return known
            # As a safety checkpoint it outlives the message whose turn ended there.
            checkpoint = self.new(locked.id, "safety", session_id)
            checkpoint.state, checkpoint.snapshot_id, checkpoint.mark = "ready", mark.snapshot_id, mark.seq
            checkpoint.time = checkpoint.rank = mark.time
            describe_later(store, mark.snapshot_id, checkpoint)
            with self._catalog.transaction():
                self._catalog.checkpoints.put(checkpoint)
                self._catalog.marks.update({"seq": mark.seq}, checkpoint_id=checkpoint.id)
            return checkpoint

    def new(
        self, workspace_id: str, kind: Literal["message", "named", "safety"], session_id: str | None
    ) -> Checkpoint:
        return Checkpoint(
            id=new_id(),
            workspace_id=workspace_id,
            kind=kind,
            time=now(),
            session_id=session_id,
            rank=self._catalog.next_rank(),
        )

    def mark(
        self,
        locked: Locked,
        snapshot: Snapshot,
        before: list[str],
        after: list[str],
        written: Collection[bytes] | None = None,
    ) -> Mark:
        """The timeline's next, to be recorded. With `written`, the recall `before` has just written those."""
        leases, times = self._workspaces.leases.around(locked.root), locked.take_change_times()
        authors = (
            authors_among(leases, locked.root, times, snapshot.manifest.deferred)
            if written is None
            else authors_of_writing(before[0], times.keys() - written, leases)
        )
        latest = self._catalog.marks.last(workspace_id=locked.id)
        return Mark(
            workspace_id=locked.id,
            snapshot_id=snapshot.id,
            tree=snapshot.tree,
            previous=latest.seq if latest else None,
            checkpoint_id=latest.checkpoint_id if latest else None,
            before=before,
            after=after,
            authors=msgspec.msgpack.encode(authors),
            time=now(),
        )

    def record(
        self,
        locked: Locked,
        checkpoints: Sequence[Checkpoint],
        mark: Mark,
        supplemented: Snapshot | None = None,
    ) -> None:
        """Enter the mark, and make ready those of the checkpoints that have not failed."""
        ready = [checkpoint for checkpoint in checkpoints if checkpoint.state == "pending"]
        # Again, for one that failed while the workspace's store was still being made.
        for overtaken in (checkpoint for checkpoint in checkpoints if checkpoint.state == "failed"):
            self._disown(overtaken)
        mark.checkpoint_id = ready[-1].id if ready else mark.checkpoint_id
        snapshot_id = supplemented.id if supplemented else mark.snapshot_id
        with self._catalog.checkpoints.making_ready(ready, snapshot_id, mark):
            note_size(self._catalog, locked.id)
        for checkpoint in ready:
            if checkpoint.kind != "safety":
                self._core.publish(
                    CheckpointReady(checkpoint.session_id, checkpoint.id, checkpoint.message_id)
                )

    def fail(self, checkpoints: Sequence[Checkpoint], reason: Notice) -> None:
        """For good, whatever becomes of their snapshot."""
        for checkpoint in (each for each in checkpoints if each.state == "pending"):
            self._record_failure(checkpoint, reason)
            self._core.publish(
                CheckpointFailed(checkpoint.session_id, checkpoint.id, checkpoint.message_id, reason)
            )

    def _record_failure(self, checkpoint: Checkpoint, reason: Notice) -> None:
        """The full disk that fails a checkpoint can keep the catalog from saying so, until later."""
        try:
            self._catalog.checkpoints.fail(checkpoint, reason)
        except sqlite3.Error:
            self._unrecorded.append((checkpoint, reason))
        with suppress(sqlite3.Error):
            self._disown(checkpoint)

    def _disown(self, checkpoint: Checkpoint) -> None:
        if record := self._catalog.workspaces.get(checkpoint.workspace_id):
            disown(record.store, [checkpoint.id])

    async def automatic_snapshot(
        self, locked: Locked, description: bytes = b"", *, confirm: bool = True, churn: Churn | None = None
    ) -> Snapshot:
        """One that nobody asked for: a failure is a notice, and after several it pauses."""
        await self._require_room(locked)
        return await self._snapshot_unless_paused(locked, description, confirm=confirm, churn=churn)

    async def _require_room(self, locked: Locked) -> None:
        """Not for a safety snapshot: no limit may delay a recall, or drop what it is going back to."""
        if is_crowded(self._catalog, self._core.settings.read().max_store_bytes):
            await self._make_room(locked)

    async def _snapshot_unless_paused(
        self, locked: Locked, description: bytes, *, confirm: bool = True, churn: Churn | None = None
    ) -> Snapshot:
        subject, started = f"snapshot:{locked.id}", time.monotonic()
        await self._workspaces.git()
        circumstances = self._core.settings.read(), self._core.settings.exclude_stamp()
        backoff = self._backoffs.get(locked.id)
        if backoff is None or backoff.circumstances != circumstances:
            backoff = self._backoffs[locked.id] = _Backoff(circumstances)
        if backoff.failure and started < backoff.until:
            raise backoff.failure.with_traceback(None)
        try:
            snapshot = await locked.snapshot(description, confirm=confirm, churn=churn)
        except Exception as cause:
            log_failure("snapshot.failed", cause)
            backoff.failed(failure := explain(cause), time.monotonic() - started)
            self._core.problems.report(subject, failure.notice)
            raise failure from None
        del self._backoffs[locked.id]
        self._core.problems.resolve(subject)
        if not description and confirm and not churn:
            # That of a session being opened is stored and never recorded.
            note_size(self._catalog, locked.id)
        return snapshot
