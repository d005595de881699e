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
from dsh_takeback.adapters.notice import HostError, notice
from dsh_takeback.handlers.core.context import Context, let_answer_leave
from dsh_takeback.handlers.core.errors import TakebackError, explain
from dsh_takeback.handlers.core.ids import new_id
from dsh_takeback.handlers.core.leases import Lease
from dsh_takeback.handlers.core.records import Checkpoint
from dsh_takeback.handlers.recall.checkpoints import Checkpoints, interrupted
from dsh_takeback.handlers.recall.wire import CheckpointPending, Forked
from dsh_takeback.handlers.scan.databases import members
from dsh_takeback.handlers.scan.supplement import Moment
from dsh_takeback.handlers.store.descriptions import describe
from dsh_takeback.handlers.store.manifest import STORED_ON_DEMAND, Snapshot
from dsh_takeback.handlers.store.paths import relative
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace


@dataclass(eq=False)
class _Step:
    """The messages that left the inbox together, which share a snapshot."""

    checkpoints: list[Checkpoint]
    settled: anyio.Event = field(default_factory=anyio.Event)
    snapshot: Snapshot | None = None
    moment: Moment | None = None


@dataclass
class _Work:
    workspace: Workspace
    lease: Lease
    steps: list[_Step] = field(default_factory=list)


class WorkTracker:
    def __init__(self, context: Context, workspaces: Workspaces, checkpoints: Checkpoints) -> None:
        self._context = context
        self._workspaces = workspaces
        self._leases = workspaces.leases
        self._checkpoints = checkpoints
        self._by_session: dict[str, _Work] = {}
        self._unsettled: dict[_Step, Workspace] = {}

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
                self._context.publish(Forked(event.session_id, event.parent_id))
            case SessionOpened():
                await self._warm_up(self._workspaces.at(event.cwd))

    @property
    def _enabled(self) -> bool:
        return self._context.settings.current.snapshot_enabled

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
                async with workspace.locked():
                    await self._checkpoints.automatic_snapshot(workspace)

    async def _checkpoint(self, work: _Work, event: MessageSent) -> None:
        step = _Step([])
        work.steps.append(step)
        with self._settling(work, step):
            self._begin(work, step, event)
            if event.late:
                self._checkpoints.fail(step.checkpoints, interrupted())
            elif not self._enabled:
                self._checkpoints.fail(step.checkpoints, notice("disabled", "Checkpoints were turned off."))
            if self._enabled:
                await self._mark_start(work, step, event.message_ids[-1])

    def _begin(self, work: _Work, step: _Step, event: MessageSent) -> None:
        catalog = self._context.catalog
        catalog.follow_replacement()
        with catalog.transaction(durable=False):
            for message_id in event.message_ids:
                # After a restart a message may be told twice. What its checkpoint became then stands.
                if not catalog.checkpoints.first("message_id = ?", message_id):
                    checkpoint = self._checkpoints.new(work.workspace, "message", event.session_id)
                    checkpoint.message_id = checkpoint.held_by = message_id
                    checkpoint.owner = self._leases.owner
                    step.checkpoints.append(checkpoint)
                    catalog.checkpoints.put(checkpoint)
        for checkpoint in step.checkpoints:
            self._context.publish(CheckpointPending(event.session_id, checkpoint.id, checkpoint.message_id))

    @contextmanager
    def _settling(self, work: _Work, step: _Step) -> Iterator[None]:
        self._unsettled[step] = work.workspace
        try:
            yield
        except Exception as failure:
            self._checkpoints.fail(step.checkpoints, explain(failure).notice)
            if not isinstance(failure, TakebackError):
                raise
        finally:
            del self._unsettled[step]
            step.settled.set()

    async def _mark_start(self, work: _Work, step: _Step, worker: str) -> None:
        workspace = work.workspace
        async with workspace.locked():
            before = self._leases.workers(workspace.root)
            # Also if the snapshot then fails: the next mark shows that work began unmarked.
            work.lease.worker = worker
            self._leases.save()
            pending = [checkpoint for checkpoint in step.checkpoints if checkpoint.state == "pending"]
            step.moment = Moment(time.time_ns())
            snapshot = await self._checkpoints.automatic_snapshot(
                workspace, describe(pending) if pending else b""
            )
            after = self._leases.workers(workspace.root)
            for checkpoint in pending:
                checkpoint.concurrent = len(after) > 1 or await self._has_background_work(work)
            self._checkpoints.record(workspace, pending, snapshot, before, after)
            step.snapshot = snapshot

    async def _has_background_work(self, work: _Work) -> bool:
        if len(work.steps) > 1:
            with suppress(HostError):
                activity = await self._context.host.activity()
                return any(
                    each.session_id == work.lease.session_id and each.kind != "turn" for each in activity
                )
        return False

    async def _gate(self, work: _Work, event: ToolAboutToRun) -> None:
        if not work.steps and self._enabled:
            work.steps.append(unprompted := _Step([]))
            self._context.in_background(lambda: self._mark_unprompted(work, unprompted))
        steps = list(work.steps)
        timeout = self._context.settings.current.gate_timeout_ms
        with anyio.move_on_after(timeout / 1000):
            for step in steps:
                await step.settled.wait()
            if event.writes and steps:
                await self._record_ignored(work.workspace, steps[-1], event.writes)
            return
        too_slow = notice(
            "timeout", "A tool had to run before the checkpoint was complete, after {ms} ms.", ms=timeout
        )
        # Those of earlier turns too: the tool may change what their snapshots have yet to read.
        for step in [step for step, workspace in self._unsettled.items() if workspace is work.workspace]:
            step.settled.set()
            self._checkpoints.fail(step.checkpoints, too_slow)

    async def _mark_unprompted(self, work: _Work, step: _Step) -> None:
        """A scheduled task or a goal goes on from the latest message."""
        with self._settling(work, step):
            conversation = await self._context.host.conversation(work.lease.session_id)
            await self._mark_start(
                work, step, conversation.message_ids[-1] if conversation.message_ids else new_id()
            )

    async def _record_ignored(self, workspace: Workspace, step: _Step, location: str) -> None:
        """A tool is about to write there, so keep the path even if the ignore rules would hide it."""
        path = relative(workspace.root, os.path.realpath(os.fsencode(location)))

        def is_wanted() -> bool:
            if not path or not step.snapshot or path in step.snapshot.manifest.seen:
                return False
            if reason := step.snapshot.manifest.hides(path):
                return reason in STORED_ON_DEMAND
            return workspace.may_be_ignored(path)

        if ready := is_wanted() and [each for each in step.checkpoints if each.state == "ready"]:
            async with workspace.locked():
                if is_wanted() and path and step.snapshot:
                    step.snapshot = await workspace.supplement(
                        step.snapshot, [path], describe(ready), step.moment
                    )
                    self._replace_snapshot(ready, step.snapshot)

    def _replace_snapshot(self, checkpoints: list[Checkpoint], snapshot: Snapshot) -> None:
        catalog = self._context.catalog
        with catalog.transaction():
            for checkpoint in checkpoints:
                where = "id = ? AND state = 'ready'"
                catalog.checkpoints.update(where, checkpoint.id, snapshot_id=snapshot.id, supplemented=True)
                catalog.marks.update("seq = ?", checkpoint.mark, snapshot_id=snapshot.id, tree=snapshot.tree)

    async def _end(self, work: _Work) -> None:
        workspace = work.workspace
        try:
            async with workspace.locked():
                before = self._leases.workers(workspace.root)
                self._leases.remove(work.lease)
                if not (work.lease.worker and self._enabled):
                    return
                await let_answer_leave()
                snapshot = await self._checkpoints.automatic_snapshot(workspace, confirm=False)
                # So that the timeline has both ends of what the tools did to paths that are left out:
                # those that they named, and the parts of an ignored database that has grown large.
                began = [step.snapshot.manifest for step in work.steps if step.snapshot]
                named = {path for each in began for path in each.seen}
                parts = {path for each in snapshot.manifest.databases for path in members(each)}
                named.update(*(parts & each.ignored for each in began))
                if hidden := snapshot.manifest.hidden_among(named):
                    snapshot = await workspace.supplement(snapshot, sorted(hidden))
                self._checkpoints.record(
                    workspace, [], snapshot, before, self._leases.workers(workspace.root)
                )
                store = await workspace.store()
            await self._checkpoints.timeline.catch_up(store, workspace.id)
        except TakebackError:
            pass  # It has been reported, and the next mark shows that this work ended unmarked.
        finally:
            if work.lease in self._leases.mine:
                self._leases.remove(work.lease)
