"""All workspaces, and what features need across them."""

import os
import sqlite3
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from pathlib import Path

import msgspec

from dsh_takeback.adapters.notice import Notice
from dsh_takeback.handlers.core.catalog import AMONG, among
from dsh_takeback.handlers.core.context import Context
from dsh_takeback.handlers.core.errors import NotFound, TakebackError, Unavailable, explain
from dsh_takeback.handlers.core.events import CheckpointsChanged
from dsh_takeback.handlers.core.leases import Leases, overlap
from dsh_takeback.handlers.store.descriptions import disown
from dsh_takeback.handlers.store.git import Git
from dsh_takeback.handlers.store.locations import StoreRoots
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.workspaces.compaction import compact
from dsh_takeback.handlers.workspaces.workspace import Workspace, workspace_id

_LEAST_PATIENCE_SECONDS = 3
_MOST_WATCHED = 8
"""Each takes one of the 128 inotify instances that Linux gives a user by default."""


class Workspaces:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._git: Git | None = None
        self._open: dict[str, Workspace] = {}
        self._in_use: list[Workspace] = []
        """The latest last."""
        self.roots = StoreRoots(context.state, context.settings)
        self.leases = Leases(context.state.leases)
        self.on_lock: list[Callable[[Workspace], Awaitable[None]]] = []
        """Run whenever a workspace's lock has been taken."""
        # Damage is reported by the work that meets it, and must not keep the rest from starting.
        with suppress(sqlite3.DatabaseError, OSError, msgspec.DecodeError):
            self._follow_home()

    def at(self, folder: str | bytes) -> Workspace:
        return self._of(os.path.realpath(os.fsencode(folder)))

    def by_id(self, wanted: str) -> Workspace:
        if record := self._context.catalog.workspaces.get(wanted):
            return self._of(record.root)
        if wanted not in self._open:
            raise NotFound("There is no workspace {id}.", id=wanted)
        return self._open[wanted]

    async def all(self) -> list[Workspace]:
        """Those that have a store."""
        await self.adopt_stores()
        return [self._of(record.root) for record in self._context.catalog.workspaces.select()]

    async def git(self) -> Git:
        """Raises while git is missing or too old."""
        if self._git is None:
            try:
                git = Git.find(self._patience)
                await git.version()
            except (TakebackError, OSError) as failure:
                told = explain(failure).notice
                self._context.problems.report("git", msgspec.structs.replace(told, code="no-git"))
                raise Unavailable(told.template, **told.values) from None
            self._context.problems.resolve("git")
            self._git = git
        return self._git

    async def git_is_usable(self) -> bool:
        with suppress(Unavailable):
            return bool(await self.git())
        return False

    async def adopt_stores(self) -> None:
        """Rebuild the checkpoints of stores that the catalog does not know, as after it was lost."""
        catalog = self._context.catalog
        catalog.follow_replacement()
        if catalog.fact("stores-adopted") or not await self.git_is_usable():
            return
        for path in (path for root in self.roots.all() for path in root.glob("*.git")):
            with suppress(OSError, msgspec.DecodeError):
                workspace = self._of(Store(await self.git(), path).info().root)
                async with workspace.locked():
                    await workspace.store()
        catalog.set_fact("stores-adopted", True)

    def drop_checkpoints(self, workspace: Workspace, ids: Collection[str], reason: Notice | None) -> None:
        """For the holder of the lock. With a `reason`, a message's row stays to give it."""
        catalog, chosen = self._context.catalog, among(ids)
        if record := catalog.workspaces.get(workspace.id):
            disown(record.store, ids)
        with catalog.transaction():
            # What the next mark has noted of its differences names files, and is of no use without these.
            catalog.marks.update(
                f"previous IN (SELECT seq FROM marks WHERE checkpoint_id {AMONG})", chosen, changes=None
            )
            catalog.marks.delete(f"checkpoint_id {AMONG}", chosen)
            catalog.operations.update(f"safety_id {AMONG}", chosen, safety_id=None)
            if reason:
                catalog.checkpoints.update(
                    f"id {AMONG} AND message_id NOT NULL",
                    chosen,
                    state="failed",
                    reason=reason,
                    snapshot_id=None,
                    mark=None,
                )
            catalog.checkpoints.delete(f"id {AMONG}" + (" AND message_id IS NULL" if reason else ""), chosen)
            if not catalog.checkpoints.first("workspace_id = ? AND state != 'failed'", workspace.id):
                catalog.marks.delete("workspace_id = ?", workspace.id)
        self._context.publish(CheckpointsChanged())

    async def compact(self, workspace: Workspace) -> int:
        """The bytes freed. The caller does not hold the lock."""
        return await compact(self._context, workspace)

    async def close(self) -> None:
        """Waits for the snapshots that are under way, and saves the caches."""
        for workspace in list(self._open.values()):
            await workspace.close()
        self.leases.close()

    def _follow_home(self) -> None:
        """The catalog of a moved or copied home names the old home's stores, which are not ours to touch."""
        catalog, state = self._context.catalog, self._context.state
        for record in catalog.workspaces.select():
            store = Path(os.fsdecode(record.store))
            ours = state.root / store.parent.name / store.name
            if store == ours or store.parent in self.roots.all():
                continue
            if ours.exists() or store.parent.with_name(state.catalog.name).exists():
                catalog.workspaces.update("id = ?", record.id, store=bytes(ours))

    def _of(self, root: bytes) -> Workspace:
        if (wanted := workspace_id(root)) not in self._open:
            self._open[wanted] = Workspace(
                self._context, root, self.roots, self.git, self._run_on_lock, self._overlapping
            )
        return self._open[wanted]

    def _overlapping(self, workspace: Workspace) -> list[Workspace]:
        records = self._context.catalog.workspaces.select()
        return [self._of(record.root) for record in records if overlap(record.root, workspace.root)]

    def _note_use(self, workspace: Workspace) -> None:
        self._in_use = [*(each for each in self._in_use if each is not workspace and each.is_warm), workspace]
        for unused in self._in_use[:-_MOST_WATCHED]:
            unused.rest()

    async def _run_on_lock(self, workspace: Workspace) -> None:
        self._note_use(workspace)
        for hook in self.on_lock:
            await hook(workspace)

    def _patience(self) -> float:
        return max(self._context.settings.current.gate_timeout_ms / 1000, _LEAST_PATIENCE_SECONDS)
