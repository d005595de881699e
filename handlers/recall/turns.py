"""Follows the agents' work: a checkpoint for each message and each step, and a mark at a turn's end."""

import os
import time
from collections.abc import Collection
from contextlib import ExitStack, suppress
from functools import partial

import anyio

from dsh_takeback.adapters import events
from dsh_takeback.adapters.host import Host
from dsh_takeback.adapters.notice import HostError, notice
from dsh_takeback.handlers.core.context import Core, InBackground, let_answer_leave
from dsh_takeback.handlers.core.errors import TakebackError, explain
from dsh_takeback.handlers.core.ids import new_id
from dsh_takeback.handlers.core.processes import Lease
from dsh_takeback.handlers.recall.additions import note_folder_of
from dsh_takeback.handlers.recall.attribution import catch_up
from dsh_takeback.handlers.recall.checkpoints import Checkpoints, interrupted
from dsh_takeback.handlers.recall.gate import Gate
from dsh_takeback.handlers.recall.marking import Marker
from dsh_takeback.handlers.recall.recovery import Recovery
from dsh_takeback.handlers.recall.wire import CheckpointPending, Forked, StepsChanged
from dsh_takeback.handlers.recall.work import Start, Turn, Work
from dsh_takeback.handlers.scan.churn import Churn
from dsh_takeback.handlers.scan.supplement import Moment
from dsh_takeback.handlers.store.descriptions import describe
from dsh_takeback.handlers.workspaces.locked import Locked
from dsh_takeback.handlers.workspaces.over_budget import mention_over_budget
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace

_REQUEST_SECONDS = 0.1
"""For DSH to send its request to the model."""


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
        self._marker = Marker(self._leases, checkpoints)
        self._gate = Gate(core, self._leases, checkpoints, recovery, self._marker)
        self._by_session: dict[str, Work] = {}

    async def handle(self, event: events.SessionEvent) -> None:
        """Each branch notes what later events need before it first waits, and then queues for the lock."""
        work = self._by_session.get(event.session_id)
        match event:
            case events.WorkStarted():
                self._work(event)
            case events.MessageSent():
                await self._checkpoint(self._work(event), event)
            case events.StepStarted() if work and self._needs_snapshot(work):
                await self._snapshot(work, work.turn, self._gate.close(work))
            case events.ToolAboutToRun():
                await self._admit(self._work(event), event)
            case events.ToolEnded() if work:
                self._gate.tool_ended(work, event)
                if event.effect == "writes":
                    self._in_background(partial(self._gate.mark_if_paused, work, work.turn))
            case events.WorkChanged() if work:
                await self._change(work, event)
            case events.WorkEnded() if work:
                del self._by_session[event.session_id]
                await self._end(work, is_over=True)
            case events.SessionForked():
                self._core.publish(Forked(event.session_id, event.parent_id))
            case events.SessionOpened():
                await self._warm_up(self._workspaces.at(event.cwd))

    @property
    def _enabled(self) -> bool:
        return self._core.settings.read().snapshot_enabled

    def _work(self, event: events.SessionEvent) -> Work:
        if event.session_id not in self._by_session:
            workspace = self._workspaces.at(event.cwd)
            work = self._by_session[event.session_id] = Work(
                workspace, Lease(workspace.root, event.session_id)
            )
            self._leases.add(work.lease)
        return self._by_session[event.session_id]

    async def _warm_up(self, workspace: Workspace) -> None:
        if self._enabled and not workspace.is_warm and os.path.isdir(workspace.root):
            with suppress(TakebackError):
                async with self._recovery.lock(workspace) as locked:
                    await self._checkpoints.automatic_snapshot(locked)

    async def _checkpoint(self, work: Work, event: events.MessageSent) -> None:
        """The way of a checkpoint: a pending row, then a snapshot under the lock. Tools wait for it."""
        turn = work.turn
        start = turn.message = self._gate.close(work)
        turn.worker, turn.has_worked, turn.churn = event.message_ids[-1], True, Churn()
        await self._snapshot(work, turn, start, event)

    def _add_pending(self, work: Work, start: Start, event: events.MessageSent) -> None:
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
        if event.late:
            installing = notice("interrupted", "dsh-takeback was still installing when a tool had to run.")
            self._checkpoints.fail(
                start.checkpoints, installing if event.late == "installing" else interrupted()
            )

    def _needs_snapshot(self, work: Work) -> bool:
        """Steps share one while they only read, unless something else is seen to have changed files."""
        latest, workspace = work.turn.latest, work.workspace
        if not latest or latest.failure or work.turn.has_written or work.running:
            return True
        return latest.settled.is_set() and workspace.is_hinted and not workspace.is_quiet()

    async def _snapshot(
        self, work: Work, turn: Turn, start: Start, event: events.MessageSent | None = None
    ) -> None:
        failure = None
        try:
            if event:
                self._add_pending(work, start, event)
                note_folder_of(self._core.catalog, work, turn, event.folder, None)
            if self._enabled:
                await self._take_and_record(work, turn, start, turn.worker if event else None)
            else:
                failure = notice("disabled", "Checkpoints were turned off.")
        except Exception as cause:
            failure = explain(cause).notice
            if not isinstance(cause, TakebackError):
                raise
        finally:
            self._gate.settle(start, failure)
        if start.mark and not event:
            await self._catch_up(work)

    async def _take_and_record(self, work: Work, turn: Turn, start: Start, message_id: str | None) -> None:
        if not turn.worker:
            # A scheduled task or a goal goes on from the latest message.
            held = (await self._host.conversation(work.lease.session_id)).message_ids
            turn.worker = turn.worker or (held[-1] if held else new_id())
        async with self._recovery.lock(work.workspace) as locked:
            turn.churn.next_step()
            if message_id:
                await self._take_for_messages(locked, work, turn, start, message_id)
            else:
                await self._take_for_step(locked, work, turn, start)

    async def _take_for_messages(
        self, locked: Locked, work: Work, turn: Turn, start: Start, worker: str
    ) -> None:
        pending = [checkpoint for checkpoint in start.checkpoints if checkpoint.state == "pending"]
        # If the snapshot then fails, the next mark shows that work began unmarked.
        began = self._marker.begin(work, worker)
        start.moment = Moment(began.ns)
        snapshot = await self._checkpoints.automatic_snapshot(locked, describe(pending) if pending else b"")
        is_concurrent = len(self._leases.workers(locked.root)) > 1 or await self._has_subagents(
            work, began.workers
        )
        for checkpoint in pending:
            checkpoint.concurrent = is_concurrent
            # Earlier checkpoints take a folder that the session has moved to from the first that holds it.
            checkpoint.supplemented = bool(snapshot.manifest.roots)
        start.snapshot, start.mark = await self._marker.record(
            locked, work, turn, began, snapshot, pending, is_within_turn=False
        )
        mention_over_budget(self._core, locked, snapshot.manifest)

    async def _take_for_step(self, locked: Locked, work: Work, turn: Turn, start: Start) -> None:
        """With a hint, what the tools left is marked at once, before the person can add to it.

        The scan that confirms it follows a moment later. At once, it made each step take 7 ms longer.
        """
        start.moment = Moment(time.time_ns())
        for confirm in (False, True) if work.workspace.is_hinted else (True,):
            if start.mark:
                with anyio.move_on_after(_REQUEST_SECONDS):
                    await start.awaited.wait()
            began = self._marker.begin(work, turn.worker)
            snapshot = await self._checkpoints.automatic_snapshot(locked, confirm=confirm, churn=turn.churn)
            if not start.mark or locked.has_unmarked_changes:
                start.snapshot, start.mark = await self._marker.record(
                    locked, work, turn, began, snapshot, is_within_turn=True
                )

    async def _has_subagents(self, work: Work, at_work: Collection[str]) -> bool:
        with suppress(HostError):
            activity = await self._host.activity() if at_work else ()
            return any(
                each.session_id == work.lease.session_id and each.kind == "subagent" for each in activity
            )
        return False

    async def _admit(self, work: Work, event: events.ToolAboutToRun) -> None:
        if event.effect != "reads" and not work.turn.message:
            await self._stop_if_abandoned(event.session_id)
        if not work.turn.latest:
            self._in_background(partial(self._snapshot, work, work.turn, self._gate.close(work)))
        await self._gate.admit(work, event)

    async def _stop_if_abandoned(self, session_id: str) -> None:
        """The end of a job that a recall left running wakes the agent whose work was taken back."""
        catalog = self._core.catalog
        recall = catalog.operations.last(session_id=session_id, scope="both", state="done", undone=False)
        if not (recall and recall.left_jobs):
            return
        message = catalog.checkpoints.last(session_id=session_id, kind="message")
        returned = catalog.operations.last(result_session_id=session_id, state="done")
        if all(each.rank < recall.rank for each in (message, returned) if each):
            with suppress(HostError):
                await self._host.stop(session_id, leave_jobs=True)
                told = notice(
                    "woken",
                    "A background job has ended, and woke the agent of a conversation that was taken back. "
                    "That agent was stopped before it changed any file.",
                )
                self._core.problems.report(f"woken:{session_id}", told)

    async def _change(self, work: Work, event: events.WorkChanged) -> None:
        had_agents, work.lease.has_agents, work.has_jobs = work.lease.has_agents, event.agents, event.jobs
        work.note_jobs()
        self._leases.save()
        if had_agents and not event.agents:
            await self._end(work, is_over=False)

    async def _end(self, work: Work, *, is_over: bool) -> None:
        """Of a turn, whatever jobs go on, or with `is_over` of the last of all work."""
        turn = work.end_turn()
        with ExitStack() as ending:
            if is_over:
                ending.callback(self._leases.remove, work.lease)
            if not (turn.latest or work.lease.worker or work.lease.had_jobs):
                return
            # A failure has been reported, and the next mark shows that this work ended unmarked.
            with suppress(TakebackError):
                async with self._recovery.lock(work.workspace) as locked:
                    needs_mark = work.lease.worker or work.lease.had_jobs
                    began = self._marker.begin(work, "")
                    if needs_mark and self._enabled:
                        await let_answer_leave()
                        snapshot = await self._checkpoints.automatic_snapshot(locked, confirm=False)
                        await self._marker.record(locked, work, turn, began, snapshot, is_within_turn=False)
                    ending.close()  # Whoever gets the lock next must not find this work in the way.
                await self._catch_up(work)

    async def _catch_up(self, work: Work) -> None:
        if store := await work.workspace.find_store():
            await catch_up(self._core.catalog, store, work.workspace.id)
            self._core.publish(StepsChanged(work.lease.session_id))
