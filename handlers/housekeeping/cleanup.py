"""Clean-up: applies the limits, and removes from the disk what nothing refers to any more."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import anyio.lowlevel

from dsh_takeback.adapters.notice import HostError, Notice, notice
from dsh_takeback.handlers.core.errors import TakebackError, explain
from dsh_takeback.handlers.core.feature import Context
from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.core.problems import log_failure
from dsh_takeback.handlers.core.records import Checkpoint
from dsh_takeback.handlers.housekeeping import limits
from dsh_takeback.handlers.housekeeping.limits import DAY_MS, DROPPED
from dsh_takeback.handlers.housekeeping.orphans import Orphans
from dsh_takeback.handlers.housekeeping.relocation import relocate, sweep_roots
from dsh_takeback.handlers.housekeeping.wire import Cleaned, StorageChanged
from dsh_takeback.handlers.snapshots import compaction
from dsh_takeback.handlers.snapshots.compaction import disk_usage
from dsh_takeback.handlers.snapshots.store import Store
from dsh_takeback.handlers.snapshots.workspace import Workspace
from dsh_takeback.handlers.snapshots.workspaces import Workspaces

HOUR_MS = 3_600_000
_SWEPT = "last-sweep"
_SIZE_LIMIT = "store-limit"
_ROOM_MADE = "room-made"


class CleanUp:
    """One run. A `thorough` one does all that there is to do, and any other only what is due."""

    def __init__(
        self,
        context: Context,
        workspaces: Workspaces,
        orphans: Orphans,
        resting: dict[str, int],
        *,
        thorough: bool,
    ) -> None:
        """`resting` says until when a workspace whose clean-up failed is left alone."""
        self._context = context
        self._catalog = context.catalog
        self._workspaces = workspaces
        self._orphans = orphans
        self._resting = resting
        self._thorough = thorough
        self._result = Cleaned()
        self.due: list[int] = []
        """The times at which there will be more to do, even if nothing happens."""
        if thorough:
            resting.clear()

    async def run(self) -> Cleaned:
        await self._workspaces.git()
        if broken := self._context.settings.broken:
            self._result.failed.append(
                notice(
                    "refused", "No limit was applied, since the settings are broken: {cause}", cause=broken
                )
            )
        with self._attempt():
            self._result.freed += await sweep_roots(self._context, self._workspaces.roots)
        if self._thorough or not 0 <= now() - (self._catalog.fact(_SWEPT) or 0) < DAY_MS:
            self._context.problems.resolve(_ROOM_MADE)
            await self._drop_orphans()
        for workspace in await self._reachable():
            await anyio.lowlevel.checkpoint()
            with self._attempt(workspace):
                await self._tend(workspace)
        with self._attempt():
            while await self._make_room():
                pass
        if self._result.freed or self._result.dropped:
            self._context.publish(StorageChanged())
        return self._result

    @contextmanager
    def _attempt(self, workspace: Workspace | None = None) -> Iterator[None]:
        """One store's failure keeps no other from being cleaned up."""
        subject = f"clean-up:{workspace.id}" if workspace else "clean-up"
        try:
            yield
        except (TakebackError, HostError, OSError) as failure:
            log_failure("clean-up.failed", failure)
            self._result.failed.append(told := explain(failure).notice)
            self._context.problems.report(subject, told)
            if workspace:
                self._resting[workspace.id] = now() + HOUR_MS
        else:
            if workspace or not self._result.failed:
                self._context.problems.resolve(subject)

    async def _reachable(self) -> list[Workspace]:
        return [each for each in await self._workspaces.all() if self._resting.get(each.id, 0) <= now()]

    def _totals(self) -> tuple[int, int]:
        (count,) = self._catalog.execute("SELECT count(*) FROM checkpoints WHERE state = 'ready'").fetchone()
        stores = (Path(os.fsdecode(record.store)) for record in self._catalog.workspaces.select())
        return sum(map(disk_usage, stores)), count

    async def _drop_orphans(self) -> None:
        with self._attempt():
            size, count = self._totals()
            if gap := await self._orphans.drop():
                self._result.warnings.append(
                    notice(
                        "refused",
                        "Checkpoints of removed sessions were kept, since not every session could be read: "
                        "{cause}",
                        cause=gap.message,
                    )
                )
            size_after, count_after = self._totals()
            self._result.freed += max(0, size - size_after)
            self._result.dropped += max(0, count - count_after)
        self._catalog.set_fact(_SWEPT, now())

    async def _tend(self, workspace: Workspace) -> None:
        store = await workspace.stored()
        if store and not store.path.exists():
            # Raises if its disk is unplugged, and otherwise has its messages say that it was removed.
            async with workspace.locked():
                store = await workspace.store()
        if store is None:
            return
        settings = self._context.settings.current
        if not self._context.settings.broken:
            await self._apply_limits(workspace)
        if not compaction.is_tidy(self._catalog, workspace, store):
            stale_at = compaction.last_compacted(store) + settings.gc_hours * HOUR_MS
            if self._thorough or (settings.gc_hours and stale_at <= now()):
                await self._compact(workspace)
            elif settings.gc_snaps and len(compaction.raw_packs(store)) >= settings.gc_snaps:
                await self._compact(workspace, hasty=True)
            elif settings.gc_hours:
                self.due.append(stale_at)
        if store.path.parent != self._workspaces.roots.current() and not self._context.settings.broken:
            await relocate(self._context, self._workspaces.roots, workspace)
            self._context.publish(StorageChanged())
            self._wake_when_plans_end(workspace)

    async def _apply_limits(self, workspace: Workspace) -> None:
        settings = self._context.settings.current
        if not (settings.retention_days or settings.max_snapshots_per_workspace):
            return
        if limits.past_limits(self._droppable(workspace), settings):
            async with workspace.locked():
                for reason, ids in limits.past_limits(self._droppable(workspace), settings):
                    self._drop(workspace, ids, reason)
        if settings.retention_days and (left := self._droppable(workspace)):
            self.due.append(left[0].time + settings.retention_days * DAY_MS)
        self._wake_when_plans_end(workspace)

    def _wake_when_plans_end(self, workspace: Workspace) -> None:
        if pin := self._catalog.pins.first(
            "workspace_id = ? AND until > ? ORDER BY until", workspace.id, now()
        ):
            self.due.append(pin.until + 1)

    def _droppable(self, workspace: Workspace) -> list[Checkpoint]:
        return limits.droppable(self._catalog, workspace.id, self._workspaces.leases.workers(workspace.root))

    def _drop(self, workspace: Workspace, ids: list[str], reason: Notice) -> None:
        self._workspaces.drop_checkpoints(workspace, ids, reason)
        self._result.dropped += len(ids)

    async def _compact(self, workspace: Workspace, *, keep_warm: bool = True, hasty: bool = False) -> None:
        self._result.freed += await compaction.compact(
            self._context, workspace, keep_warm=keep_warm, hasty=hasty
        )

    async def _stores(self) -> dict[Workspace, Store]:
        found = {workspace: await workspace.stored() for workspace in await self._reachable()}
        return {workspace: store for workspace, store in found.items() if store}

    async def _make_room(self) -> bool:
        """One step towards `maxStoreBytes`. Gives whether it dropped anything, and so must measure again."""
        limit, problems = self._context.settings.current.max_store_bytes, self._context.problems
        stores = await self._stores()
        if self._context.settings.broken or not limit or _size(stores) <= limit:
            problems.resolve(_SIZE_LIMIT)
            return False
        # Compression may be enough, and what is dropped is chosen by its packed size.
        for workspace, store in stores.items():
            with self._attempt(workspace):
                if not compaction.is_tidy(self._catalog, workspace, store):
                    await self._compact(workspace)
        if _size(stores := await self._stores()) <= limit:
            return False
        chosen, before = {each.id for each in await self._choose(limit, stores)}, self._result.dropped
        for workspace in stores:
            with self._attempt(workspace):
                await self._drop_for_room(workspace, chosen)
        if self._result.dropped == before:
            told = notice(
                "store-limit",
                "The store is larger than maxStoreBytes, and no limit may drop what is left. "
                "Delete checkpoints in the storage manager, or raise the limit.",
            )
            problems.report(_SIZE_LIMIT, told)
        return self._result.dropped > before

    async def _drop_for_room(self, workspace: Workspace, chosen: set[str]) -> None:
        async with workspace.locked():
            # A plan may have been opened meanwhile.
            if not (ids := [each.id for each in self._droppable(workspace) if each.id in chosen]):
                return
            self._drop(
                workspace, ids, notice(DROPPED, "It was dropped to keep the store within maxStoreBytes.")
            )
        told = notice(
            "store-limit", "The store reached maxStoreBytes, so its oldest checkpoints were dropped."
        )
        self._context.problems.report(_ROOM_MADE, told)
        await self._compact(workspace, keep_warm=bool(compaction.used_snapshots(self._catalog, workspace)))

    async def _choose(self, limit: int, stores: dict[Workspace, Store]) -> list[Checkpoint]:
        sizes = {workspace: disk_usage(store.path) for workspace, store in stores.items()}
        needed: dict[tuple[Workspace, int], int] = {}

        async def needs(workspace: Workspace, without: list[str]) -> int:
            # What is left out is always a workspace's oldest, so its length says which.
            if (key := (workspace, len(without))) not in needed:
                used = compaction.used_snapshots(self._catalog, workspace, without)
                needed[key] = await compaction.bytes_needed(stores[workspace], used) if used else 0
            return needed[key]

        async def size_without(dropped: Sequence[Checkpoint]) -> int:
            total = 0
            for workspace, size in sizes.items():
                if ids := [each.id for each in dropped if each.workspace_id == workspace.id]:
                    # A store's indexes shrink with its packs.
                    size = size * await needs(workspace, ids) // max(1, await needs(workspace, []))
                total += size
            return total

        where = "workspace_id = ? AND state = 'ready' AND kind != 'safety' ORDER BY rank DESC, rowid DESC"
        newest = {
            each.id: found for each in stores if (found := self._catalog.checkpoints.first(where, each.id))
        }
        candidates = [each for workspace in stores for each in self._droppable(workspace)]
        return await limits.to_fit(limit, candidates, newest, size_without)


def _size(stores: dict[Workspace, Store]) -> int:
    return sum(disk_usage(store.path) for store in stores.values())
