"""Takes checkpoints and lists them."""

import sqlite3
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Literal

import msgspec

from dsh_takeback.adapters.host import Conversation
from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.catalog import AMONG, among
from dsh_takeback.handlers.core.context import Context
from dsh_takeback.handlers.core.errors import BadRequest, NoCheckpoint, TakebackError, explain
from dsh_takeback.handlers.core.ids import new_id, now
from dsh_takeback.handlers.core.problems import log_failure
from dsh_takeback.handlers.core.records import Checkpoint
from dsh_takeback.handlers.recall.timeline import Timeline
from dsh_takeback.handlers.recall.wire import CheckpointFailed, CheckpointItem, CheckpointReady
from dsh_takeback.handlers.scan.walk import TooLarge
from dsh_takeback.handlers.store.descriptions import describe, disown
from dsh_takeback.handlers.store.manifest import Snapshot
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.sizes import is_crowded, note_size
from dsh_takeback.handlers.workspaces.workspace import Workspace

MAX_LABEL_LENGTH = 200
_FREE_RETRIES = 2
_LONGEST_PAUSE_SECONDS = 300


def as_item(checkpoint: Checkpoint) -> CheckpointItem:
    return CheckpointItem(*(getattr(checkpoint, field) for field in CheckpointItem.__struct_fields__))


def require_ready(checkpoint: Checkpoint | None) -> Checkpoint:
    if checkpoint is None:
        raise NoCheckpoint("This message has no checkpoint, so only the conversation can go back.")
    if checkpoint.state == "pending":
        raise NoCheckpoint("The checkpoint is still being taken.")
    if checkpoint.state == "failed":
        raise NoCheckpoint(
            "There is no checkpoint: {cause}", cause=checkpoint.reason and checkpoint.reason.message
        )
    return checkpoint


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
    def __init__(self, context: Context, workspaces: Workspaces, timeline: Timeline) -> None:
        self._context = context
        self._catalog = context.catalog
        self._workspaces = workspaces
        self.timeline = timeline
        self._backoffs: dict[str, _Backoff] = {}
        self._unrecorded: list[Checkpoint] = []
        self.when_crowded: list[Callable[[Workspace], Awaitable[None]]] = []
        """Run under the lock before a snapshot, if the stores are past their limit. One may refuse it."""

    async def of_conversation(self, conversation: Conversation) -> list[Checkpoint]:
        """Those of its messages, and the named ones that it took or inherited, oldest first."""
        where = f"(held_by {AMONG} OR message_id {AMONG} OR session_id = ?) AND kind != 'safety'"
        held = among(conversation.message_ids)
        return await self._select(where, held, held, conversation.id)

    async def of_workspace(self, workspace: Workspace) -> list[Checkpoint]:
        return await self._select("workspace_id = ?", workspace.id)

    async def _select(self, where: str, *parameters: object) -> list[Checkpoint]:
        await self._workspaces.adopt_stores()
        self._record_failures()
        found = self._catalog.checkpoints.select(f"{where} ORDER BY rank, rowid", *parameters)
        for checkpoint in found:
            if checkpoint.state == "pending" and not self._workspaces.leases.is_alive(checkpoint.owner or ""):
                self.fail([checkpoint], interrupted())
        return found

    async def take_named(
        self, workspace: Workspace, label: str | None, conversation: Conversation | None
    ) -> Checkpoint:
        label = (label or "").strip() or None
        if label and len(label) > MAX_LABEL_LENGTH:
            raise BadRequest("A label can have {limit} characters at most.", limit=MAX_LABEL_LENGTH)
        checkpoint = self.new(workspace, "named", conversation.id if conversation else None)
        checkpoint.label = label
        checkpoint.held_by = (
            conversation.message_ids[-1] if conversation and conversation.message_ids else None
        )
        async with workspace.locked():
            await self._make_room(workspace)
            await self.take(workspace, checkpoint)
        return checkpoint

    async def take_on_leaving(self, workspace: Workspace, session_id: str | None) -> str | None:
        """The files as a conversation leaves them, if they can be had. For the holder of the lock."""
        checkpoint = self.new(workspace, "safety", session_id)
        if self._context.settings.current.snapshot_enabled:
            with suppress(TakebackError):
                await self.take(workspace, checkpoint, self._snapshot_unless_paused)
        return checkpoint.id if checkpoint.state == "ready" else None

    async def take(
        self,
        workspace: Workspace,
        checkpoint: Checkpoint,
        snapshot_of: Callable[[Workspace, bytes], Awaitable[Snapshot]] = Workspace.snapshot,
    ) -> None:
        """For the holder of the lock."""
        snapshot = await snapshot_of(workspace, describe([checkpoint]))
        workers = self._workspaces.leases.workers(workspace.root)
        checkpoint.concurrent = bool(workers)
        self.record(workspace, [checkpoint], snapshot, workers, workers)

    def new(
        self, workspace: Workspace, kind: Literal["message", "named", "safety"], session_id: str | None
    ) -> Checkpoint:
        return Checkpoint(
            id=new_id(),
            workspace_id=workspace.id,
            kind=kind,
            time=now(),
            session_id=session_id,
            rank=self._catalog.next_rank(),
        )

    def record(
        self,
        workspace: Workspace,
        checkpoints: Sequence[Checkpoint],
        snapshot: Snapshot,
        before: list[str],
        after: list[str],
        supplemented: Snapshot | None = None,
    ) -> None:
        """Mark the timeline with `snapshot`, and make ready those of the checkpoints that have not failed."""
        ready = [checkpoint for checkpoint in checkpoints if checkpoint.state == "pending"]
        # Again, for one that failed while the workspace's store was still being made.
        for overtaken in (checkpoint for checkpoint in checkpoints if checkpoint.state == "failed"):
            self._disown(overtaken)
        with self._catalog.transaction(durable=bool(ready)):
            mark = self.timeline.add(workspace.id, snapshot, before, after, ready[-1].id if ready else None)
            note_size(self._catalog, workspace.id)
            for checkpoint in ready:
                fields = {"state": "ready", "snapshot_id": (supplemented or snapshot).id, "mark": mark}
                self._catalog.checkpoints.put(msgspec.structs.replace(checkpoint, **fields))
        for checkpoint in ready:
            checkpoint.state, checkpoint.snapshot_id, checkpoint.mark = (
                "ready",
                (supplemented or snapshot).id,
                mark,
            )
            if checkpoint.kind != "safety":
                self._context.publish(
                    CheckpointReady(checkpoint.session_id, checkpoint.id, checkpoint.message_id)
                )

    def fail(self, checkpoints: Sequence[Checkpoint], reason: Notice) -> None:
        """For good, whatever becomes of their snapshot."""
        failed = [checkpoint for checkpoint in checkpoints if checkpoint.state == "pending"]
        for checkpoint in failed:
            checkpoint.state, checkpoint.reason = "failed", reason
            self._context.publish(
                CheckpointFailed(checkpoint.session_id, checkpoint.id, checkpoint.message_id, reason)
            )
        self._unrecorded += failed
        self._record_failures()

    def _record_failures(self) -> None:
        """The full disk that fails a checkpoint can keep the catalog from saying so, until later."""
        with suppress(sqlite3.Error):
            while self._unrecorded:
                checkpoint = self._unrecorded[-1]
                self._disown(checkpoint)
                self._catalog.checkpoints.put(checkpoint)
                self._unrecorded.pop()

    def _disown(self, checkpoint: Checkpoint) -> None:
        if record := self._catalog.workspaces.get(checkpoint.workspace_id):
            disown(record.store, [checkpoint.id])

    async def automatic_snapshot(
        self, workspace: Workspace, description: bytes = b"", *, confirm: bool = True
    ) -> Snapshot:
        """One that nobody asked for: a failure is a notice, and after several it pauses."""
        await self._make_room(workspace)
        return await self._snapshot_unless_paused(workspace, description, confirm=confirm)

    async def _make_room(self, workspace: Workspace) -> None:
        """Not for a safety snapshot: no limit may delay a recall, or drop what it is going back to."""
        if is_crowded(self._context):
            for make_room in self.when_crowded:
                await make_room(workspace)

    async def _snapshot_unless_paused(
        self, workspace: Workspace, description: bytes, *, confirm: bool = True
    ) -> Snapshot:
        subject, started = f"snapshot:{workspace.id}", time.monotonic()
        await self._workspaces.git()
        circumstances = self._context.settings.current, self._context.settings.exclude_stamp()
        backoff = self._backoffs.get(workspace.id)
        if backoff is None or backoff.circumstances != circumstances:
            backoff = self._backoffs[workspace.id] = _Backoff(circumstances)
        if backoff.failure and started < backoff.until:
            raise backoff.failure.with_traceback(None)
        try:
            snapshot = await workspace.snapshot(description, confirm=confirm)
        except Exception as cause:
            log_failure("snapshot.failed", cause)
            backoff.failed(failure := explain(cause), time.monotonic() - started)
            self._context.problems.report(subject, failure.notice)
            raise failure from None
        del self._backoffs[workspace.id]
        self._context.problems.resolve(subject)
        if not description and confirm:
            # That of a session being opened is stored and never recorded.
            note_size(self._catalog, workspace.id)
        return snapshot
