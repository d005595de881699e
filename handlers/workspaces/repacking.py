"""Replaces some of a store's packs with what is in use of them. Readers always find a whole store."""

import shutil
import stat
from collections.abc import Callable, Collection
from contextlib import AbstractAsyncContextManager, suppress

from dsh_takeback.adapters.durable import sync_folder, write_durably
from dsh_takeback.adapters.system.changes import remove, remove_tree
from dsh_takeback.handlers.core.errors import Unavailable
from dsh_takeback.handlers.core.ids import SnapshotId, new_id
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.packs import COMPRESSED, Pack, bytes_needed, pack_names, raw_packs, refs
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.workspaces.locked import Locked

_UNLOCKED_ROUNDS = 3
_SMALLEST_SIZE_GIT_TAKES = 1 << 20
_PACKING = ("-c", "core.bigFileThreshold=16m", "-c", "pack.windowMemory=64m", "-c", "pack.threads=1")


class Overtaken(Exception):
    """A checkpoint that needed room has changed the packs meanwhile."""


class Repacker:
    """Made by the holder of the workspace's lock. Any earlier one is overtaken, and may change nothing."""

    def __init__(
        self,
        store: Store,
        lock: Callable[[], AbstractAsyncContextManager[Locked]],
        *,
        long: bool,
    ) -> None:
        self._store = store
        self._lock = lock
        self._long = long
        for earlier in store.path.glob("staging*"):
            # Renamed first, since its git may still put a pack into it and so keep it from being removed.
            with suppress(FileNotFoundError):
                remove_tree(earlier.rename(store.path / f"staging-{new_id()}"), if_possible=True)
        self._staging = store.path / f"staging-{new_id()}"
        self._staging.mkdir()

    def require_turn(self) -> None:
        if not self._staging.exists():
            raise Overtaken

    def close(self) -> None:
        remove_tree(self._staging, if_possible=True)

    async def replace(self, packs: Collection[Pack], largest: int) -> None:
        """By packs of about `largest` bytes at most."""
        store, old, size = self._store, {pack.name for pack in packs}, sum(pack.used for pack in packs)
        options = ["--no-reuse-object"] if old & raw_packs(store) else []
        if size > largest:
            options.append(f"--max-pack-size={max(largest, _SMALLEST_SIZE_GIT_TAKES)}")
        covered: set[SnapshotId] = set()
        written: set[str] = set()
        for attempt in range(_UNLOCKED_ROUNDS + 1):
            async with self._lock() as locked:
                self.require_turn()
                written |= self._take_in()
                # A snapshot that was taken meanwhile may use an object that nothing used before.
                newer, others = store.snapshot_ids() - covered, (pack_names(store) - old) | written
                if newer and attempt == _UNLOCKED_ROUNDS:
                    await self._pack(newer, others, options, size)
                    written, newer = written | self._take_in(), set()
                if not newer:
                    compressed = (pack_names(store) - raw_packs(store) - old) | written
                    write_durably(store.path / COMPRESSED, "\n".join(sorted(compressed)).encode())
                    store.raise_generation()
                    store.sweep(path.name for name in old - written for path in store.packs.glob(f"{name}.*"))
                    await locked.revalidate()
                    return
            # The lock's holder may sweep away git's temporary pack. Real damage fails the last round too.
            with suppress(GitFailed):
                await self._pack(newer, others, options, size)
                covered |= newer

    async def _pack(
        self, snapshot_ids: Collection[SnapshotId], others: set[str], options: Collection[str], most: int
    ) -> None:
        """Write to the staging folder all that the snapshots use and the packs `others` lack."""
        store, free = self._store, shutil.disk_usage(self._store.path).free
        if (
            most > free
            and (needed := min(most, await bytes_needed(store, snapshot_ids, long=self._long))) > free
        ):
            raise Unavailable(
                "Clean-up needs {needed} MB of free space and there are {free} MB. Nothing was lost.",
                needed=needed // 1_000_000 + 1,
                free=free // 1_000_000,
            )
        packing = ("pack-objects", "--revs", "--non-empty", "--delta-base-offset", "--quiet", *options)
        keeping = (f"--keep-pack={name}.pack" for name in others)
        newest_first = refs(sorted(snapshot_ids, reverse=True))
        await store.run(
            *_PACKING, *packing, *keeping, self._staging / "pack", feed=newest_first, long=self._long
        )

    def _take_in(self) -> set[str]:
        # A pack goes before its index, so that git never sees one without the other.
        staged, packs = sorted(self._staging.glob("pack-*"), reverse=True), self._store.packs
        for path in staged:
            # The name is a digest of the content, and a pack with a new time would be taken for damaged.
            if (packs / path.name).exists():
                path.chmod(stat.S_IWRITE)
                remove(path)
            else:
                path.replace(packs / path.name)
        sync_folder(packs)
        return {path.stem for path in staged}
