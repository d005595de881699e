"""Keeps `maxStoreBytes` during steady work, which leaves no quiet moment: a snapshot waits for room."""

import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NamedTuple

import anyio
import anyio.lowlevel

from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.housekeeping.failures import Failures
from dsh_takeback.handlers.housekeeping.room import HEADROOM, Room
from dsh_takeback.handlers.housekeeping.shares import excesses
from dsh_takeback.handlers.housekeeping.wire import Cleaned, StorageChanged
from dsh_takeback.handlers.store.packs import bytes_needed
from dsh_takeback.handlers.workspaces import compaction
from dsh_takeback.handlers.workspaces.locked import Locked
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.sizes import CROWDED, measure_sizes
from dsh_takeback.handlers.workspaces.workspace import Workspace

_NOTABLE_HISTORY = 0.2
"""Of the limit. A workspace that keeps more than this beside its present state can be refused."""
_LOCK_WAIT_SECONDS = 1
_RETRY_SECONDS = 60
_NOTABLE_CHANGE = 0.02


class _Stuck(NamedTuple):
    """The outcome of an attempt that did not make room."""

    limit: int
    total: int
    until: float
    refused: bool

    def still_holds(self, limit: int, total: int) -> bool:
        is_alike = limit == self.limit and abs(total - self.total) <= total * _NOTABLE_CHANGE
        return is_alike and time.monotonic() < self.until


class Pressure:
    def __init__(self, core: Core, workspaces: Workspaces) -> None:
        self._core = core
        self._workspaces = workspaces
        self._stuck: dict[str, _Stuck] = {}

    async def relieve(self, workspace: Locked) -> None:
        """Raises if its next snapshot would only fill the disk."""
        core, limit = self._core, self._core.settings.read().max_store_bytes
        total = sum(measure_sizes(core.catalog).values())
        if core.settings.broken or total <= limit * CROWDED:
            return
        stuck = self._stuck.get(workspace.id)
        if not (stuck and stuck.still_holds(limit, total)):
            room = _UrgentRoom(core, self._workspaces, workspace)
            await room.make()
            core.publish(StorageChanged())
            total = sum(measure_sizes(core.catalog).values())
            if total <= limit * CROWDED:
                self._stuck.pop(workspace.id, None)
                return
            stuck = _Stuck(limit, total, time.monotonic() + _RETRY_SECONDS, await room.is_filled_by_caller())
            if core.catalog.workspaces.get(workspace.id):
                self._stuck[workspace.id] = stuck
        if stuck.refused:
            raise Refused(
                "{workspace} gets no checkpoints for now: the store is well past maxStoreBytes, and no limit "
                "may drop what is left. Delete checkpoints in the storage manager, or raise the limit.",
                workspace=workspace.name,
            )


class _UrgentRoom(Room):
    """One run, while `caller` waits. It does no more than it must."""

    _long = False

    def __init__(self, core: Core, workspaces: Workspaces, caller: Locked) -> None:
        # A store whose clean-up failed earlier gets no rest from this, or it could grow freely meanwhile.
        super().__init__(core, workspaces, Failures(core.problems), Cleaned())
        self._caller = caller
        # Most of the time for which a tool waits is left for dropping, and for the snapshot itself.
        self._compress_until = time.monotonic() + core.settings.read().gate_timeout_ms / 1000 / 4

    async def is_filled_by_caller(self) -> bool:
        """With its history. One whose files are just larger than the limit gains nothing by a refusal."""
        if self._caller.id not in excesses(self._sizes(), self._limit):
            return False
        for workspace in self._reachable([self._caller.id]):
            with self._failures.contained(self._result, workspace):
                store = await self._caller.open_store()
                stored = store.snapshot_ids()
                everything = await bytes_needed(store, stored, long=False)
                present = await bytes_needed(store, self._present(workspace) & stored, long=False)
                return everything - present > self._limit * _NOTABLE_HISTORY
        return False

    def _must_drop(self) -> bool:
        return self._total() > self._limit * CROWDED

    def _has_room(self) -> bool:
        return self._total() <= self._limit * HEADROOM

    async def _compress(self, workspace: Workspace) -> None:
        def enough() -> bool:
            return time.monotonic() > self._compress_until or self._has_room()

        if not enough() and await self._is_untidy(workspace):
            await self._compact_until(workspace, enough, keep_warm=True)

    async def _remove_dropped(self, workspace: Workspace, *, keep_warm: bool) -> None:
        await self._compact_until(workspace, lambda: self._total() <= self._limit, keep_warm=keep_warm)

    async def _compact_until(
        self, workspace: Workspace, enough: Callable[[], bool], *, keep_warm: bool
    ) -> None:
        async with self._lock(workspace) as locked:
            if locked:
                await compaction.compact_until(self._core, workspace, locked, enough, keep_warm=keep_warm)

    @asynccontextmanager
    async def _lock(self, workspace: Workspace) -> AsyncIterator[Locked | None]:
        """Another workspace that is busy is passed over: it may be making room too, and wait for our lock."""
        if workspace.id != self._caller.id:
            with anyio.move_on_after(_LOCK_WAIT_SECONDS) as waiting:
                async with AsyncExitStack() as held:
                    try:
                        locked = await held.enter_async_context(workspace.lock())
                    except RuntimeError:
                        pass  # A new workspace holds the locks of those around it, for its first snapshot.
                    else:
                        await anyio.lowlevel.checkpoint_if_cancelled()
                        waiting.deadline = math.inf
                        yield locked
                        return
        yield self._caller if workspace.id == self._caller.id else None
