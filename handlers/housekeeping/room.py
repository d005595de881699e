"""Brings the stores within `maxStoreBytes`: by packing, and then at the cost of those that fill them."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from typing import Literal, NamedTuple

from dsh_takeback.adapters.notice import notice
from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.housekeeping import limits
from dsh_takeback.handlers.housekeeping.failures import Failures
from dsh_takeback.handlers.housekeeping.limits import DROPPED
from dsh_takeback.handlers.housekeeping.shares import excesses, worth_dropping
from dsh_takeback.handlers.housekeeping.wire import Cleaned
from dsh_takeback.handlers.store.packs import spans_of
from dsh_takeback.handlers.workspaces import compaction
from dsh_takeback.handlers.workspaces.locked import Locked
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.sizes import measure_sizes
from dsh_takeback.handlers.workspaces.workspace import Workspace

ROOM_MADE = "room-made"
OVER_LIMIT = "store-limit"
HEADROOM = 0.9
"""Full stores are cut to this part of the limit, or the next message would fill them again."""
_WORTH_HAVING = 0.1
"""Of the limit. Less is not freed at the cost of checkpoints, unless it is all that is needed."""
_Depth = Literal["steps", "history", "all"]
"""What a workspace may lose: its steps, all but its present, or that too."""


class _Choice(NamedTuple):
    snapshot_ids: set[SnapshotId]
    freed: int


class Room:
    """One run, while nobody waits."""

    _long = True

    def __init__(self, core: Core, workspaces: Workspaces, failures: Failures, result: Cleaned) -> None:
        self._core = core
        self._catalog = core.catalog
        self._workspaces = workspaces
        self._failures = failures
        self._result = result
        self._limit = 0 if core.settings.broken else core.settings.read().max_store_bytes

    async def make(self) -> None:
        if self._limit and self._total() > self._limit:
            # Compression may be enough, and what is dropped is chosen by its packed size.
            for workspace in self._reachable(self._sizes()):
                with self._failures.contained(self._result, workspace):
                    await self._compress(workspace)
            if self._must_drop():
                await self._drop_until_it_fits()
                if self._total() > self._limit:
                    told = notice(
                        "store-limit",
                        "The store is larger than maxStoreBytes, and no limit may drop what is left. "
                        "Delete checkpoints in the storage manager, or raise the limit.",
                    )
                    self._core.problems.report(OVER_LIMIT, told)
                    return
        self._core.problems.resolve(OVER_LIMIT)

    async def _drop_until_it_fits(self) -> None:
        while (before := self._total()) > self._limit:
            # If what was dropped is still on the disk, to drop more would not help either.
            went = (
                await self._cut_to_shares("steps")
                or await self._cut_to_shares("history")
                or await self._empty()
            )
            if not went or self._total() >= before:
                return

    def _must_drop(self) -> bool:
        return True

    async def _compress(self, workspace: Workspace) -> None:
        if await self._is_untidy(workspace):
            await self._remove_dropped(workspace, keep_warm=True)

    async def _remove_dropped(self, workspace: Workspace, *, keep_warm: bool) -> None:
        self._result.freed += await compaction.compact(
            self._core, workspace, keep_warm=keep_warm, may_leave_some=True
        )

    @asynccontextmanager
    async def _lock(self, workspace: Workspace) -> AsyncIterator[Locked | None]:
        async with workspace.lock() as locked:
            yield locked

    async def _is_untidy(self, workspace: Workspace) -> bool:
        store = await workspace.find_store()
        return bool(store and not compaction.is_tidy(self._catalog, workspace, store))

    def _sizes(self) -> dict[str, int]:
        """Largest first."""
        return dict(sorted(measure_sizes(self._catalog).items(), key=lambda item: -item[1]))

    def _total(self) -> int:
        return sum(self._sizes().values())

    def _reachable(self, workspace_ids: Collection[str]) -> list[Workspace]:
        return self._failures.rested(map(self._workspaces.by_id, workspace_ids))

    async def _cut_to_shares(self, depth: _Depth) -> bool:
        """Whether anything went. A store within its share never makes up for one that cannot shrink."""
        sizes, any_went = self._sizes(), False
        over, needed = excesses(sizes, self._limit * HEADROOM), sum(sizes.values()) - self._limit
        for workspace in self._reachable(over):
            with self._failures.contained(self._result, workspace):
                excess = over[workspace.id]
                choice = await self._choose(workspace, excess, depth)
                if choice.freed >= min(excess * HEADROOM, needed, self._limit * _WORTH_HAVING):
                    any_went |= await self._drop(workspace, choice.snapshot_ids, depth)
        return any_went

    async def _empty(self) -> bool:
        """Workspaces above their share lose their newest too, the longest unused first, if then all fits."""
        sizes = self._sizes()
        needed, over = sum(sizes.values()) - self._limit, excesses(sizes, self._limit)
        ranks = {each: newest.rank for each in sizes if (newest := self._catalog.checkpoints.newest_in(each))}
        choices: dict[Workspace, _Choice] = {}
        # The workspace that was used last keeps its newest.
        for workspace in self._reachable(sorted(ranks, key=ranks.__getitem__)[:-1]):
            if needed > 0 and workspace.id in over and not self._workspaces.leases.workers(workspace.root):
                with self._failures.contained(self._result, workspace):
                    choice = await self._choose(workspace, sizes[workspace.id], "all")
                    if choice.freed >= min(needed, sizes[workspace.id] * _WORTH_HAVING):
                        choices[workspace], needed = choice, needed - choice.freed
        any_went = False
        for workspace, choice in choices.items() if needed <= 0 else ():
            with self._failures.contained(self._result, workspace):
                any_went |= await self._drop(workspace, choice.snapshot_ids, "all")
        return any_went

    def _present(self, workspace: Workspace) -> set[SnapshotId]:
        """The snapshots of its newest checkpoint and of its latest state."""
        newest = self._catalog.checkpoints.newest_in(workspace.id)
        mark, base = self._catalog.marks.last(workspace_id=workspace.id), workspace.next_base
        found = (newest and newest.snapshot_id, mark and mark.snapshot_id, base and base.id)
        return {each for each in found if each}

    def _expendable(self, workspace: Workspace, depth: _Depth) -> list[SnapshotId]:
        """Oldest first. Work with no message, such as a scheduled task, leaves some that only marks use."""
        workers = self._workspaces.leases.workers(workspace.root)
        # Until its end is marked, a turn counts as running.
        if depth != "all" and (mark := self._catalog.marks.last(workspace_id=workspace.id)):
            workers += mark.after
        may_go = [each.id for each in limits.droppable(self._catalog, workspace.id, workers, for_room=True)]
        staying = set() if depth == "all" else self._present(workspace)
        freed = self._catalog.checkpoints.snapshots_freed_without(workspace.id, may_go)
        if depth == "steps":
            staying |= set(freed) - self._catalog.marks.snapshots_of_steps_alone(workspace.id)
        return [each for each in freed if each not in staying]

    async def _choose(self, workspace: Workspace, excess: int, depth: _Depth) -> _Choice:
        # Under the lock, since a checkpoint that needs room may remove these snapshots at any time.
        async with self._lock(workspace) as locked:
            store, expendable = (
                await workspace.find_store(),
                self._expendable(workspace, depth),
            )
            if not (locked and store and expendable):
                return _Choice(set(), 0)
            staying = self._catalog.checkpoints.snapshots_in_use(workspace.id)
            staying |= set() if depth == "all" else self._present(workspace) & store.snapshot_ids()
            spans = await spans_of(store, expendable, staying.difference(expendable), long=self._long)
        positions, freed = worth_dropping(spans, len(expendable), excess)
        return _Choice({expendable[each] for each in positions}, freed)

    async def _drop(self, workspace: Workspace, chosen: set[SnapshotId], depth: _Depth) -> bool:
        async with self._lock(workspace) as locked:
            # A plan may have been opened meanwhile.
            going = chosen.intersection(self._expendable(workspace, depth))
            if not (locked and going):
                return False
            self._drop_checkpoints(locked, self._catalog.checkpoints.all(snapshot_id=going))
            self._catalog.marks.release(going)
        await self._remove_dropped(workspace, keep_warm=depth != "all")
        return True

    def _drop_checkpoints(self, locked: Locked, checkpoints: Collection[Checkpoint]) -> None:
        if not checkpoints:
            return
        reason = notice(DROPPED, "It was dropped to keep the store within maxStoreBytes.")
        safeties = [each for each in checkpoints if each.kind == "safety"]
        with self._catalog.transaction():
            locked.drop_checkpoints([each.id for each in checkpoints], reason)
            # So that `list --all` says why.
            for each in safeties:
                self._catalog.checkpoints.fail(each, reason)
        self._result.dropped += len(checkpoints)
        told = notice(
            "store-limit", "The store reached maxStoreBytes, so its oldest checkpoints were dropped."
        )
        self._core.problems.report(ROOM_MADE, told)
