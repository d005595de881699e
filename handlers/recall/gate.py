"""Holds a tool that can write until all before it is stored, and notes when it ran."""

import os
import sqlite3
import time
from contextlib import suppress

import anyio

from dsh_takeback.adapters.events import ToolAboutToRun, ToolEnded, ToolEvent
from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.adapters.system.locations import real
from dsh_takeback.handlers.core.catalog.records import StepRecord
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.errors import TakebackError
from dsh_takeback.handlers.core.processes import Leases, ToolRun
from dsh_takeback.handlers.recall.additions import Additions
from dsh_takeback.handlers.recall.authors import UNKNOWN
from dsh_takeback.handlers.recall.checkpoints import Checkpoints
from dsh_takeback.handlers.recall.marking import Marker
from dsh_takeback.handlers.recall.recovery import Recovery
from dsh_takeback.handlers.recall.work import Start, Turn, Work
from dsh_takeback.handlers.store.paths import is_outside, path_of

_ONE_RUN_NS = 100_000_000
"""Tools of a step that follow each other within this time get no mark between them."""
_PAUSE_SECONDS = 0.15
"""With no next step or tool within this time, something waits: a question, an approval or a slow tool."""


class Gate:
    def __init__(
        self, core: Core, leases: Leases, checkpoints: Checkpoints, recovery: Recovery, marker: Marker
    ) -> None:
        self._settings = core.settings
        self._catalog = core.catalog
        self._leases = leases
        self._checkpoints = checkpoints
        self._recovery = recovery
        self._marker = marker
        self._additions = Additions(core.catalog, core.problems, checkpoints, recovery)
        self._unsettled: dict[Start, tuple[Work, Turn]] = {}

    def close(self, work: Work) -> Start:
        """Until the start that it gives has settled."""
        start = work.turn.latest = Start()
        work.turn.has_written = False
        self._unsettled[start] = work, work.turn
        return start

    def settle(self, start: Start, failure: Notice | None) -> None:
        """Only the first call counts: a snapshot that a tool has overtaken stays failed."""
        if start in self._unsettled:
            _, turn = self._unsettled.pop(start)
            start.failure = failure
            start.settled.set()
            if failure:
                self._checkpoints.fail(start.checkpoints, failure)
            self._record_steps(turn, start)

    async def admit(self, work: Work, event: ToolAboutToRun) -> None:
        turn = work.turn
        start = turn.latest
        assert start
        if event.opens_step:
            start.step_ids.append(event.step_id)
            if start.settled.is_set():
                self._record_steps(turn, start)
        if event.effect == "reads":
            return
        tool = _run_of(event)
        if (before_approval := work.running.pop(event.call_id, None)) in work.lease.tools:
            work.lease.tools.remove(before_approval)
        if event.effect == "writes":
            work.running[event.call_id] = tool
        turn.has_written = turn.has_worked = True
        timeout = self._settings.read().gate_timeout_ms
        try:
            with anyio.move_on_after(timeout / 1000):
                for each in [each for each, (owner, _) in self._unsettled.items() if owner is work]:
                    each.awaited.set()
                    await each.settled.wait()
                if not start.failure:
                    await self._prepare_for(tool, event, work, turn, start)
                return
            self._overtake(work, timeout)
        finally:
            # It has gone from there if the person cancelled meanwhile.
            if work.running.get(event.call_id) is tool:
                work.lease.tools.append(tool)
                self._leases.save()

    def tool_ended(self, work: Work, event: ToolEnded) -> None:
        if event.effect != "writes":
            return
        if (tool := work.running.pop(event.call_id, None)) is None:
            work.lease.tools.append(tool := _run_of(event))  # It passed while the sidecar was down.
        tool.ended_ns = (event.time + 1) * 1_000_000
        work.turn.has_written = True
        work.note_jobs()
        self._leases.save()

    async def mark_if_paused(self, work: Work, turn: Turn) -> None:
        """After a tool: what it left is marked before the person, who may now be asked, adds to it."""
        start, tools = turn.latest, list(work.lease.tools)
        await anyio.sleep(_PAUSE_SECONDS)
        is_paused = work.turn is turn and turn.latest is start and work.lease.tools == tools
        if is_paused and start and start.mark and not (start.failure or work.running):
            with suppress(TakebackError):
                await self._mark(None, work, turn, always=True)

    def _overtake(self, work: Work, timeout: int) -> None:
        too_slow = notice(
            "timeout", "A tool had to run before the checkpoint was complete, after {ms} ms.", ms=timeout
        )
        # Those of other turns too: the tool may change what their snapshots have yet to read.
        for start, (owner, _) in list(self._unsettled.items()):
            if owner.workspace is work.workspace:
                self.settle(start, too_slow)

    def _record_steps(self, turn: Turn, start: Start) -> None:
        step_ids, start.step_ids = start.step_ids, []
        # A step without a record says that it has no checkpoint.
        with suppress(sqlite3.Error):
            if not (message := step_ids and self._catalog.checkpoints.of_message(turn.worker)):
                return
            # It comes before its message among the checkpoints that hold what tools have named.
            rank = message.rank - 1 if turn.message else self._catalog.next_rank()
            with self._catalog.transaction(durable=False):
                for step_id in step_ids:
                    step = StepRecord(
                        id=step_id, checkpoint_id=message.id, time=start.moment.ns // 1_000_000, rank=rank
                    )
                    step.mark, step.reason = None if start.failure else start.mark, start.failure
                    self._catalog.steps.put(step)

    async def _prepare_for(
        self, tool: ToolRun, event: ToolEvent, work: Work, turn: Turn, start: Start
    ) -> None:
        path = tool.location and path_of(work.workspace.root, tool.location)
        with suppress(TakebackError):  # The tool's changes then count as of an unknown time.
            has_more = await self._additions.cover(event.folder, work, turn, start)
            mentioned = (path_of(work.workspace.root, real(os.fsencode(each))) for each in event.mentions)
            for each in filter(None, [path, *mentioned]):
                has_more |= await self._additions.store(each, work, turn, start)
            # The latest mark must have what was added, or the tool's change to it would show in no interval.
            latest = self._catalog.marks.last(workspace_id=work.workspace.id) if has_more else None
            if latest and latest.seq != start.mark:
                await self._mark(None, work, turn, always=True)
            elif tool in work.running.values() and not (
                _follows_another(tool, work) or work.workspace.is_quiet()
            ):
                await self._mark(path, work, turn, always=False)
            tool.worker = turn.workers.setdefault(tool.step_id, turn.worker) if tool.step_id else turn.worker

    async def _mark(self, path: bytes | None, work: Work, turn: Turn, *, always: bool) -> None:
        """What changed while the model thought is marked before the tool can add to it."""
        async with self._recovery.lock(work.workspace) as locked:
            began = self._marker.begin(work, work.lease.worker)
            snapshot = await (
                locked.amended([path])
                if path and not (work.workspace.is_hinted or is_outside(path))
                else self._checkpoints.automatic_snapshot(locked, confirm=False, churn=turn.churn)
            )
            if always or locked.has_unmarked_changes:
                await self._marker.record(locked, work, turn, began, snapshot, is_within_turn=True)


def _run_of(event: ToolEvent) -> ToolRun:
    return ToolRun(UNKNOWN, event.step_id, real(os.fsencode(event.writes)) if event.writes else None)


def _follows_another(tool: ToolRun, work: Work) -> bool:
    """Without a hint, the mark before a tool that names a file has looked at that file alone."""
    since = time.time_ns() - _ONE_RUN_NS
    return any(
        (other.step_id, other.worker != UNKNOWN) == (tool.step_id, True)
        and (other.location is None or work.workspace.is_hinted)
        and not 0 < other.ended_ns < since
        for other in work.lease.tools
    )
