"""Finishes or takes back an operation that a crash interrupted."""

from contextlib import suppress

import anyio

from dsh_takeback.adapters.notice import HostError, Notice, notice
from dsh_takeback.handlers.core.context import Context
from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.core.records import Operation
from dsh_takeback.handlers.recall.aftermath import announce_recall
from dsh_takeback.handlers.recall.checkpoints import Checkpoints
from dsh_takeback.handlers.recall.conclusion import complete, hand_over, show_fork
from dsh_takeback.handlers.recall.files import FileChanges
from dsh_takeback.handlers.recall.journal import Journal
from dsh_takeback.handlers.recall.wire import RecallCompleted
from dsh_takeback.handlers.scan.identity import identify
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.workspaces.workspace import Workspace


class Recovery:
    def __init__(self, context: Context, checkpoints: Checkpoints) -> None:
        self._context = context
        self._catalog = context.catalog
        self._host = context.host
        self._checkpoints = checkpoints
        self._files = FileChanges(context, checkpoints)

    async def __call__(self, workspace: Workspace) -> None:
        """Runs whenever the lock is taken. Operations hold it throughout, so an unfinished one is dead."""
        for copy in self._files.copies.all():
            if copy.workspace_id == workspace.id and not self._catalog.operations.get(copy.id):
                await workspace.store()  # The catalog was lost, and this rebuilds the checkpoints.
                self._catalog.operations.put(copy)
        unfinished = "workspace_id = ? AND state IN ('writing', 'switching') ORDER BY rowid DESC"
        for operation in self._catalog.operations.select(unfinished, workspace.id):
            with anyio.CancelScope(shield=True):
                try:
                    await self._recover(workspace, operation)
                except GitFailed:
                    # Or else every later operation here would fail on the same object.
                    if not await workspace.repair_if_damaged():
                        raise
                    await self._recover(workspace, operation)

    async def _recover(self, workspace: Workspace, operation: Operation) -> None:
        if operation.state == "switching":
            if self._host.version is None:
                # The files are whole, and only a running host can tell how far the rest got.
                await self._files.clear_up(workspace, operation)
                return
            if await self._finish_switching(workspace, operation):
                return
        journal = Journal.of(operation)
        if not journal.changes:
            await self._files.put_back(workspace, operation, after_crash=True)
        elif identify(workspace.root) == journal.identity:
            told = await self._take_back(workspace, operation)
            self._context.problems.report(f"operation:{operation.id}", told)
        # In any other folder nothing was written by us. The journal stays: the right one may come back.
        elif not self._catalog.fact(f"told:{operation.id}"):
            self._catalog.set_fact(f"told:{operation.id}", True)
            told = notice(
                "recall-interrupted",
                "A recall in {workspace} did not finish, and the folder has been moved or replaced since. "
                "The checkpoint {id} holds the files as they were before it.",
                workspace=workspace.name,
                id=operation.safety_id,
            )
            self._context.problems.report(f"operation:{operation.id}", told)

    async def _take_back(self, workspace: Workspace, operation: Operation) -> Notice:
        # Work done by hand since is stored first, although it is not going to be touched.
        found = self._checkpoints.new(workspace, "safety", operation.session_id)
        with suppress(Refused):
            await self._checkpoints.take(workspace, found)
        return await self._files.put_back(workspace, operation, after_crash=True) or notice(
            "recall-interrupted",
            "A recall in {workspace} did not finish and was taken back.",
            workspace=workspace.name,
        )

    async def _finish_switching(self, workspace: Workspace, operation: Operation) -> bool:
        fork = None
        try:
            if operation.kind == "undo":
                await hand_over(self._host, operation, archive=True)
            else:
                assert operation.session_id is not None and operation.message_id
                fork = await self._host.find_fork(operation.session_id, operation.message_id, operation.time)
                if fork is None:
                    return False
                await show_fork(self._context, operation, fork, archive=True)
        except HostError as failure:
            if failure.notice.code == "not-found":
                return False
            await self._leave_conversation(workspace, operation, failure.notice)
            return True
        await self._files.clear_up(workspace, operation)
        complete(self._catalog, operation, whole=True)
        self._context.publish(
            RecallCompleted(operation.id, operation.kind, operation.session_id, operation.result_session_id)
        )
        await announce_recall(self._context, workspace, operation, fork)
        return True

    async def _leave_conversation(self, workspace: Workspace, operation: Operation, cause: Notice) -> None:
        """To ask the host again at each lock would stop all checkpoints. A recall of files is left."""
        await self._files.clear_up(workspace, operation)
        if operation.scope == "conversation":
            self._catalog.operations.delete("id = ?", operation.id)
        else:
            operation.scope, operation.result_session_id = "files", None
            complete(self._catalog, operation, whole=False)
        told = notice(
            "recall-interrupted",
            "A recall in {workspace} was interrupted, and DSH refused to finish it: {cause} "
            "The conversation stays as it is. If files went back, History can undo that.",
            workspace=workspace.name,
            cause=cause.message,
        )
        self._context.problems.report(f"operation:{operation.id}", told)
