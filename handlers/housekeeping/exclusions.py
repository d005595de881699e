"""Takes what is excluded out of the stores: unasked where no checkpoint has it, and otherwise on request."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import anyio

from dsh_takeback.adapters.notice import Notice
from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.context import Core, Endpoint, Request
from dsh_takeback.handlers.core.errors import Busy, Refused, Stale, TakebackError, explain
from dsh_takeback.handlers.core.events import CheckpointsChanged
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.housekeeping import wire
from dsh_takeback.handlers.housekeeping.redaction import Exclusion, Held, exclusion_by, find_held, redact
from dsh_takeback.handlers.housekeeping.traces import clear_traces, strike_from_journals
from dsh_takeback.handlers.store.descriptions import describe
from dsh_takeback.handlers.store.manifest import Snapshot
from dsh_takeback.handlers.store.paths import shown
from dsh_takeback.handlers.workspaces.compaction import clean_up_lock, compact
from dsh_takeback.handlers.workspaces.locked import Locked
from dsh_takeback.handlers.workspaces.registry import Recover, Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace

_SWEPT = "swept-excludes"
_UNFINISHED = "redacting"
"""A file in a store, from before a snapshot is written anew until the old one has left the disk."""
_PATHS_SHOWN = 20


class Exclusions:
    def __init__(self, core: Core, workspaces: Workspaces, recover: Recover) -> None:
        self._recover = recover
        self._core = core
        self._catalog = core.catalog
        self._workspaces = workspaces
        self._turn = anyio.Lock()
        self._noticed = ""

    def endpoints(self) -> Mapping[str, Endpoint]:
        return {"excludes/held": self.held, "excludes/remove": self.remove}

    async def held(self, request: Request) -> wire.HeldAnswer:
        answer = wire.HeldAnswer(self._version(), [], [])
        for workspace in await self._workspaces.all():
            with _noting(answer.failed):
                async with clean_up_lock(self._core.state, workspace.id):
                    if item := await self._held_in(workspace):
                        answer.items.append(item)
        return answer

    async def remove(self, request: wire.RemovalRequest) -> wire.Cleaned:
        async with self._turn:
            await self._recover()
            return await self._take_out_everywhere(request.version, from_checkpoints=True)

    async def sweep(self) -> None:
        """After the patterns may have changed. A failure is a problem, and does not undo that change."""
        async with self._turn:
            with suppress(Refused, Stale, OSError):  # Broken or changing patterns are swept when they settle.
                if (version := self._version()) != self._catalog.fact(_SWEPT):
                    self._core.problems.resolve(_SWEPT)
                    for failure in (await self._take_out_everywhere(version, from_checkpoints=False)).failed:
                        self._core.problems.report(_SWEPT, failure)

    def were_edited(self) -> bool:
        """Since this was last asked, and with a store to sweep."""
        with suppress(Refused, OSError):
            noticed, self._noticed = self._noticed, self._version()
            return noticed != self._noticed and self._catalog.workspaces.last() is not None
        return False

    def _version(self) -> str:
        settings = self._core.settings
        return hashlib.sha256(
            repr((settings.read().base_excludes, settings.exclude_text())).encode()
        ).hexdigest()

    def _checkpoints(self, workspace: Workspace) -> dict[SnapshotId, list[Checkpoint]]:
        by_snapshot: dict[SnapshotId, list[Checkpoint]] = {}
        for each in self._catalog.checkpoints.ready_in(workspace.id):
            if each.snapshot_id:
                by_snapshot.setdefault(each.snapshot_id, []).append(each)
        return by_snapshot

    async def _held_in(self, workspace: Workspace) -> wire.HeldItem | None:
        if not (store := await workspace.find_store()):
            return None
        checkpoints = self._checkpoints(workspace)
        held = await find_held(
            store, checkpoints.keys() & store.snapshot_ids(), exclusion_by(workspace.policy())
        )
        if not (paths := sorted(frozenset().union(*held.paths.values()))):
            return None
        return wire.HeldItem(
            workspace.name,
            checkpoints=sum(len(checkpoints[each]) for each in held.paths),
            files=len(held.files),
            paths=list(map(shown, paths[:_PATHS_SHOWN])),
            more_paths=len(paths[_PATHS_SHOWN:]),
        )

    async def _take_out_everywhere(self, version: str, *, from_checkpoints: bool) -> wire.Cleaned:
        exclusions: dict[Workspace, Exclusion] = {}
        result = wire.Cleaned()
        for workspace in await self._workspaces.all():
            with _noting(result.failed):
                exclusions[workspace] = exclusion_by(workspace.policy())
        if version != self._version():
            raise Stale("The exclude list has changed since you were shown this. Nothing was removed.")
        # Noted again only at the end, so that the next start finishes what a kill interrupts.
        self._catalog.set_fact(_SWEPT, None)
        for workspace, exclusion in exclusions.items():
            with _noting(result.failed):
                await self._take_out(workspace, exclusion, result, from_checkpoints=from_checkpoints)
        if not result.failed:
            self._catalog.set_fact(_SWEPT, version)
        return result

    async def _take_out(
        self, workspace: Workspace, exclusion: Exclusion, result: wire.Cleaned, *, from_checkpoints: bool
    ) -> None:
        async with clean_up_lock(self._core.state, workspace.id):
            # Waits for a snapshot that began under the old patterns.
            async with workspace.lock():
                if not (store := await workspace.find_store()):
                    return
                stored = store.snapshot_ids()
                spared = set() if from_checkpoints else self._checkpoints(workspace).keys() & stored
            staying = await find_held(store, spared, exclusion) if stored - spared else None
            held = await find_held(store, stored - spared, exclusion, staying.blobs if staying else ())
            if held.paths:
                (store.path / _UNFINISHED).touch()
            elif not (store.path / _UNFINISHED).exists():
                return
            refusals: list[Notice] = []
            for snapshot_id in held.paths:
                # The lock is taken for each, so that a message never waits for more than one.
                with _noting(refusals):
                    async with workspace.lock() as locked:
                        await self._replace(locked, snapshot_id, held, from_checkpoints=from_checkpoints)
            result.failed += refusals[:1]
            async with workspace.lock() as locked:
                if from_checkpoints:
                    strike_from_journals(self._catalog, workspace.id, exclusion)
                await self._renew_base(locked, workspace.next_base, held)
                clear_traces(self._catalog, locked, store)
        base = workspace.next_base
        result.freed += await compact(
            self._core, workspace, keep_warm=bool(base and base.id not in held.paths)
        )
        if store := await workspace.find_store():
            (store.path / _UNFINISHED).unlink(missing_ok=True)
        self._core.publish(CheckpointsChanged())
        self._core.publish(wire.StorageChanged())

    async def _replace(
        self, workspace: Locked, old: SnapshotId, held: Held, *, from_checkpoints: bool
    ) -> None:
        """Whatever uses the snapshot is given a copy without the excluded paths."""
        catalog = self._catalog
        checkpoints = catalog.checkpoints.all(snapshot_id=old)
        if checkpoints and not from_checkpoints:
            return
        workers = self._workspaces.leases.workers(workspace.root)
        unfinished = catalog.operations.unfinished(workspace_id=workspace.id)
        if unfinished or any(each.message_id in workers for each in checkpoints):
            raise Busy(
                "Work in {workspace} has not finished, so excluded files are still stored for it. "
                "Remove them when it has.",
                workspace=workspace.name,
            )
        catalog.pins.delete(snapshot_id=old)
        if checkpoints or catalog.marks.last(snapshot_id=old):
            new = await redact(workspace, old, held, describe(checkpoints) if checkpoints else b"")
            catalog.checkpoints.replace_snapshot(old, new.id, new.tree)

    async def _renew_base(self, locked: Locked, base: Snapshot | None, held: Held) -> None:
        """Once the snapshot that the next is built on has gone, a message would have to read every file."""
        if base and base.id in held.paths and self._core.settings.read().snapshot_enabled:
            with suppress(TakebackError):  # The next message meets the same failure, and tells of it.
                await locked.snapshot()


@contextmanager
def _noting(failures: list[Notice]) -> Iterator[None]:
    """One store's failure keeps no other from being tried."""
    try:
        yield
    except (TakebackError, OSError) as failure:
        failures.append(explain(failure).notice)
