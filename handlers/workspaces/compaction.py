"""Compresses a store and removes from the disk what nothing refers to.

A large store is rewritten piece by piece, so that the copy being written is never more than a part of it.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from pathlib import Path

import anyio

from dsh_takeback.adapters.system.changes import remove_tree
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.errors import TakebackError, Unavailable
from dsh_takeback.handlers.core.events import Progress
from dsh_takeback.handlers.core.processes import file_lock
from dsh_takeback.handlers.core.state import StateFolder
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.kept_objects import KEPT, prune
from dsh_takeback.handlers.store.manifest import Snapshot
from dsh_takeback.handlers.store.packs import COMPRESSED, Pack, pack_names, packs_in, raw_packs, weigh
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.workspaces.locked import Locked
from dsh_takeback.handlers.workspaces.repacking import Overtaken, Repacker
from dsh_takeback.handlers.workspaces.workspace import Workspace

_UNFINISHED = "garbage"
"""A file that exists while there is content to remove from the packs, or packs to merge."""
_CEILING = 1.48
"""Of `maxStoreBytes`. What is left to 1.5 is for the index of the pack that is being written."""
_LARGEST_SNAPSHOT = 0.4
"""Of `maxStoreBytes`. There may never be room under the ceiling to rewrite a larger pack."""
_PIECES = 8
_SMALLEST_PIECE_BYTES = 64 << 10
_LARGEST_PIECE_BYTES = 1 << 30
_QUICK_PIECE_BYTES = 128 << 20
_CHEAP_MERGE_BYTES = 256 << 20
_MOST_UNMERGED_PACKS = 10


def disk_usage(folder: Path) -> int:
    """Without the objects kept of the person's repositories, which have a limit of their own."""
    total = 0
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != KEPT]
        for name in names:
            with suppress(FileNotFoundError):
                total += os.lstat(os.path.join(place, name)).st_size
    return total


def store_sizes(catalog: Catalog) -> dict[str, int]:
    """By workspace. It walks all stores."""
    return {each.id: disk_usage(each.store_path) for each in catalog.workspaces.all()}


def is_tidy(catalog: Catalog, workspace: Workspace, store: Store) -> bool:
    """Whether a clean-up that keeps the workspace warm would change nothing."""
    if raw_packs(store) or not pack_names(store) or (store.path / _UNFINISHED).exists():
        return False
    used, stored = catalog.checkpoints.snapshots_in_use(workspace.id), store.snapshot_ids()
    base = {workspace.next_base.id} if workspace.next_base else set()
    return used <= stored <= used | base


def last_compacted(store: Store) -> int:
    """Or else when the store was made."""
    witness = store.path / COMPRESSED
    return (witness if witness.exists() else store.path / "HEAD").stat().st_mtime_ns // 1_000_000


def clean_up_lock(state: StateFolder, workspace_id: str) -> AbstractAsyncContextManager[None]:
    """Taken before the workspace's own lock, by whoever removes or moves packs."""
    return file_lock(state.locks / f"{workspace_id}.clean-up.lock")


def discard(store: Path) -> None:
    # Under the name of a store that is being made, which no one takes for a whole one.
    remove_tree(store.with_suffix(".new"))
    remove_tree(store.rename(store.with_suffix(".new")))


async def compact(
    core: Core,
    workspace: Workspace,
    *,
    keep_warm: bool = False,
    hasty: bool = False,
    may_leave_some: bool = False,
) -> int:
    """The bytes freed. The caller does not hold the workspace's lock. It may be cancelled or killed.

    It packs at the lowest priority, and takes the lock only to swap packs. `keep_warm` spares the snapshot
    that the next one is built on. `hasty` does not rewrite a large store for the sake of a few new snapshots.
    `may_leave_some` passes over a pack that there is no room to copy, and so is not for erasing content.
    """
    async with clean_up_lock(core.state, workspace.id):
        while True:
            with suppress(Overtaken):
                compaction = _Compaction(core, workspace, workspace.lock, None, may_leave_some=may_leave_some)
                return await compaction.run(keep_warm=keep_warm, hasty=hasty)


async def compact_until(
    core: Core, workspace: Workspace, locked: Locked, enough: Callable[[], bool], *, keep_warm: bool
) -> None:
    """As `compact`, while a checkpoint waits. It stops once it is `enough`.

    It overtakes a clean-up that is under way, since that may itself be waiting for the lock.
    """
    # Under the lock, that happens only if the store is found damaged and set aside.
    with suppress(Overtaken):
        await _Compaction(core, workspace, lambda: nullcontext(locked), enough, may_leave_some=True).run(
            keep_warm=keep_warm, hasty=False
        )


class _Compaction:
    def __init__(
        self,
        core: Core,
        workspace: Workspace,
        lock: Callable[[], AbstractAsyncContextManager[Locked]],
        enough: Callable[[], bool] | None,
        *,
        may_leave_some: bool,
    ) -> None:
        self._core = core
        self._workspace = workspace
        self._may_leave_some = may_leave_some
        self._urgent = enough is not None
        self._enough = enough or (lambda: False)
        self._lock = lock
        self._limit = core.settings.read().max_store_bytes
        self._left_some = False

    async def run(self, *, keep_warm: bool, hasty: bool) -> int:
        core, workspace = self._core, self._workspace
        async with self._lock() as locked:
            if not await workspace.find_store():
                return 0
            store = await locked.open_store()
            size = disk_usage(store.path)
            if not await _drop_unused(
                core.catalog, workspace, store, workspace.next_base if keep_warm else None
            ):
                locked.release()
                core.catalog.workspaces.delete(id=workspace.id)
                discard(store.path)
                return size
            oldest = core.catalog.checkpoints.ready_in(workspace.id)
            limit, needed_since = (
                core.settings.read().max_repository_bytes,
                min((each.time for each in oldest), default=0),
            )
            await anyio.to_thread.run_sync(prune, store.path, limit, needed_since)
            has_garbage = (store.path / _UNFINISHED).exists()
            (store.path / _UNFINISHED).touch()
            repacker = Repacker(store, self._lock, long=not self._urgent)
        try:
            await self._rewrite(store, repacker, size, has_garbage, hasty and size > _CHEAP_MERGE_BYTES)
            async with self._lock():
                repacker.require_turn()
                if not self._left_some:
                    (store.path / _UNFINISHED).unlink(missing_ok=True)
        except BaseException as failure:
            with anyio.move_on_after(1, shield=True), suppress(TakebackError, OSError):
                async with self._lock():
                    store.sweep()
            if isinstance(failure, GitFailed | OSError):
                # A pack or a snapshot that it was reading may have been removed by the one that overtook it.
                repacker.require_turn()
            raise
        finally:
            repacker.close()
            core.publish(Progress("clean-up", workspace.name, 2, 2))
        return max(0, size - disk_usage(store.path))

    async def _rewrite(
        self, store: Store, repacker: Repacker, size: int, has_garbage: bool, hasty: bool
    ) -> None:
        piece = max(self._limit, size) // _PIECES if self._limit else _LARGEST_PIECE_BYTES
        piece = min(max(piece, _SMALLEST_PIECE_BYTES), _LARGEST_PIECE_BYTES)
        small = piece // 2

        self._core.publish(Progress("clean-up", self._workspace.name, 0, 2))
        packs = packs_in(store)
        if has_garbage and not hasty and sum(pack.size for pack in packs) >= small:
            packs = await weigh(store, piece // 64, long=not self._urgent)
        raw = raw_packs(store)
        # The emptiest come first: they make room for rewriting the others.
        wanted = [pack for pack in packs if pack.unused or pack.name in raw]
        for batch in self._batches(sorted(wanted, key=lambda pack: pack.used / max(1, pack.size)), piece):
            await repacker.replace(batch, piece)

        self._core.publish(Progress("clean-up", self._workspace.name, 1, 2))
        raw = raw_packs(store)
        unmerged = [pack for pack in packs_in(store) if pack.size < small and pack.name not in raw]
        self._left_some |= hasty
        if not hasty or len(unmerged) >= _MOST_UNMERGED_PACKS:
            for batch in self._batches(sorted(unmerged, key=lambda pack: pack.size), piece):
                if has_garbage or len(batch) > 1:
                    await repacker.replace(batch, piece)

    def _batches(self, packs: Sequence[Pack], piece: int) -> Iterator[list[Pack]]:
        """Each is measured against the room that there is once the one before it has been replaced."""
        waiting = list(reversed(packs))
        while waiting and not self._enough():
            room = self._room()
            budget = min(piece, room or piece, _QUICK_PIECE_BYTES if self._urgent else piece)
            batch = [waiting.pop()]
            budget -= (first := batch[0]).used
            lacks_room = room and room < first.used <= self._limit * _LARGEST_SNAPSHOT
            # One that is largely unused is copied all the same, or the store might never shrink.
            if lacks_room and self._may_leave_some and first.unused < first.used / 4:
                self._left_some = True
                continue
            while waiting and (budget := budget - waiting[-1].used) >= 0:
                batch.append(waiting.pop())
            yield batch
        self._left_some |= bool(waiting)

    def _room(self) -> int | None:
        """Under the ceiling. None if there is no limit, or if the stores are above the ceiling already."""
        room = self._limit and int(self._limit * _CEILING) - sum(store_sizes(self._core.catalog).values())
        return room if room > 0 else None


async def _drop_unused(catalog: Catalog, workspace: Workspace, store: Store, spared: Snapshot | None) -> bool:
    """Whether any snapshot is left."""
    catalog.pins.drop_expired()
    used, stored = catalog.checkpoints.snapshots_in_use(workspace.id), store.snapshot_ids()
    if missing := used - stored:
        raise Unavailable(
            "The store of {workspace} lacks {count} of its snapshots, so it was not cleaned up.",
            workspace=workspace.name,
            count=len(missing),
        )
    if spared and spared.id in stored:
        used.add(spared.id)
    if used:
        store.sweep()
        for leftover in store.path.glob("*.scratch"):
            remove_tree(leftover, if_possible=True)
        if stored - used:
            (store.path / _UNFINISHED).touch()
        await store.keep_only(used)
    return bool(used)
