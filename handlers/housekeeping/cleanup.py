"""Clean-up: applies the limits, and removes from the disk what nothing refers to any more."""

from contextlib import AbstractContextManager

import anyio.lowlevel

from dsh_takeback.adapters.notice import notice
from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.ids import DAY_MS, HOUR_MS, now
from dsh_takeback.handlers.housekeeping import limits
from dsh_takeback.handlers.housekeeping.failures import Failures
from dsh_takeback.handlers.housekeeping.orphans import Orphans
from dsh_takeback.handlers.housekeeping.relocation import relocate, sweep_roots
from dsh_takeback.handlers.housekeeping.room import ROOM_MADE, Room
from dsh_takeback.handlers.housekeeping.wire import Cleaned, StorageChanged
from dsh_takeback.handlers.store.packs import raw_packs
from dsh_takeback.handlers.workspaces import compaction
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace

_SWEPT = "last-sweep"


class CleanUp:
    """One run. A `thorough` one does all that there is to do, and any other only what is due."""

    def __init__(
        self,
        core: Core,
        workspaces: Workspaces,
        orphans: Orphans,
        failures: Failures,
        *,
        thorough: bool,
    ) -> None:
        self._core = core
        self._catalog = core.catalog
        self._workspaces = workspaces
        self._orphans = orphans
        self._failures = failures
        self._thorough = thorough
        self._result = Cleaned()
        self.due: list[int] = []
        """The times at which there will be more to do, even if nothing happens."""
        if thorough:
            failures.forget()

    async def run(self) -> Cleaned:
        await self._workspaces.git()
        if broken := self._core.settings.broken:
            self._result.failed.append(
                notice(
                    "refused", "No limit was applied, since the settings are broken: {cause}", cause=broken
                )
            )
        with self._attempt():
            self._result.freed += await sweep_roots(self._core, self._workspaces.roots)
        if self._thorough or not 0 <= now() - (self._catalog.fact(_SWEPT) or 0) < DAY_MS:
            self._core.problems.resolve(ROOM_MADE)
            await self._drop_orphans()
        # A plan lasts half an hour. One made before the clock was set back would seem to last longer.
        self._catalog.pins.end_by(now() + HOUR_MS)
        for workspace in self._failures.rested(await self._workspaces.all()):
            await anyio.lowlevel.checkpoint()
            with self._attempt(workspace):
                await self._tend(workspace)
        with self._attempt():
            await Room(self._core, self._workspaces, self._failures, self._result).make()
        if self._result.freed or self._result.dropped:
            self._core.publish(StorageChanged())
        return self._result

    def _attempt(self, workspace: Workspace | None = None) -> AbstractContextManager[None]:
        return self._failures.contained(self._result, workspace)

    def _totals(self) -> tuple[int, int]:
        count = sum(self._catalog.checkpoints.ready_counts().values())
        return sum(compaction.store_sizes(self._catalog).values()), count

    async def _drop_orphans(self) -> None:
        with self._attempt():
            size, count = self._totals()
            if gap := await self._orphans.drop():
                self._result.warnings.append(
                    notice(
                        "refused",
                        "Checkpoints of removed sessions were kept, since not every session could be read: "
                        "{cause}",
                        cause=gap,
                    )
                )
            size_after, count_after = self._totals()
            self._result.freed += max(0, size - size_after)
            self._result.dropped += max(0, count - count_after)
        self._catalog.set_fact(_SWEPT, now())

    async def _tend(self, workspace: Workspace) -> None:
        store = await workspace.find_store()
        if store and not store.path.exists():
            # Raises if its disk is unplugged, and otherwise has its messages say that it was removed.
            async with workspace.lock() as locked:
                store = await locked.open_store()
        if store is None:
            return
        settings = self._core.settings.read()
        if not self._core.settings.broken:
            await self._apply_limits(workspace)
        if not compaction.is_tidy(self._catalog, workspace, store):
            compacted = compaction.last_compacted(store)
            stale_at = compacted + settings.gc_hours * HOUR_MS
            # A time that lies well ahead shows that the clock has been set back, and tells nothing.
            if self._thorough or (settings.gc_hours and not compacted - HOUR_MS <= now() < stale_at):
                await self._compact(workspace)
            elif settings.gc_snaps and len(raw_packs(store)) >= settings.gc_snaps:
                await self._compact(workspace, hasty=True)
            elif settings.gc_hours:
                self.due.append(stale_at)
        if store.path.parent != self._workspaces.roots.current() and not self._core.settings.broken:
            await relocate(self._core, self._workspaces.roots, workspace)
            self._core.publish(StorageChanged())
            self._wake_when_plans_end(workspace)

    async def _apply_limits(self, workspace: Workspace) -> None:
        settings = self._core.settings.read()
        if not (settings.retention_days or settings.max_snapshots_per_workspace):
            return
        if limits.past_limits(self._droppable(workspace), settings):
            async with workspace.lock() as locked:
                for reason, ids in limits.past_limits(self._droppable(workspace), settings):
                    locked.drop_checkpoints(ids, reason)
                    self._result.dropped += len(ids)
        if settings.retention_days and (left := self._droppable(workspace)):
            self.due.append(min(each.time for each in left) + settings.retention_days * DAY_MS)
        self._wake_when_plans_end(workspace)

    def _wake_when_plans_end(self, workspace: Workspace) -> None:
        self.due += {pin.until + 1 for pin in self._catalog.pins.live(workspace_id=workspace.id)}

    def _droppable(self, workspace: Workspace) -> list[Checkpoint]:
        return limits.droppable(self._catalog, workspace.id, self._workspaces.leases.workers(workspace.root))

    async def _compact(self, workspace: Workspace, *, hasty: bool = False) -> None:
        self._result.freed += await compaction.compact(
            self._core, workspace, keep_warm=True, hasty=hasty, may_leave_some=True
        )
