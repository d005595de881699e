"""Follows the agents' work: a checkpoint for each message, the gate before tools, and a mark at the end."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import anyio

from dsh_takeback.adapters.events import (
    MessageSent,
    SessionEvent,
    SessionForked,
    SessionOpened,
    ToolAboutToRun,
    WorkEnded,
    WorkStarted,
)
from dsh_takeback.adapters.host import Host
from dsh_takeback.adapters.notice import HostError, notice
from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.context import Core, InBackground, let_answer_leave
from dsh_takeback.handlers.core.errors import TakebackError, explain
from dsh_takeback.handlers.core.ids import new_id
from dsh_takeback.handlers.core.processes import Lease
from dsh_takeback.handlers.recall.attribution import catch_up
from dsh_takeback.handlers.recall.checkpoints import Checkpoints, interrupted
from dsh_takeback.handlers.recall.recovery import Recovery
from dsh_takeback.handlers.recall.wire import CheckpointPending, Forked
from dsh_takeback.handlers.scan.databases import members
from dsh_takeback.handlers.scan.supplement import Moment
from dsh_takeback.handlers.store.descriptions import describe
from dsh_takeback.handlers.store.manifest import STORED_ON_DEMAND, Snapshot
from dsh_takeback.handlers.store.paths import relative
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace


@dataclass(eq=False)
class _Start:
    """Where work starts: the messages that left the inbox together, and the snapshot that they share."""

    checkpoints: list[Checkpoint]
    settled: anyio.Event = field(default_factory=anyio.Event)
    snapshot: Snapshot | None = None
    moment: Moment | None = None


@dataclass
class _Work:
    workspace: Workspace
    lease: Lease
    starts: list[_Start] = field(default_factory=list)


class Turns:
    def __init__(
        self,
        core: Core,
        host: Host,
        in_background: InBackground,
        workspaces: Workspaces,
        checkpoints: Checkpoints,
        recovery: Recovery,
    ) -> None:
        self._core = core
        self._host = host
        self._in_background = in_background
        self._workspaces = workspaces
        self._leases = workspaces.leases
        self._checkpoints = checkpoints
        self._recovery = recovery
        self._by_session: dict[str, _Work] = {}
        self._unsettled: dict[_Start, Workspace] = {}

    async def handle(self, event: SessionEvent) -> None:
        """Each branch notes what later events need before it first waits, and then queues for the lock."""
        match event:
            case WorkStarted():
                self._work(event)
            case MessageSent():
                await self._checkpoint(self._work(event), event)
            case ToolAboutToRun():
                await self._gate(self._work(event), event)
            case WorkEnded() if work := self._by_session.pop(event.session_id, None):
                await self._end(work)
            case SessionForked():
                self._core.publish(Forked(event.session_id, event.parent_id))
            case SessionOpened():
                await self._warm_up(self._workspaces.at(event.cwd))

    @property
    def _enabled(self) -> bool:
        return self._core.settings.read().snapshot_enabled

    def _work(self, event: SessionEvent) -> _Work:
        if event.session_id not in self._by_session:
            workspace = self._workspaces.at(event.cwd)
            work = self._by_session[event.session_id] = _Work(
                workspace, Lease(workspace.root, event.session_id)
            )
            self._leases.add(work.lease)
        return self._by_session[event.session_id]

    async def _warm_up(self, workspace: Workspace) -> None:
        if self._enabled and not workspace.is_warm and os.path.isdir(workspace.root):
            with suppress(TakebackError):
                async with self._recovery.lock(workspace) as locked:
                    await self._checkpoints.automatic_snapshot(locked)

    async def _checkpoint(self, work: _Work, event: MessageSent) -> None:
        """The way of a checkpoint: a pending row, then a snapshot under the lock. Tools wait for it."""
        start = _Start([])
        work.starts.append(start)
        with self._settling(work, start):
            self._add_pending(work, start, event)
            if event.late:
                self._checkpoints.fail(start.checkpoints, interrupted())
            elif not self._enabled:
                self._checkpoints.fail(start.checkpoints, notice("disabled", "Checkpoints were turned off."))
            if self._enabled:
                await self._snapshot_and_record(work, start, event.message_ids[-1])

    def _add_pending(self, work: _Work, start: _Start, event: MessageSent) -> None:
        catalog = self._core.catalog
        catalog.follow_replacement()
        with catalog.transaction(durable=False):
            for message_id in event.message_ids:
                # After a restart a message may be told twice. What its checkpoint became then stands.
                if not catalog.checkpoints.of_message(message_id):
                    checkpoint = self._checkpoints.new(work.workspace.id, "message", event.session_id)
                    checkpoint.message_id = checkpoint.held_by = message_id
                    checkpoint.owner = self._leases.owner
                    start.checkpoints.append(checkpoint)
                    catalog.checkpoints.put(checkpoint)
        for checkpoint in start.checkpoints:
            self._core.publish(CheckpointPending(event.session_id, checkpoint.id, checkpoint.message_id))

    @contextmanager
    def _settling(self, work: _Work, start: _Start) -> Iterator[None]:
        self._unsettled[start] = work.workspace
        try:
            yield
        except Exception as failure:
            self._checkpoints.fail(start.checkpoints, explain(failure).notice)
            if not isinstance(failure, TakebackError):
                raise
        finally:
            del self._unsettled[start]
            start.settled.set()

    async def _snapshot_and_record(self, work: _Work, start: _Start, worker: str) -> None:
        workspace = work.workspace
        async with self._recovery.lock(workspace) as locked:
            before = self._leases.workers(workspace.root)
            # Also if the snapshot then fails: the next mark shows that work began unmarked.
            work.lease.worker = worker
            self._leases.save()
            pending = [checkpoint for checkpoint in start.checkpoints if checkpoint.state == "pending"]
            start.moment = Moment(time.time_ns())
            snapshot = await self._checkpoints.automatic_snapshot(
                locked, describe(pending) if pending else b""
            )
            after = self._leases.workers(workspace.root)
            for checkpoint in pending:
                checkpoint.concurrent = len(after) > 1 or await self._has_background_work(work)
            self._checkpoints.record(locked, pending, snapshot, before, after)
            start.snapshot = snapshot

    async def _has_background_work(self, work: _Work) -> bool:
        if len(work.starts) > 1:
            with suppress(HostError):
                activity = await self._host.activity()
                return any(
                    each.session_id == work.lease.session_id and each.kind != "turn" for each in activity
                )
        return False

    async def _gate(self, work: _Work, event: ToolAboutToRun) -> None:
        if not work.starts and self._enabled:
            work.starts.append(unprompted := _Start([]))
            self._in_background(lambda: self._mark_unprompted(work, unprompted))
        starts = list(work.starts)
        timeout = self._core.settings.read().gate_timeout_ms
        with anyio.move_on_after(timeout / 1000):
            for start in starts:
                await start.settled.wait()
            if event.writes and starts:
                await self._record_ignored(work.workspace, starts[-1], event.writes)
            return
        too_slow = notice(
            "timeout", "A tool had to run before the checkpoint was complete, after {ms} ms.", ms=timeout
        )
        # Those of earlier turns too: the tool may change what their snapshots have yet to read.
        for start in [start for start, workspace in self._unsettled.items() if workspace is work.workspace]:
            start.settled.set()
            self._checkpoints.fail(start.checkpoints, too_slow)

    async def _mark_unprompted(self, work: _Work, start: _Start) -> None:
        """A scheduled task or a goal goes on from the latest message."""
        with self._settling(work, start):
            conversation = await self._host.conversation(work.lease.session_id)
            await self._snapshot_and_record(
                work, start, conversation.message_ids[-1] if conversation.message_ids else new_id()
            )

    async def _record_ignored(self, workspace: Workspace, start: _Start, location: str) -> None:
        """A tool is about to write there, so keep the path even if the ignore rules would hide it."""
        path = relative(workspace.root, os.path.realpath(os.fsencode(location)))

        def is_wanted() -> bool:
            if not path or not start.snapshot or path in start.snapshot.manifest.seen:
                return False
            if reason := start.snapshot.manifest.hides(path):
                return reason in STORED_ON_DEMAND
            return workspace.may_be_ignored(path)

        if ready := is_wanted() and [each for each in start.checkpoints if each.state == "ready"]:
            async with self._recovery.lock(workspace) as locked:
                if is_wanted() and path and start.snapshot:
                    start.snapshot = await locked.supplement(
                        start.snapshot, [path], describe(ready), start.moment
                    )
                    self._core.catalog.checkpoints.supplement(ready, start.snapshot.id, start.snapshot.tree)

    async def _end(self, work: _Work) -> None:
        workspace = work.workspace
        try:
            async with self._recovery.lock(workspace) as locked:
                before = self._leases.workers(workspace.root)
                self._leases.remove(work.lease)
                if not (work.lease.worker and self._enabled):
                    return
                await let_answer_leave()
                snapshot = await self._checkpoints.automatic_snapshot(locked, confirm=False)
                # So that the timeline has both ends of what the tools did to paths that are left out:
                # those that they named, and the parts of an ignored database that has grown large.
                began = [start.snapshot.manifest for start in work.starts if start.snapshot]
                named = {path for each in began for path in each.seen}
                parts = {path for each in snapshot.manifest.databases for path in members(each)}
                named.update(*(parts & each.ignored for each in began))
                if hidden := snapshot.manifest.hidden_among(named):
                    snapshot = await locked.supplement(snapshot, sorted(hidden))
                self._checkpoints.record(locked, [], snapshot, before, self._leases.workers(workspace.root))
                store = await locked.open_store()
            await catch_up(self._core.catalog, store, workspace.id)
        except TakebackError:
            pass  # It has been reported, and the next mark shows that this work ended unmarked.
        finally:
            if work.lease in self._leases.mine:
                self._leases.remove(work.lease)
