"""Finishes or takes back an operation that a crash interrupted."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio

from dsh_takeback.adapters.host import Host
from dsh_takeback.adapters.notice import HostError, HostGone, Notice, notice
from dsh_takeback.handlers.core.catalog.records import Operation
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.recall.checkpoints import Checkpoints
from dsh_takeback.handlers.recall.conversation import announce_recall, show_fork, show_result
from dsh_takeback.handlers.recall.wire import RecallCompleted
from dsh_takeback.handlers.recall.writing.files import FileChanges
from dsh_takeback.handlers.recall.writing.journal import Journal
from dsh_takeback.handlers.scan.files import identify
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.workspaces.locked import Locked
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace


class Recovery:
    def __init__(
        self, core: Core, host: Host, workspaces: Workspaces, checkpoints: Checkpoints, files: FileChanges
    ) -> None:
        self._core = core
        self._catalog = core.catalog
        self._host = host
        self._workspaces = workspaces
        self._checkpoints = checkpoints
        self._files = files

    @asynccontextmanager
    async def lock(self, workspace: Workspace, *, to_write: bool = False) -> AsyncIterator[Locked]:
        """Lock and recover. Every checkpoint, plan and recall begins so, and never meets half a recall."""
        async with self._workspaces.lock_for_work(workspace, to_write=to_write) as held:
            for locked in held:
                await self._recover_all(locked)
            yield held[0]

    def has_work(self, **wanted: str) -> bool:
        return bool(self._catalog.operations.unfinished(**wanted)) or any(self._files.copies.all())

    async def run(self, workspace: Workspace) -> None:
        if self.has_work(workspace_id=workspace.id):
            async with workspace.lock() as locked:
                await self._recover_all(locked)

    async def _recover_all(self, locked: Locked) -> None:
        """An operation holds the lock throughout, so an unfinished one is dead."""
        for copy in self._files.copies.all():
            if copy.workspace_id == locked.id and not self._catalog.operations.get(copy.id):
                await locked.open_store()  # The catalog was lost, and this rebuilds the checkpoints.
                self._catalog.operations.put(copy)
        for operation in reversed(self._catalog.operations.unfinished(workspace_id=locked.id)):
            with anyio.CancelScope(shield=True):
                try:
                    await self._recover(locked, operation)
                except GitFailed:
                    # Or else every later operation here would fail on the same object.
                    if not await locked.repair_if_damaged():
                        raise
                    await self._recover(locked, operation)

    async def _recover(self, locked: Locked, operation: Operation) -> None:
        if operation.state == "switching":
            if self._host.version is None:
                # The files are whole, and only a running host can tell how far the rest got.
                await self._files.clear_up(locked, operation)
                return
            if await self._finish_switching(locked, operation):
                return
        journal = Journal.of(operation)
        if journal.is_empty:
            await self._files.put_back(locked, operation, after_crash=True)
        elif identify(locked.root) == journal.identity:
            told = await self._take_back(locked, operation)
            self._core.problems.report(f"operation:{operation.id}", told)
        # In any other folder nothing was written by us. The journal stays: the right one may come back.
        elif not self._catalog.fact(f"told:{operation.id}"):
            self._catalog.set_fact(f"told:{operation.id}", True)
            told = notice(
                "recall-interrupted",
                "A recall in {workspace} did not finish, and the folder has been moved or replaced since. "
                "The checkpoint {id} holds the files as they were before it.",
                workspace=locked.name,
                id=operation.safety_id,
            )
            self._core.problems.report(f"operation:{operation.id}", told)

    async def _take_back(self, locked: Locked, operation: Operation) -> Notice:
        # Work done by hand since is stored first, although it is not going to be touched.
        found = self._checkpoints.new(locked.id, "safety", operation.session_id)
        with suppress(Refused):
            await self._checkpoints.take(locked, found)
        return await self._files.put_back(locked, operation, after_crash=True) or notice(
            "recall-interrupted",
            "A recall in {workspace} did not finish and was taken back.",
            workspace=locked.name,
        )

    async def _finish_switching(self, locked: Locked, operation: Operation) -> bool:
        fork = None
        try:
            if operation.kind == "undo":
                await show_result(self._host, operation, archive=True)
            else:
                assert operation.session_id is not None and operation.point
                fork = await self._host.find_fork(operation.session_id, operation.point, operation.time)
                if fork is None:
                    return False
                await show_fork(self._host, self._core.settings.read(), operation, fork, archive=True)
        except HostGone:
            raise
        except HostError as failure:
            if failure.notice.code == "not-found":
                return False
            await self._leave_conversation(locked, operation, failure.notice)
            return True
        await self._files.clear_up(locked, operation)
        self._catalog.operations.finish(operation, is_whole_undo=True)
        self._core.publish(
            RecallCompleted(operation.id, operation.kind, operation.session_id, operation.result_session_id)
        )
        await announce_recall(self._host, self._core.settings.read(), locked.name, operation, fork)
        return True

    async def _leave_conversation(self, locked: Locked, operation: Operation, cause: Notice) -> None:
        """To ask the host again at each lock would stop all checkpoints. A recall of files is left."""
        await self._files.clear_up(locked, operation)
        if operation.scope == "conversation":
            self._catalog.operations.delete(id=operation.id)
        else:
            operation.scope, operation.result_session_id = "files", None
            self._catalog.operations.finish(operation, is_whole_undo=False)
        told = notice(
            "recall-interrupted",
            "A recall in {workspace} was interrupted, and DSH refused to finish it: {cause} "
            "The conversation stays as it is. If files went back, History can undo that.",
            workspace=locked.name,
            cause=cause,
        )
        self._core.problems.report(f"operation:{operation.id}", told)
