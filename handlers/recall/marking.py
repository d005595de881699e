"""Marks the timeline during a session's work."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.processes import Leases
from dsh_takeback.handlers.recall.checkpoints import Checkpoints
from dsh_takeback.handlers.recall.work import Turn, Work
from dsh_takeback.handlers.scan.databases import members
from dsh_takeback.handlers.store.descriptions import describe
from dsh_takeback.handlers.store.manifest import Snapshot
from dsh_takeback.handlers.workspaces.locked import Locked


class Began(NamedTuple):
    """How things stood when a snapshot began."""

    ns: int
    workers: list[str]
    had_jobs: bool


class Marker:
    def __init__(self, leases: Leases, checkpoints: Checkpoints) -> None:
        self._leases = leases
        self._checkpoints = checkpoints

    def begin(self, work: Work, worker: str) -> Began:
        """Under the lock, before the snapshot. `worker` is the session's from here on."""
        # The host gives a tool's end to the millisecond.
        ns = max([time.time_ns(), *(tool.ended_ns for tool in work.lease.tools)])
        began = Began(ns, self._leases.workers(work.lease.root), work.has_jobs)
        if work.lease.worker != worker:
            work.lease.worker = worker
            self._leases.save()
        return began

    async def record(
        self,
        locked: Locked,
        work: Work,
        turn: Turn,
        began: Began,
        snapshot: Snapshot,
        pending: Sequence[Checkpoint] = (),
        *,
        is_within_turn: bool,
    ) -> tuple[Snapshot, int | None]:
        """Gives the snapshot as it was recorded, and the mark's number."""
        if hidden := snapshot.manifest.hidden_among(_followed(turn, snapshot)):
            snapshot = await locked.supplement(
                snapshot, sorted(hidden), describe(pending) if pending else b""
            )
        mark = self._checkpoints.mark(locked, snapshot, began.workers, self._leases.workers(locked.root))
        mark.is_within_turn = is_within_turn
        mark.version = work.lease.session_id if turn.has_worked else None
        for own in turn.message.checkpoints if turn.message else ():
            mark.checkpoint_id = own.id if own.state == "ready" else mark.checkpoint_id
        self._checkpoints.record(locked, pending, mark)
        work.forget_tools_before(began.ns, snapshot.manifest.deferred)
        work.lease.had_jobs &= began.had_jobs or work.has_jobs
        self._leases.save()
        return snapshot, mark.seq


def _followed(turn: Turn, snapshot: Snapshot) -> set[bytes]:
    """The timeline needs both ends of what tools do to paths that are left out.

    Those are the paths that they named, and the parts of an ignored database that has grown large.
    """
    parts = {path for each in snapshot.manifest.databases for path in members(each)}
    first = turn.message and turn.message.snapshot
    return turn.named | (set(filter(first.manifest.is_ignored, parts)) if first else set())
