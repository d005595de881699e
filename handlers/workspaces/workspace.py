"""One workspace: its lock, its store, and the snapshots of it."""

import hashlib
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from operator import attrgetter
from pathlib import Path

import anyio
import anyio.to_thread
import msgspec

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.catalog import AMONG, among
from dsh_takeback.handlers.core.context import Context
from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.core.events import CheckpointsChanged
from dsh_takeback.handlers.core.ids import SnapshotId, now
from dsh_takeback.handlers.core.locks import file_lock
from dsh_takeback.handlers.core.records import WorkspaceRecord
from dsh_takeback.handlers.scan.cache import StatCache
from dsh_takeback.handlers.scan.excess import Known, excess
from dsh_takeback.handlers.scan.identity import identify
from dsh_takeback.handlers.scan.mounts import mounts_in
from dsh_takeback.handlers.scan.policy import Policy, is_repository_name
from dsh_takeback.handlers.scan.rules import may_be_ignored
from dsh_takeback.handlers.scan.supplement import Moment, Supplement
from dsh_takeback.handlers.scan.tree import Suspects
from dsh_takeback.handlers.scan.walk import TooLarge
from dsh_takeback.handlers.store.descriptions import described_checkpoints
from dsh_takeback.handlers.store.git import Git, GitFailed
from dsh_takeback.handlers.store.locations import StoreRoots
from dsh_takeback.handlers.store.manifest import Manifest, Snapshot
from dsh_takeback.handlers.store.paths import ROOT, absolute, folders_of, relative, shown
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.store.salvage import keep_only_whole, whole_snapshots

_SETTLE_AFTER_SECONDS = 61
_RELEASE_AFTER_SECONDS = 900
_READS_WORTH_SAVING = 2000
_HOST_FOLDERS = ("sessions", "storages", "attachments")


def workspace_id(root: bytes) -> str:
    return hashlib.sha256(root).hexdigest()[:20]


class Workspace:
    """All but `locked`, `confirm` and `stored` are for the holder of the lock."""

    def __init__(
        self,
        context: Context,
        root: bytes,
        roots: StoreRoots,
        git: Callable[[], Awaitable[Git]],
        on_lock: Callable[["Workspace"], Awaitable[None]],
        overlapping: Callable[["Workspace"], list["Workspace"]],
    ) -> None:
        self.root = root
        self.name = shown(root)
        self.id = workspace_id(root)
        self.use_hint = context.resident
        self._context = context
        self._roots = roots
        self._git = git
        self._on_lock = on_lock
        self._overlapping = overlapping
        self._turns = anyio.Lock(fast_acquire=True)
        self._store: Store | None = None
        self._cache: StatCache | None = None
        self._idling = anyio.CancelScope()

    @asynccontextmanager
    async def locked(self, *, to_write: bool = False) -> AsyncIterator[None]:
        """First come, first served within this process. What a crash left is put right first.

        A lock `to_write` files also waits for the workspaces around and within this one, and keeps them
        waiting. So does that of a new workspace, of which a recall under way cannot know.
        """
        is_alone = not to_write and (self._cache or self._context.catalog.workspaces.get(self.id))
        async with AsyncExitStack() as locks:
            # Always in the same order, so that no two wait for each other.
            for each in (
                [self] if is_alone else sorted({self, *self._overlapping(self)}, key=attrgetter("root"))
            ):
                await locks.enter_async_context(each._own_lock())
            yield

    @asynccontextmanager
    async def _own_lock(self) -> AsyncIterator[None]:
        async with self._turns, file_lock(self._context.state.locks / f"{self.id}.lock"):
            self._context.catalog.follow_replacement()
            await self._on_lock(self)
            yield

    @property
    def is_warm(self) -> bool:
        return self._cache is not None or self._turns.locked()

    @property
    def next_base(self) -> Snapshot | None:
        """The snapshot on which the next one will be built. Without it, that one reads every file."""
        return self._cache.tree.snapshot if self._cache else None

    def policy(self) -> Policy:
        settings, state = self._context.settings.current, self._context.state
        ours = [state.root, *self._roots.all(), *(state.home / name for name in _HOST_FOLDERS)]
        if self.root == bytes(state.home) or any(
            relative(bytes(path), self.root + b"/") is not None for path in ours
        ):
            raise Refused("{workspace} holds DSH's own data, so it gets no checkpoints.", workspace=self.name)
        in_repository = any(map(is_repository_name, self.root.split(os.sep.encode())))
        if in_repository and not os.path.lexists(absolute(self.root, b".git")):
            raise Refused(
                "{workspace} is a repository's own data, so it gets no checkpoints.", workspace=self.name
            )
        protected = {relative(self.root, bytes(path)) for path in [state.home, *ours]}
        excludes = "\n".join([*settings.base_excludes, self._context.settings.exclude_text()])
        return Policy(
            excludes.encode(),
            tuple(sorted(path for path in protected if path)),
            settings.max_file_bytes,
            settings.max_workspace_files,
            settings.max_workspace_bytes,
            mounts_in(self.root),
        )

    def _policy_between_checkpoints(self, cache: StatCache) -> Policy:
        """Only a checkpoint enters a file system that has been mounted since the last one."""
        policy = self.policy()
        mounted_since = policy.mounts.keys() - cache.tree.mounts if cache.tree.snapshot else ()
        return policy.skipping(mounted_since, "mounted") if mounted_since else policy

    async def stored(self) -> Store | None:
        """The store, if the catalog knows of one, for reading."""
        record = self._context.catalog.workspaces.get(self.id)
        return await self._store_at(Path(os.fsdecode(record.store))) if record else None

    async def store(self) -> Store:
        """The store, made or taken back into the catalog if need be."""
        known = await self.stored()
        store = known or await self._store_at(self._roots.locate(self.id))
        if not store.path.exists():
            if known:
                self._roots.require_mounted(store.path)
                self._give_up_checkpoints(
                    notice("store-lost", "The store of {workspace} was removed.", workspace=self.name)
                )
            store = await self._store_at(self._roots.locate(self.id))
            self.release()
            await store.create(self.root)
        elif known:
            return store
        try:
            checkpoints = await described_checkpoints(store, self.id) if any(store.packs.iterdir()) else []
        except (GitFailed, FileNotFoundError, NotADirectoryError):
            if not await self._repair(store):
                raise
            return await self.store()
        with self._context.catalog.transaction():
            self._context.catalog.workspaces.put(WorkspaceRecord(self.id, self.root, bytes(store.path)))
            for checkpoint in checkpoints:
                if not self._context.catalog.checkpoints.first("message_id = ?", checkpoint.message_id):
                    self._context.catalog.checkpoints.put(checkpoint)
        return store

    async def snapshot(self, description: bytes = b"", *, confirm: bool = True) -> Snapshot:
        """Without `confirm` it believes the hint. Without a description it may be an earlier snapshot."""
        policy, cache = self.policy(), await self._open_cache()
        policy = policy if description or not policy.mounts else self._policy_between_checkpoints(cache)
        return await self._snapshot(cache, policy, description, confirm=confirm)

    async def _snapshot(
        self, cache: StatCache, policy: Policy, description: bytes, *, confirm: bool
    ) -> Snapshot:
        if not self._context.resident:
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
            self._restart_idling()

    async def repair_if_damaged(self) -> bool:
        """For when git has failed. New snapshots would otherwise go on sharing a damaged object."""
        return await self._repair(await self.store())

    async def present(self, target_id: SnapshotId, written: Collection[bytes]) -> Snapshot:
        """A snapshot that believes the hint, for a recall. A folder that is gone counts as empty.

        Past a limit it holds what the target holds, the paths `written`, and as much else as fits.
        """
        if identify(self.root) is None:
            store = await self.store()
            return await store.write(None, (), lambda: Manifest(identity=None, umask=store.info().umask))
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
        if self._cache and self._cache.hinted:
            cache = await self._open_cache()
            with suppress(TooLarge):
                return await cache.glance(self._policy_between_checkpoints(cache))
        return None

    async def after_writing(self, paths: Collection[bytes]) -> Snapshot:
        """The latest snapshot, with what we have just written to `paths`."""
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
        return await (await self.store()).write(
            base, added.commands(paths), lambda: added.manifest, description
        )

    def may_be_ignored(self, path: bytes) -> bool:
        return self._cache is None or may_be_ignored(self._cache.tree, path)

    async def confirm(self) -> None:
        """Scan now, so that a later snapshot that believes the hint is right as of this moment."""
        if self._cache and self._cache.hinted:
            await self._cache.confirm()

    async def revalidate(self) -> None:
        """Check the cache against a store that clean-up has changed, so that no message has to."""
        if self._cache:
            await self._open_cache()

    def release(self) -> None:
        """Give back the memory and the watches."""
        if self._cache:
            self._cache.release()
        self._cache = None

    def rest(self) -> None:
        """Give back the watches and the second process, unless they are in use. The cache stays."""
        if self._cache and not self._turns.locked():
            self._cache.rest()

    async def close(self) -> None:
        async with self._turns:
            if self._cache:
                self._cache.save()
            self.release()

    async def _store_at(self, path: Path) -> Store:
        if self._store is None or self._store.path != path:
            self._store = Store(await self._git(), path)
        return self._store

    async def _open_cache(self) -> StatCache:
        store = await self.store()
        try:
            if self._cache is None or self._cache.store is not store:
                self.release()
                store.sweep()
                self._cache = StatCache(self.root, store, self._context.publish, resident=self.use_hint)
            if await self._cache.check_store():
                return self._cache
            await self._repair(store)
        except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError, UnicodeError):
            if not await self._repair(store):
                raise
        return await self._open_cache()

    async def _repair(self, store: Store) -> bool:
        """Whether anything was wrong. Only checkpoints that cannot be read in full are given up."""
        aside = store.path.with_suffix(f".damaged-{now()}")
        told = notice(
            "store-damaged",
            "The store of {workspace} was damaged, and the damage has been set aside as {path}. "
            "Checkpoints that are whole and new ones work.",
            workspace=self.name,
            path=aside,
        )
        if not store.path.is_dir():
            store.path.rename(aside)
            self._give_up_checkpoints(told)
            return True
        was_mended = await store.lay_out(self.root)
        ready = self._context.catalog.checkpoints.select("workspace_id = ? AND state = 'ready'", self.id)
        if {each.snapshot_id for each in ready} <= store.snapshot_ids() and await store.is_sound():
            return was_mended
        whole = await whole_snapshots(store)
        self._give_up_checkpoints(told, but=whole)
        await keep_only_whole(store, whole, aside)
        return True

    def _give_up_checkpoints(self, reason: Notice, but: Collection[SnapshotId] | None = None) -> None:
        """Without `but`, the store itself is gone."""
        catalog, lost = self._context.catalog, f"workspace_id = ? AND NOT snapshot_id {AMONG}"
        values = self.id, among(but or ())
        self.release()
        with catalog.transaction():
            catalog.checkpoints.update(
                f"{lost} AND state = 'ready'",
                *values,
                state="failed",
                reason=reason,
                snapshot_id=None,
                mark=None,
            )
            catalog.marks.delete(lost, *values)
            catalog.pins.delete(lost, *values)
            if but is None:
                catalog.workspaces.delete("id = ?", self.id)
        self._context.problems.report(f"store:{self.id}", reason)
        self._context.publish(CheckpointsChanged())

    def _restart_idling(self) -> None:
        self._idling.cancel()
        self._idling = scope = anyio.CancelScope()

        async def idle() -> None:
            with scope:
                if self._cache and self._cache.unsaved_reads >= _READS_WORTH_SAVING:
                    await anyio.sleep(1)
                    await self._save()
                await anyio.sleep(_SETTLE_AFTER_SECONDS)
                with anyio.CancelScope(shield=True):
                    await self._settle()
                await anyio.sleep(_RELEASE_AFTER_SECONDS)
                await self.close()

        if self._context.resident:
            self._context.in_background(idle)

    async def _settle(self) -> None:
        async with self.locked():
            if self._cache and await self._cache.suspect_unsettled():
                await self._amend(Suspects())
        await self._save()

    async def _save(self) -> None:
        async with self._turns:
            if self._cache:
                self._cache.save()
