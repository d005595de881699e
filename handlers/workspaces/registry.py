"""All workspaces, and what features need across them."""

import os
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from operator import attrgetter

import msgspec

from dsh_takeback.handlers.core.context import Core, InBackground
from dsh_takeback.handlers.core.errors import NotFound, TakebackError, Unavailable, explain
from dsh_takeback.handlers.core.processes import Leases, overlap
from dsh_takeback.handlers.store.git import Git
from dsh_takeback.handlers.store.locations import StoreRoots
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.workspaces.locked import Locked, workspace_id
from dsh_takeback.handlers.workspaces.workspace import Workspace

_LEAST_PATIENCE_SECONDS = 3
_MOST_WATCHED = 8
"""Each takes one of the 128 inotify instances that Linux gives a user by default."""

Recover = Callable[[], Awaitable[None]]
"""Finishes or takes back every recall that a crash has interrupted."""


class Workspaces:
    def __init__(self, core: Core, in_background: InBackground | None) -> None:
        """`in_background` runs what a workspace does when it is idle. A command, which never is, has none."""
        self._core = core
        self._in_background = in_background
        self._git: Git | None = None
        self._open: dict[str, Workspace] = {}
        self._in_use: list[Workspace] = []
        """The latest last."""
        self.roots = StoreRoots(core.state, core.settings)
        self.leases = Leases(core.state.leases)
        self.use_hint = in_background is not None
        # Damage is reported by the work that meets it, and must not keep the rest from starting.
        with suppress(sqlite3.DatabaseError, OSError, msgspec.DecodeError):
            self._follow_home()

    def at(self, folder: str | bytes) -> Workspace:
        return self._of(os.path.realpath(os.fsencode(folder)))

    def by_id(self, wanted: str) -> Workspace:
        if record := self._core.catalog.workspaces.get(wanted):
            return self._of(record.root)
        if wanted not in self._open:
            raise NotFound("There is no workspace {id}.", id=wanted)
        return self._open[wanted]

    async def all(self) -> list[Workspace]:
        """Those that have a store."""
        await self.adopt_stores()
        return [self._of(record.root) for record in self._core.catalog.workspaces.all()]

    async def git(self) -> Git:
        """Raises while git is missing or too old."""
        if self._git is None:
            try:
                git = Git.find(self._patience)
                await git.version()
            except (TakebackError, OSError) as failure:
                told = explain(failure).notice
                self._core.problems.report("git", msgspec.structs.replace(told, code="no-git"))
                raise Unavailable(told.template, **(told.values | told.causes)) from None
            self._core.problems.resolve("git")
            self._git = git
        return self._git

    async def git_is_usable(self) -> bool:
        with suppress(Unavailable):
            return bool(await self.git())
        return False

    async def adopt_stores(self) -> None:
        """Rebuild the checkpoints of stores that the catalog does not know, as after it was lost."""
        catalog = self._core.catalog
        catalog.follow_replacement()
        if catalog.fact("stores-adopted") or not await self.git_is_usable():
            return
        for path in (path for root in self.roots.all() for path in root.glob("*.git")):
            with suppress(OSError, msgspec.DecodeError):
                workspace = self._of(Store(await self.git(), path).info().root)
                async with workspace.lock() as locked:
                    await locked.open_store()
        catalog.set_fact("stores-adopted", True)

    @asynccontextmanager
    async def lock_for_work(self, workspace: Workspace, *, to_write: bool) -> AsyncIterator[list[Locked]]:
        """Its lock comes first in the list. To write files it takes those around and within it too.

        So does a new workspace, of which a recall under way cannot know.
        """
        wanted = {workspace}
        if to_write or not (workspace.has_cache or self._core.catalog.workspaces.get(workspace.id)):
            records = self._core.catalog.workspaces.all()
            wanted.update(self._of(each.root) for each in records if overlap(each.root, workspace.root))
        async with AsyncExitStack() as locks:
            # Always in the same order, so that no two wait for each other.
            held = [
                await locks.enter_async_context(each.lock())
                for each in sorted(wanted, key=attrgetter("root"))
            ]
            self._note_use(workspace)
            yield sorted(held, key=lambda each: each.id != workspace.id)

    async def close(self) -> None:
        """Waits for the snapshots that are under way, and saves the caches."""
        for workspace in list(self._open.values()):
            await workspace.close()
        self.leases.close()

    def _follow_home(self) -> None:
        """The catalog of a moved or copied home names the old home's stores, which are not ours to touch."""
        catalog, state = self._core.catalog, self._core.state
        for record in catalog.workspaces.all():
            store = record.store_path
            ours = state.root / store.parent.name / store.name
            if store == ours or store.parent in self.roots.all():
                continue
            if ours.exists() or store.parent.with_name(state.catalog.name).exists():
                catalog.workspaces.update({"id": record.id}, store=bytes(ours))

    def _of(self, root: bytes) -> Workspace:
        if (wanted := workspace_id(root)) not in self._open:
            locked = Locked(
                self._core,
                root,
                self.roots,
                self.git,
                use_hint=self.use_hint,
                settles_when_idle=self._in_background is not None,
            )
            self._open[wanted] = Workspace(self._core, locked, self._in_background)
        return self._open[wanted]

    def _note_use(self, workspace: Workspace) -> None:
        self._in_use = [*(each for each in self._in_use if each is not workspace and each.is_warm), workspace]
        for unused in self._in_use[:-_MOST_WATCHED]:
            unused.rest()

    def _patience(self) -> float:
        return max(self._core.settings.read().gate_timeout_ms / 1000, _LEAST_PATIENCE_SECONDS)
