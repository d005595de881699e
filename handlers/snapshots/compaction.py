"""Compresses a store and removes from the disk what nothing refers to.

Packing runs at the lowest priority and without the workspace's lock, which is taken only to swap packs.
"""

import os
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import anyio

from dsh_takeback.handlers.core.durable import sync_folder, write_durably
from dsh_takeback.handlers.core.errors import Unavailable
from dsh_takeback.handlers.core.events import Progress
from dsh_takeback.handlers.core.feature import Context
from dsh_takeback.handlers.core.ids import SnapshotId, now
from dsh_takeback.handlers.core.locks import file_lock
from dsh_takeback.handlers.snapshots.store import Store, ref
from dsh_takeback.handlers.snapshots.workspace import Workspace

_COMPRESSED = "compressed"
"""A file that names the packs that clean-up wrote. Snapshots write theirs uncompressed."""
_STAGING = "staging"
_UNLOCKED_ROUNDS = 3
_PACKING = ("-c", "core.bigFileThreshold=16m", "-c", "pack.windowMemory=64m", "-c", "pack.threads=1")


def disk_usage(folder: Path) -> int:
    total = 0
    for place, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += os.lstat(os.path.join(place, name)).st_size
    return total


def raw_packs(store: Store) -> set[str]:
    """One for each snapshot since the last clean-up."""
    with suppress(FileNotFoundError):
        return _packs(store) - set((store.path / _COMPRESSED).read_text().split())
    return _packs(store)


async def compact(context: Context, workspace: Workspace) -> int:
    """The bytes freed. The caller does not hold the workspace's lock. It may be cancelled or killed."""
    async with file_lock(context.state.locks / f"{workspace.id}.clean-up.lock"):
        async with workspace.locked():
            if not await workspace.stored():
                return 0
            store = await workspace.store()
            size = disk_usage(store.path)
            if not await _drop_unused(context, workspace, store):
                _remove(context, workspace, store)
                return size
        try:
            context.publish(Progress("clean-up", workspace.name, 0, 2))
            if raw := raw_packs(store):
                await _repack(workspace, store, raw, "--no-reuse-object")
            context.publish(Progress("clean-up", workspace.name, 1, 2))
            await _repack(workspace, store, _packs(store) - raw_packs(store))
        except BaseException:
            with anyio.move_on_after(1, shield=True):
                async with workspace.locked():
                    store.sweep()
            raise
        finally:
            shutil.rmtree(store.path / _STAGING, ignore_errors=True)
            context.publish(Progress("clean-up", workspace.name, 2, 2))
        return max(0, size - disk_usage(store.path))


def _packs(store: Store) -> set[str]:
    return {path.stem for path in store.packs.glob("pack-*.pack")}


async def _drop_unused(context: Context, workspace: Workspace, store: Store) -> bool:
    """Whether any snapshot is left."""
    catalog = context.catalog
    catalog.pins.delete("until < ?", now())
    query = " UNION ".join(
        f"SELECT snapshot_id FROM {table} WHERE workspace_id = ?1 AND snapshot_id NOT NULL"
        for table in ("checkpoints", "marks", "pins")
    )
    used = {snapshot_id for (snapshot_id,) in catalog.execute(query, workspace.id)}
    if missing := used - store.snapshot_ids():
        raise Unavailable(
            "The store of {workspace} lacks {count} of its snapshots, so it was not cleaned up.",
            workspace=workspace.name,
            count=len(missing),
        )
    store.sweep()
    for leftover in (store.path / _STAGING, *store.path.glob("*.scratch")):
        shutil.rmtree(leftover, ignore_errors=True)
    for snapshot_id in store.snapshot_ids() - used:
        (store.path / ref(snapshot_id)).unlink()
    return bool(used)


def _remove(context: Context, workspace: Workspace, store: Store) -> None:
    workspace.release()
    context.catalog.workspaces.delete("id = ?", workspace.id)
    # Under the name of a store that is being made, which no one takes for a whole one.
    shutil.rmtree(store.path.with_suffix(".new"), ignore_errors=True)
    shutil.rmtree(store.path.rename(store.path.with_suffix(".new")))


async def _repack(workspace: Workspace, store: Store, old: set[str], *options: str) -> None:
    """Replace the packs `old` with what is in use of them."""
    covered: set[SnapshotId] = set()
    written: set[str] = set()
    for attempt in range(_UNLOCKED_ROUNDS + 1):
        async with workspace.locked():
            written |= _take_in(store)
            # A snapshot that was taken meanwhile may use an object that nothing used before.
            newer, others = store.snapshot_ids() - covered, (_packs(store) - old) | written
            if newer and attempt == _UNLOCKED_ROUNDS:
                await _pack(store, newer, others, options)
                written, newer = written | _take_in(store), set()
            if not newer:
                compressed = (_packs(store) - raw_packs(store) - old) | written
                write_durably(store.path / _COMPRESSED, "\n".join(sorted(compressed)).encode())
                store.raise_generation()
                store.sweep(path.name for name in old - written for path in store.packs.glob(f"{name}.*"))
                await workspace.revalidate()
                return
        await _pack(store, newer, others, options)
        covered |= newer


async def _pack(
    store: Store, snapshot_ids: Collection[SnapshotId], others: set[str], options: Collection[str]
) -> None:
    """Write to the staging folder all that the snapshots use and the packs `others` lack."""
    refs = "".join(f"{ref(each)}\n" for each in sorted(snapshot_ids, reverse=True)).encode()
    needed = int(await store.run("rev-list", "--objects", "--disk-usage", "--stdin", feed=refs, long=True))
    if needed > (free := shutil.disk_usage(store.path).free):
        raise Unavailable(
            "Clean-up needs {needed} MB of free space and there are {free} MB. Nothing was lost.",
            needed=needed // 1_000_000 + 1,
            free=free // 1_000_000,
        )
    (store.path / _STAGING).mkdir(exist_ok=True)
    packing = ("pack-objects", "--revs", "--non-empty", "--delta-base-offset", "--quiet", *options)
    keeping = (f"--keep-pack={name}.pack" for name in others)
    await store.run(*_PACKING, *packing, *keeping, store.path / _STAGING / "pack", feed=refs, long=True)


def _take_in(store: Store) -> set[str]:
    # A pack goes before its index, so that git never sees one without the other.
    staged = sorted((store.path / _STAGING).glob("pack-*"), reverse=True)
    for path in staged:
        path.replace(store.packs / path.name)
    sync_folder(store.packs)
    return {path.stem for path in staged}
