"""Compresses a store and removes from the disk what nothing refers to.

Packing runs at the lowest priority and without the workspace's lock, which is taken only to swap packs.
"""

import os
import shutil
import stat
from collections.abc import Collection
from contextlib import AbstractAsyncContextManager, suppress
from pathlib import Path

import anyio

from dsh_takeback.handlers.core.catalog import AMONG, Catalog, among
from dsh_takeback.handlers.core.durable import sync_folder, write_durably
from dsh_takeback.handlers.core.errors import TakebackError, Unavailable
from dsh_takeback.handlers.core.events import Progress
from dsh_takeback.handlers.core.feature import Context
from dsh_takeback.handlers.core.ids import SnapshotId, now
from dsh_takeback.handlers.core.locks import file_lock
from dsh_takeback.handlers.snapshots.git import GitFailed
from dsh_takeback.handlers.snapshots.manifest import Snapshot
from dsh_takeback.handlers.snapshots.store import Store, ref
from dsh_takeback.handlers.snapshots.workspace import Workspace

_COMPRESSED = "compressed"
"""A file that names the packs that clean-up wrote. Snapshots write theirs uncompressed."""
_GARBAGE = "garbage"
"""A file that exists from when a snapshot is dropped until its content has left the packs."""
_STAGING = "staging"
_CHEAP_MERGE_BYTES = 256 << 20
_MOST_UNMERGED_PACKS = 10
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


def used_snapshots(catalog: Catalog, workspace: Workspace, without: Collection[str] = ()) -> set[SnapshotId]:
    """Those that must stay, if the checkpoints `without` were dropped."""
    query = f"""
        SELECT snapshot_id FROM checkpoints WHERE workspace_id = ? AND snapshot_id NOT NULL AND NOT id {AMONG}
        UNION SELECT snapshot_id FROM marks WHERE workspace_id = ?1 AND NOT ifnull(checkpoint_id, '') {AMONG}
        UNION SELECT snapshot_id FROM pins WHERE workspace_id = ?1 AND until >= ?"""
    gone = among(without)
    return {snapshot_id for (snapshot_id,) in catalog.execute(query, workspace.id, gone, gone, now())}


def is_tidy(catalog: Catalog, workspace: Workspace, store: Store) -> bool:
    """Whether a clean-up that keeps the workspace warm would change nothing."""
    if raw_packs(store) or len(_packs(store)) != 1 or (store.path / _GARBAGE).exists():
        return False
    used, stored = used_snapshots(catalog, workspace), store.snapshot_ids()
    base = {workspace.next_base.id} if workspace.next_base else set()
    return used <= stored <= used | base


def last_compacted(store: Store) -> int:
    """Or else when the store was made."""
    witness = store.path / _COMPRESSED
    return (witness if witness.exists() else store.path / "HEAD").stat().st_mtime_ns // 1_000_000


async def bytes_needed(store: Store, snapshot_ids: Collection[SnapshotId]) -> int:
    """What these snapshots take of the packs as they are."""
    counting = ("rev-list", "--objects", "--disk-usage", "--stdin")
    return int(await store.run(*counting, feed=_refs(snapshot_ids), long=True))


def clean_up_lock(context: Context, workspace_id: str) -> AbstractAsyncContextManager[None]:
    """Taken before the workspace's own lock, by whoever removes or moves packs."""
    return file_lock(context.state.locks / f"{workspace_id}.clean-up.lock")


def discard(store: Path) -> None:
    # Under the name of a store that is being made, which no one takes for a whole one.
    remove_folder(store.with_suffix(".new"))
    remove_folder(store.rename(store.with_suffix(".new")))


def remove_folder(folder: Path) -> None:
    if os.name == "nt":
        # Git makes packs read-only, and Windows does not remove such files.
        for path in folder.glob("**/*pack*"):
            path.chmod(stat.S_IWRITE)
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)


async def compact(
    context: Context, workspace: Workspace, *, keep_warm: bool = False, hasty: bool = False
) -> int:
    """The bytes freed. The caller does not hold the workspace's lock. It may be cancelled or killed.

    `keep_warm` spares the snapshot that the next one is built on. `hasty` does not rewrite a large store
    for the sake of a few new snapshots.
    """
    async with clean_up_lock(context, workspace.id):
        async with workspace.locked():
            if not await workspace.stored():
                return 0
            store = await workspace.store()
            size = disk_usage(store.path)
            if not _drop_unused(context, workspace, store, workspace.next_base if keep_warm else None):
                workspace.release()
                context.catalog.workspaces.delete("id = ?", workspace.id)
                discard(store.path)
                return size
        try:
            context.publish(Progress("clean-up", workspace.name, 0, 2))
            if raw := raw_packs(store):
                await _repack(workspace, store, raw, "--no-reuse-object")
            context.publish(Progress("clean-up", workspace.name, 1, 2))
            compressed = _packs(store) - raw_packs(store)
            can_wait = hasty and size > _CHEAP_MERGE_BYTES and len(compressed) < _MOST_UNMERGED_PACKS
            if not can_wait and (len(compressed) > 1 or (store.path / _GARBAGE).exists()):
                await _repack(workspace, store, compressed)
                (store.path / _GARBAGE).unlink(missing_ok=True)
        except BaseException:
            with anyio.move_on_after(1, shield=True), suppress(TakebackError, OSError):
                async with workspace.locked():
                    store.sweep()
            raise
        finally:
            shutil.rmtree(store.path / _STAGING, ignore_errors=True)
            context.publish(Progress("clean-up", workspace.name, 2, 2))
        return max(0, size - disk_usage(store.path))


def _packs(store: Store) -> set[str]:
    return {path.stem for path in store.packs.glob("pack-*.pack")}


def _refs(snapshot_ids: Collection[SnapshotId]) -> bytes:
    """Newest first, as git wants them for packing."""
    return "".join(f"{ref(each)}\n" for each in sorted(snapshot_ids, reverse=True)).encode()


def _drop_unused(context: Context, workspace: Workspace, store: Store, spared: Snapshot | None) -> bool:
    """Whether any snapshot is left."""
    context.catalog.pins.delete("until < ?", now())
    used, stored = used_snapshots(context.catalog, workspace), store.snapshot_ids()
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
        for leftover in (store.path / _STAGING, *store.path.glob("*.scratch")):
            shutil.rmtree(leftover, ignore_errors=True)
        if stored - used:
            (store.path / _GARBAGE).touch()
        store.keep_only(used)
    return bool(used)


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
        # Whoever holds the lock may sweep away git's temporary pack. Real damage fails the last round too.
        with suppress(GitFailed):
            await _pack(store, newer, others, options)
            covered |= newer


async def _pack(
    store: Store, snapshot_ids: Collection[SnapshotId], others: set[str], options: Collection[str]
) -> None:
    """Write to the staging folder all that the snapshots use and the packs `others` lack."""
    refs, needed = _refs(snapshot_ids), await bytes_needed(store, snapshot_ids)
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
        # The name is a digest of the content, and a pack with a new time would be taken for damaged.
        if (store.packs / path.name).exists():
            path.chmod(stat.S_IWRITE)
            path.unlink()
        else:
            path.replace(store.packs / path.name)
    sync_folder(store.packs)
    return {path.stem for path in staged}
