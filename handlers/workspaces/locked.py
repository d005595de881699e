"""A workspace in the hands of whoever holds its lock: the only object that writes to its store."""

import dataclasses
import hashlib
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from pathlib import Path

import anyio.to_thread
import msgspec

from dsh_takeback.adapters.notice import Notice
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.events import CheckpointsChanged
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.scan.cache import StatCache
from dsh_takeback.handlers.scan.capture import copy_command, delete_command
from dsh_takeback.handlers.scan.churn import Churn
from dsh_takeback.handlers.scan.excess import Known, excess
from dsh_takeback.handlers.scan.files import identify
from dsh_takeback.handlers.scan.policy import Policy
from dsh_takeback.handlers.scan.supplement import Moment, Supplement
from dsh_takeback.handlers.scan.tree import Suspects
from dsh_takeback.handlers.scan.walk import TooLarge
from dsh_takeback.handlers.store.descriptions import disown
from dsh_takeback.handlers.store.entries import NO_OBJECT
from dsh_takeback.handlers.store.git import Git, GitFailed
from dsh_takeback.handlers.store.locations import StoreRoots
from dsh_takeback.handlers.store.manifest import Manifest, Snapshot
from dsh_takeback.handlers.store.paths import ROOT, at_or_below, folders_of, shown
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.workspaces.policies import policy_of
from dsh_takeback.handlers.workspaces.repair import adopt, give_up_removed, repair


def workspace_id(root: bytes) -> str:
    return hashlib.sha256(root).hexdigest()[:20]


class Locked:
    """Only `Workspace.lock` gives one out, and it must not be kept."""

    def __init__(
        self,
        core: Core,
        root: bytes,
        roots: StoreRoots,
        git: Callable[[], Awaitable[Git]],
        *,
        use_hint: bool,
        settles_when_idle: bool,
    ) -> None:
        self.root = root
        self.name = shown(root)
        self.id = workspace_id(root)
        self._core = core
        self._roots = roots
        self._git = git
        self._store: Store | None = None
        self.use_hint = use_hint
        self._settles_when_idle = settles_when_idle
        self.cache: StatCache | None = None
        self.snapshots_taken = 0

    def policy(self) -> Policy:
        return policy_of(self._core, self._roots, self.root, self.id)

    async def find_store(self) -> Store | None:
        """If the catalog knows of one. It is neither made nor checked."""
        record = self._core.catalog.workspaces.get(self.id)
        return await self._store_at(record.store_path) if record else None

    async def _store_at(self, path: Path) -> Store:
        if self._store is None or self._store.path != path:
            self._store = Store(await self._git(), path)
        return self._store

    async def open_store(self) -> Store:
        """Makes the store if there is none, and adopts or repairs one that the catalog does not know."""
        known = await self.find_store()
        if known and known.path.exists():
            return known
        if known:
            self._roots.require_mounted(known.path)
            give_up_removed(self._core, self.root, self.id)
        store = await self._store_at(self._roots.locate(self.id))
        if not store.path.exists():
            self.release()
            await store.create(self.root)
        try:
            await adopt(self._core.catalog, self.root, self.id, store)
        except (GitFailed, FileNotFoundError, NotADirectoryError):
            if not await self._repair(store):
                raise
            return await self.open_store()
        return store

    async def repair_if_damaged(self) -> bool:
        """For when git has failed. New snapshots would otherwise go on sharing a damaged object."""
        return await self._repair(await self.open_store())

    async def _repair(self, store: Store) -> bool:
        self.release()
        return await repair(self._core, self.root, self.id, store)

    def drop_checkpoints(self, ids: Collection[str], reason: Notice | None) -> None:
        """With a `reason`, a message's row stays to give it."""
        if record := self._core.catalog.workspaces.get(self.id):
            disown(record.store, ids)
        self._core.catalog.checkpoints.drop(self.id, ids, reason)
        self._core.publish(CheckpointsChanged())

    async def snapshot(
        self, description: bytes = b"", *, confirm: bool = True, churn: Churn | None = None
    ) -> Snapshot:
        """Without `confirm` it believes the hint. Without a description it may be an earlier snapshot."""
        policy, cache = self.policy(), await self._open_cache()
        policy = policy if description or not policy.mounts else self._policy_between_checkpoints(cache)
        return await self._snapshot(
            cache, dataclasses.replace(policy, churn=churn), description, confirm=confirm
        )

    async def _snapshot(
        self, cache: StatCache, policy: Policy, description: bytes, *, confirm: bool
    ) -> Snapshot:
        if not self._settles_when_idle:
            await cache.suspect_unsettled()
        try:
            try:
                return await cache.snapshot(policy, description, confirm=confirm)
            except ExceptionGroup as group:
                raise group.exceptions[0] from None
        except GitFailed:
            if not await self.repair_if_damaged():
                raise
            return await (await self._open_cache()).snapshot(policy, description, confirm=confirm)
        finally:
            self.snapshots_taken += 1

    async def present(self, target_id: SnapshotId, written: Collection[bytes]) -> Snapshot:
        """A snapshot that believes the hint, for a recall. A folder that is gone counts as empty.

        Past a limit it holds what the target holds, the paths `written`, and as much else as fits.
        """
        if identify(self.root) is None:
            store = await self.open_store()
            return await store.write(
                None, (), lambda: Manifest(identity=None, umask=store.info().umask, repositories={})
            )
        with suppress(TooLarge):
            return await self.snapshot(confirm=False)
        cache = await self._open_cache()
        policy, manifest = self._policy_between_checkpoints(cache), await cache.store.manifest(target_id)
        files, folders = await cache.store.paths(target_id)
        also = {*written, *manifest.seen}
        known = Known(manifest, files | also, folders | manifest.bare | also | folders_of(also))
        too_much = await anyio.to_thread.run_sync(excess, self.root, policy, known)
        return await self._snapshot(
            cache, policy.skipping(too_much, "over-limit").unlimited(), b"", confirm=False
        )

    async def glance(self) -> Snapshot | None:
        """Enough to show a plan, with no wait for git or the disk. It must never serve to apply one."""
        store = await self.open_store()
        if (cache := self.cache) and cache.hinted and cache.store is store:
            with suppress(TooLarge):
                return await cache.glance(self._policy_between_checkpoints(cache))
        return None

    @property
    def has_unmarked_changes(self) -> bool:
        return not self.cache or self.cache.unmarked is not None

    def take_change_times(self) -> dict[bytes, int]:
        """For a mark: those of the files that have been stored since the last one."""
        if not self.cache:
            return {}
        times, self.cache.unmarked = self.cache.unmarked, None
        return times or {}

    async def amended(self, paths: Collection[bytes]) -> Snapshot:
        """The latest snapshot, with what is at `paths` now."""
        return await self._amend(Suspects({ROOT, *paths, *folders_of(paths)}, files=set(paths)))

    async def _amend(self, suspects: Suspects) -> Snapshot:
        cache = await self._open_cache()
        policy = self._policy_between_checkpoints(cache)
        if base := cache.tree.snapshot:
            too_much = (path for path, reason in base.manifest.left_out.items() if reason == "over-limit")
            policy = policy.skipping(too_much, "over-limit").unlimited()
        return await cache.amend(policy, suspects)

    async def supplement(
        self, base: Snapshot, paths: Collection[bytes], description: bytes = b"", moment: Moment | None = None
    ) -> Snapshot:
        """`base`, knowing `paths` too where it left them out only to save room."""
        added = Supplement(self.root, base.manifest, self.policy(), moment)
        return await (await self.open_store()).write(
            base, added.commands(paths), lambda: added.manifest, description
        )

    async def with_folder(self, base: Snapshot, top: bytes, source: Snapshot, description: bytes) -> Snapshot:
        """`base`, knowing the folder `top` as the later `source` does."""
        store = await self.open_store()
        seen = at_or_below([top], base.manifest.seen).keys() - base.manifest.bare
        stored = await store.listing(base.id, seen) if seen else {}
        stored[top] = (await store.listing(source.id, [top])).get(top, (0, NO_OBJECT))
        commands = [
            copy_command(path, stored[path]) if stored.get(path, (0,))[0] else delete_command(path)
            for path in (top, *seen - {top})
        ]
        return await store.write(
            base, commands, lambda: base.manifest.with_folder(top, source.manifest), description
        )

    async def revalidate(self) -> None:
        """Check the cache against a store that clean-up has changed, so that no message has to."""
        if self.cache:
            await self._open_cache()

    def release(self) -> None:
        """Give back the memory and the watches."""
        if self.cache:
            self.cache.release()
        self.cache = None

    async def settle(self) -> None:
        """Read again what was read so soon after a change that a second one may have left no trace."""
        if self.cache and await self.cache.suspect_unsettled():
            await self._amend(Suspects())

    def _policy_between_checkpoints(self, cache: StatCache) -> Policy:
        """Only a checkpoint enters a file system that has been mounted since the last one."""
        policy = self.policy()
        mounted_since = policy.mounts.keys() - cache.tree.mounts if cache.tree.snapshot else ()
        return policy.skipping(mounted_since, "mounted") if mounted_since else policy

    async def _open_cache(self) -> StatCache:
        store = await self.open_store()
        try:
            if self.cache is None or self.cache.store is not store:
                self.release()
                store.sweep()
                self.cache = StatCache(
                    self.root,
                    store,
                    self._core.publish,
                    use_hint=self.use_hint,
                    stays=self._settles_when_idle,
                )
            if await self.cache.check_store():
                return self.cache
            await self._repair(store)
        except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError, UnicodeError):
            if not await self._repair(store):
                raise
        return await self._open_cache()
