"""The storage manager: what the stores hold, and deleting it on request."""

import heapq
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import anyio.to_thread

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.adapters.sessions.protocol import Listed, Sessions
from dsh_takeback.adapters.system.changes import remove_tree
from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.context import Core, Endpoint, Request
from dsh_takeback.handlers.core.errors import BadRequest, Busy, NotFound, Refused
from dsh_takeback.handlers.housekeeping import wire
from dsh_takeback.handlers.housekeeping.damaged import damaged_files
from dsh_takeback.handlers.housekeeping.limits import DROPPED
from dsh_takeback.handlers.housekeeping.schedule import Schedule
from dsh_takeback.handlers.housekeeping.traces import clear_traces
from dsh_takeback.handlers.store.paths import shown
from dsh_takeback.handlers.store.reading import path_at, ref
from dsh_takeback.handlers.workspaces.compaction import compact, disk_usage
from dsh_takeback.handlers.workspaces.locked import Locked
from dsh_takeback.handlers.workspaces.registry import Recover, Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace

_LARGEST_SHOWN = 10


class Storage:
    def __init__(
        self, core: Core, sessions: Sessions, workspaces: Workspaces, schedule: Schedule, recover: Recover
    ) -> None:
        self._recover = recover
        self._core = core
        self._sessions = sessions
        self._catalog = core.catalog
        self._workspaces = workspaces
        self._schedule = schedule

    def endpoints(self) -> Mapping[str, Endpoint]:
        return {
            "storage/list": self.usage,
            "storage/contents": self.contents,
            "storage/delete": self.delete,
            "storage/delete-damaged": self.delete_damaged,
        }

    async def usage(self, request: Request) -> wire.Usage:
        await self._workspaces.adopt_stores()
        records = self._catalog.workspaces.all()
        counts = self._catalog.checkpoints.ready_counts()

        def measure() -> list[wire.StoreItem]:
            return [
                wire.StoreItem(
                    record.id,
                    shown(record.root),
                    disk_usage(record.store_path),
                    counts.get(record.id, 0),
                    folder_missing=not os.path.isdir(record.root),
                    store_missing=not os.path.isdir(record.store),
                )
                for record in records
            ]

        items = sorted(await anyio.to_thread.run_sync(measure), key=lambda item: -item.bytes)
        damaged = [
            wire.DamagedItem(path.name, shown(bytes(path)), size)
            for path, size in damaged_files(self._core.state, self._workspaces.roots).items()
        ]
        limit = self._core.settings.read().max_store_bytes
        return wire.Usage(sum(item.bytes for item in items), limit, items, damaged)

    async def contents(self, request: wire.WorkspaceRequest) -> wire.Contents:
        workspace = self._workspaces.by_id(request.workspace_id)
        listing = await self._sessions.listing()
        return wire.Contents(
            _by_session(self._ready(workspace), listing.sessions), await self._largest(workspace)
        )

    async def delete(self, request: wire.DeleteRequest) -> wire.Cleaned:
        if [request.checkpoint_ids is not None, request.session_id is not None, request.all].count(True) != 1:
            raise BadRequest("Give exactly one of checkpointIds, sessionId and all.")
        workspace = self._workspaces.by_id(request.workspace_id)
        ids = request.checkpoint_ids
        if request.session_id is not None:
            groups = _by_session(self._ready(workspace), (await self._sessions.listing()).sessions)
            ids = [
                each.id for group in groups if group.id == request.session_id for each in group.checkpoints
            ]
            if not ids:
                raise NotFound("The session has no checkpoints in this workspace.")
        async with self._schedule.paused():
            await self._recover()
            async with workspace.lock() as locked:
                # Raises while the store's disk is unplugged, when the content could not be removed.
                store = await locked.open_store()
                dropped = self._drop(locked, ids)
                clear_traces(self._catalog, locked, store)
            freed = await compact(self._core, workspace)
        self._core.publish(wire.StorageChanged())
        return wire.Cleaned(freed, dropped)

    async def delete_damaged(self, request: wire.DamagedRequest) -> wire.Cleaned:
        for path, size in damaged_files(self._core.state, self._workspaces.roots).items():
            if path.name == request.damaged_id:
                await anyio.to_thread.run_sync(remove_tree if path.is_dir() else Path.unlink, path)
                self._core.problems.resolve(f"store:{path.stem}" if path.stem.isalnum() else "catalog")
                self._core.publish(wire.StorageChanged())
                return wire.Cleaned(size)
        raise NotFound("Nothing was set aside as {name}.", name=request.damaged_id[:200])

    def _ready(self, workspace: Workspace | Locked) -> list[Checkpoint]:
        return self._catalog.checkpoints.ready_in(workspace.id)[::-1]

    def _drop(self, workspace: Locked, ids: Sequence[str] | None) -> int:
        ready = {checkpoint.id: checkpoint for checkpoint in self._ready(workspace)}
        chosen = set(ready if ids is None else ids)
        if unknown := chosen - ready.keys():
            raise NotFound("There is no checkpoint {id}.", id=min(unknown)[:200])
        workers = self._workspaces.leases.workers(workspace.root)
        unfinished = {each.safety_id for each in self._catalog.operations.unfinished()}
        if any(ready[each].message_id in workers or each in unfinished for each in chosen):
            raise Busy("One of these checkpoints belongs to work that is still running. Nothing was deleted.")
        reason = notice(DROPPED, "It was deleted in the storage manager.")
        with self._catalog.transaction():
            if ids is None:
                self._forget_failures(workspace, reason)
            self._catalog.marks.drop_before(chosen)
            # An open plan holds the same content.
            self._catalog.pins.delete(workspace_id=workspace.id)
        workspace.drop_checkpoints(chosen, reason)
        return len(chosen)

    def _forget_failures(self, workspace: Locked, reason: Notice) -> None:
        """Why a checkpoint failed may name files."""
        for failed in self._catalog.checkpoints.all(workspace_id=workspace.id, state="failed"):
            if failed.reason and failed.reason.values:
                self._catalog.checkpoints.fail(failed, reason)

    async def _largest(self, workspace: Workspace) -> list[wire.FileItem]:
        """Of the latest state, since these are the files that go on filling the store."""
        mark = self._catalog.marks.last(workspace_id=workspace.id)
        latest = mark or self._catalog.checkpoints.last(workspace_id=workspace.id, state="ready")
        store = await workspace.find_store()
        if not (latest and latest.snapshot_id and store and store.has(latest.snapshot_id)):
            return []
        listing = await store.run("ls-tree", "-r", "-l", "-z", ref(latest.snapshot_id))
        entries = (line.partition(b"\t") for line in listing.split(b"\0")[:-1])
        sizes = (
            (int(header.rpartition(b" ")[2]), path) for header, _, name in entries if (path := path_at(name))
        )
        largest = await anyio.to_thread.run_sync(heapq.nlargest, _LARGEST_SHOWN, sizes)
        return [
            wire.FileItem(path.hex(), shown(path), size, _is_excluded(workspace, path))
            for size, path in largest
        ]


def _is_excluded(workspace: Workspace, path: bytes) -> bool:
    # The page says elsewhere that the exclude list is broken.
    with suppress(Refused):
        return workspace.policy().forbids_anywhere(path, is_folder=False) is not None
    return False


def _by_session(checkpoints: Sequence[Checkpoint], sessions: Sequence[Listed]) -> list[wire.SessionItem]:
    """Each under the session that took it or else under one that holds its message."""
    by_id = {session.id: session for session in sessions}
    holders = {
        message_id: (session, position)
        for session in sessions
        for position, message_id in enumerate(session.message_ids, 1)
    }
    groups: dict[str | None, wire.SessionItem] = {}
    for each in checkpoints:
        holder, position = holders.get(each.held_by or "", (None, None))
        session = by_id.get(each.session_id or "") or holder
        group = wire.SessionItem(session.id, session.title, []) if session else wire.SessionItem(None, "", [])
        stored = wire.StoredCheckpoint(
            each.id, each.kind, each.time, each.label, position if each.message_id else None
        )
        groups.setdefault(group.id, group).checkpoints.append(stored)
    return list(groups.values())
