"""Applies plans, and finishes or takes back an operation that a crash interrupted."""

import os
from contextlib import nullcontext, suppress

import anyio
from anyio.abc import TaskStatus

from dsh_takeback.adapters.host import Fork, Message
from dsh_takeback.adapters.notice import HostError, Notice, notice
from dsh_takeback.handlers.core.errors import BadRequest, NotFound, Refused, Stale, TakebackError, explain
from dsh_takeback.handlers.core.feature import Context
from dsh_takeback.handlers.core.ids import new_id, now
from dsh_takeback.handlers.core.records import OperationRecord
from dsh_takeback.handlers.recall.activity import blockers_of, busy
from dsh_takeback.handlers.recall.aftermath import (
    announce_failure,
    announce_recall,
    draft_or_resend,
    tell_model,
)
from dsh_takeback.handlers.recall.checkpoints import Checkpoints
from dsh_takeback.handlers.recall.files import FileChanges, some_of
from dsh_takeback.handlers.recall.journal import Journal
from dsh_takeback.handlers.recall.plan import listed
from dsh_takeback.handlers.recall.planner import FilePlan, Intent, Planner
from dsh_takeback.handlers.recall.plans import Plan, Plans, work_continues
from dsh_takeback.handlers.recall.wire import Applied, RecallCompleted
from dsh_takeback.handlers.snapshots.cache import identify
from dsh_takeback.handlers.snapshots.workspace import Workspace
from dsh_takeback.handlers.snapshots.workspaces import Workspaces

_Outcome = tuple[Fork | None, list[Notice]]


class Operations:
    def __init__(
        self,
        context: Context,
        workspaces: Workspaces,
        checkpoints: Checkpoints,
        planner: Planner,
        plans: Plans,
    ) -> None:
        self._context = context
        self._catalog = context.catalog
        self._host = context.host
        self._leases = workspaces.leases
        self._checkpoints = checkpoints
        self._planner = planner
        self._plans = plans
        self._files = FileChanges(context, checkpoints)

    async def undo(self, intent: Intent) -> Applied:
        """With no preview, so only while the paths still hold what the operation wrote."""
        assert intent.undoes
        if intent.undoes.undone:
            raise Refused("This has already been undone.")
        plan = await self._plans.make(intent)
        if plan.files and (changed := changed_since(intent.undoes, plan.files)):
            raise Stale("Files have changed since: {paths}. Preview the undo.", paths=some_of(changed))
        return await self.apply(plan.id)

    async def apply(self, plan_id: str) -> Applied:
        plan = self._plans.get(plan_id)
        intent, workspace = plan.intent, plan.intent.workspace
        operation = _record_of(intent)
        message = await self._recalled_message(intent)
        if plan.files:
            await self._plans.confirmed(workspace)
        outcome: _Outcome = await self._context.tasks.start(self._apply_locked, plan, operation)
        fork, warnings = outcome
        shown_id = operation.result_session_id or operation.session_id
        self._context.publish(RecallCompleted(operation.id, operation.kind, operation.session_id, shown_id))
        draft = None
        if fork and message:
            draft, failures = await draft_or_resend(
                self._context, operation, fork, message, intent.choices.edit
            )
            warnings += failures
        warnings += await tell_model(self._host, operation)
        await announce_recall(self._context, workspace, operation, fork)
        return Applied(operation.id, shown_id, operation.changed, draft, warnings)

    async def _apply_locked(
        self, plan: Plan, operation: OperationRecord, *, task_status: TaskStatus[_Outcome]
    ) -> None:
        """Gives the outcome as soon as it is durable, and keeps the lock for what nobody need wait for."""
        intent, workspace = plan.intent, plan.intent.workspace
        async with workspace.locked():
            self._plans.get(plan.id)
            async with self._host.hold(os.fsdecode(workspace.root)) if plan.files else nullcontext():
                blockers = await blockers_of(workspace.root, self._host, self._leases)
                if plan.files and blockers:
                    raise busy(blockers[0])
                files = plan.files and await self._still_true(plan, plan.files)
                going_on = work_continues(
                    [each for each in blockers if each.session_id == operation.session_id]
                )
                # From here on it is finished or taken back, even if the page or the terminal has gone.
                with anyio.CancelScope(shield=True):
                    fork, warnings = await self._carry_out(workspace, operation, files, archive=not going_on)
                    self._plans.close(plan)
                    self._complete(operation, whole=intent.is_whole_undo)
            task_status.started((fork, going_on + warnings))
            if files:
                await self._context.problems.contain(lambda: self._files.wind_up(workspace, operation, files))

    async def _recalled_message(self, intent: Intent) -> Message | None:
        if intent.scope == "files" or not (intent.session_id and intent.message_id):
            return None
        for message in await self._host.messages(intent.session_id):
            if message.id == intent.message_id:
                if intent.choices.edit is not None and not (
                    intent.choices.edit.strip() or message.attachments
                ):
                    raise BadRequest("The edited message is empty.")
                return message
        raise NotFound("This session has no message {id}.", id=intent.message_id)

    async def _still_true(self, plan: Plan, previewed: FilePlan) -> FilePlan:
        try:
            files = await self._planner.plan_files(plan.intent, previewed)
        except BadRequest:
            raise Stale("The chosen files have changed since the plan was made.") from None
        differing = {change.path for change in set(files.changes.values()) ^ set(previewed.changes.values())}
        if differing or files.present.manifest.identity != previewed.present.manifest.identity:
            raise Stale("{path} has changed since the plan was made.", path=some_of(sorted(differing)) or ".")
        return files

    async def _carry_out(
        self, workspace: Workspace, operation: OperationRecord, files: FilePlan | None, *, archive: bool
    ) -> _Outcome:
        fork = None
        try:
            if files:
                operation.changed = len(listed(files.changes.values()))
                await self._files.write(workspace, operation, files)
            else:
                operation.safety_id = await self._checkpoints.take_on_leaving(workspace, operation.session_id)
            if operation.scope == "files":
                return None, []
            operation.state = "switching"
            self._catalog.operations.put(operation)
            if operation.kind == "undo":
                return None, await self._hand_over(operation, archive=archive)
            assert operation.session_id and operation.message_id
            fork = await self._host.fork_before(operation.session_id, operation.message_id)
        except Exception as cause:
            failure = explain(cause)
            await announce_failure(self._host, workspace, operation, failure)
            if self._catalog.operations.get(operation.id):
                await self._take_back(workspace, operation, failure)
            raise failure from cause
        return fork, await self._show_fork(operation, fork, archive=archive)

    async def _take_back(
        self, workspace: Workspace, operation: OperationRecord, failure: TakebackError
    ) -> None:
        try:
            with suppress(Exception):
                self._catalog.operations.update("id = ?", operation.id, state="writing")
            await self._files.put_back(workspace, operation)
        except Exception as second:
            raise TakebackError(
                "{cause} The files could not all be put back yet ({second}). Nothing is lost: the next "
                "operation in this folder tries again.",
                cause=failure,
                second=explain(second),
            ) from second

    async def _show_fork(self, operation: OperationRecord, fork: Fork, *, archive: bool) -> list[Notice]:
        operation.result_session_id = fork.session_id
        archive = archive and self._context.settings.current.archive_original
        try:
            return [*fork.warnings, *await self._hand_over(operation, archive=archive)]
        except HostError as failure:
            return [*fork.warnings, failure.notice]

    async def _hand_over(self, operation: OperationRecord, *, archive: bool) -> list[Notice]:
        assert operation.session_id and operation.result_session_id
        return list(
            await self._host.hand_over(operation.session_id, operation.result_session_id, archive=archive)
        )

    def _complete(self, operation: OperationRecord, *, whole: bool) -> None:
        operation.state = "done"
        with self._catalog.transaction():
            self._catalog.operations.put(operation)
            # To undo an undo brings back what that one undid, and so on down the chain.
            undone, earlier = whole, self._catalog.operations.get(operation.undoes)
            while whole and earlier:
                self._catalog.operations.update("id = ?", earlier.id, undone=undone)
                undone, earlier = not undone, self._catalog.operations.get(earlier.undoes)

    async def recover(self, workspace: Workspace) -> None:
        """Runs whenever the lock is taken. Operations hold it throughout, so an unfinished one is dead."""
        unfinished = "workspace_id = ? AND state IN ('writing', 'switching') ORDER BY rowid DESC"
        for operation in self._catalog.operations.select(unfinished, workspace.id):
            with anyio.CancelScope(shield=True):
                await self._recover(workspace, operation)

    async def _recover(self, workspace: Workspace, operation: OperationRecord) -> None:
        if operation.state == "switching":
            if self._host.version is None:
                return  # The files are whole, and only a running host can tell how far the rest got.
            if await self._finish_switching(operation):
                return
        if (journal := Journal.of(operation)).changes:
            if identify(workspace.root) != journal.identity:
                return  # Its disk may be unplugged. Whatever is there now was not written by us.
            await self._files.sweep(workspace, operation)
            # Work done by hand since is stored first, although it is not going to be touched.
            with suppress(Refused):
                await self._checkpoints.take(
                    workspace, self._checkpoints.new(workspace, "safety", operation.session_id)
                )
            safety = self._catalog.checkpoints.get(operation.safety_id)
            if not safety or safety.state != "ready":
                self._catalog.operations.delete("id = ?", operation.id)
                told = notice(
                    "recall-interrupted",
                    "A recall in {workspace} did not finish, and its store is gone. "
                    "Check these paths: {paths}",
                    workspace=workspace.name,
                    paths=some_of([change.path for change in journal.written]),
                )
                self._context.problems.report(f"operation:{operation.id}", told)
                return
        await self._files.put_back(workspace, operation)

    async def _finish_switching(self, operation: OperationRecord) -> bool:
        try:
            if operation.kind == "undo":
                await self._hand_over(operation, archive=True)
            else:
                assert operation.session_id is not None and operation.message_id
                fork = await self._host.find_fork(operation.session_id, operation.message_id, operation.time)
                if fork is None:
                    return False
                await self._show_fork(operation, fork, archive=True)
        except HostError as failure:
            if failure.notice.code != "not-found":
                raise
            return False
        self._complete(operation, whole=True)
        self._context.publish(
            RecallCompleted(operation.id, operation.kind, operation.session_id, operation.result_session_id)
        )
        return True


def changed_since(operation: OperationRecord, undo: FilePlan) -> list[bytes]:
    """The paths that no longer hold what the operation wrote."""
    journal = Journal.of(operation)
    if undo.present.manifest.identity != journal.identity:
        return [b"."]
    written = {change.path: change.after for change in journal.written}
    changed = {path for path, change in undo.changes.items() if change.before != written.get(path, False)}
    changed.update(path for path in written if undo.uncovered.get(path) == "in-the-way")
    changed.update(path for path in written if undo.safety.manifest.hides(path))
    return sorted(changed)


def _record_of(intent: Intent) -> OperationRecord:
    operation = OperationRecord(
        id=new_id(),
        workspace_id=intent.workspace.id,
        kind="undo" if intent.undoes else "recall",
        state="writing",
        scope=intent.scope,
        time=now(),
        session_id=intent.session_id,
        message_id=intent.message_id,
    )
    if intent.conversation and intent.message_id:
        operation.position = intent.conversation.message_ids.index(intent.message_id)
    if undone := intent.undoes:
        operation.undoes = undone.id
        if intent.scope != "files":
            operation.session_id, operation.result_session_id = undone.result_session_id, undone.session_id
    return operation
