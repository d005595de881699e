"""All workspaces, and what features need across them."""

import os
import sqlite3
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from pathlib import Path

import msgspec

from dsh_takeback.adapters.notice import Notice
from dsh_takeback.handlers.core.catalog import AMONG, among
from dsh_takeback.handlers.core.errors import NotFound, TakebackError, Unavailable, explain
from dsh_takeback.handlers.core.events import CheckpointsChanged
from dsh_takeback.handlers.core.feature import Context
from dsh_takeback.handlers.core.leases import Leases
from dsh_takeback.handlers.core.records import PURGED, Checkpoint
from dsh_takeback.handlers.snapshots.compaction import compact
from dsh_takeback.handlers.snapshots.descriptions import disown
from dsh_takeback.handlers.snapshots.git import Git
from dsh_takeback.handlers.snapshots.roots import StoreRoots
from dsh_takeback.handlers.snapshots.store import Store
from dsh_takeback.handlers.snapshots.workspace import Workspace, workspace_id

_LEAST_PATIENCE_SECONDS = 3


class Workspaces:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._git: Git | None = None
        self._open: dict[str, Workspace] = {}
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
            catalog.marks.delete(f"checkpoint_id {AMONG}", chosen)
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

    def hand_over(self, session_id: str, message_ids: Collection[str]) -> None:
        """Before a session's log goes: the checkpoints of its messages that have no session become its own.

        Those are inherited from a session that is gone, or were rebuilt after the catalog was lost.
        """
        self._context.catalog.checkpoints.update(
            f"held_by {AMONG} AND kind != 'imported' AND coalesce(session_id, ?) = ?",
            among(message_ids),
            PURGED,
            PURGED,
            session_id=session_id,
        )

    async def forget_sessions(
        self, session_ids: Collection[str], held_message_ids: Collection[str] | None
    ) -> None:
        """For sessions that are gone: drop what only they held, and clear their ids from the catalog.

        `held_message_ids` are those of all other sessions, or None if that is not known for certain.
        Only a caller that sees the sessions of every profile may name `PURGED` among those that are gone.
        """
        catalog, gone = self._context.catalog, among(session_ids)
        await self.adopt_stores()
        held = None if held_message_ids is None else set(held_message_ids)
        unheld: dict[str, list[str]] = {}
        # A safety snapshot whose own session went earlier has lived on only through its fork.
        where = f"""session_id {AMONG}
            OR session_id = ? AND id IN (SELECT safety_id FROM operations WHERE result_session_id {AMONG})"""
        for checkpoint in catalog.checkpoints.select(where, gone, PURGED, gone):
            if held is not None and not self._is_held(checkpoint, held, session_ids):
                unheld.setdefault(checkpoint.workspace_id, []).append(checkpoint.id)
        emptied = [self.by_id(wanted) for wanted in unheld if catalog.workspaces.get(wanted)]
        for workspace in emptied:
            async with workspace.locked():
                self.drop_checkpoints(workspace, unheld[workspace.id], None)
        with catalog.transaction():
            catalog.checkpoints.delete(f"id {AMONG}", among(each for ids in unheld.values() for each in ids))
            catalog.checkpoints.update(f"session_id {AMONG}", gone, session_id=PURGED)
            catalog.pins.delete(f"session_id {AMONG}", gone)
            catalog.operations.update(f"session_id {AMONG}", gone, session_id=PURGED)
            catalog.operations.update(f"result_session_id {AMONG}", gone, result_session_id=PURGED)
            catalog.operations.delete(
                "state = 'done' AND session_id = ?1 AND coalesce(result_session_id, ?1) = ?1", PURGED
            )
        catalog.scrub()
        self.leases.others()
        for workspace in emptied:
            try:
                await self.compact(workspace)
            except (TakebackError, OSError) as failure:
                # The sessions are gone either way, and the next clean-up frees the rest.
                self._context.problems.report(f"clean-up:{workspace.id}", explain(failure).notice)

    async def close(self) -> None:
        """Waits for the snapshots that are under way, and saves the caches."""
        for workspace in list(self._open.values()):
            await workspace.close()
        self.leases.close()

    def _is_held(self, checkpoint: Checkpoint, message_ids: set[str], gone: Collection[str]) -> bool:
        """A safety snapshot serves the recovery of its recall, and then the fork that this made."""
        operation = self._context.catalog.operations.first("safety_id = ?", checkpoint.id)
        if operation and operation.state != "done":
            return True
        if operation and operation.result_session_id and operation.result_session_id not in gone:
            return True
        return checkpoint.held_by in message_ids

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
            self._open[wanted] = Workspace(self._context, root, self.roots, self.git, self._run_on_lock)
        return self._open[wanted]

    async def _run_on_lock(self, workspace: Workspace) -> None:
        for hook in self.on_lock:
            await hook(workspace)

    def _patience(self) -> float:
        return max(self._context.settings.current.gate_timeout_ms / 1000, _LEAST_PATIENCE_SECONDS)
