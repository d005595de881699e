"""Applies plans: each is carried out in full, or taken back."""

import os
from contextlib import nullcontext, suppress

import anyio
import msgspec
from anyio.abc import TaskStatus

from dsh_takeback.adapters.host import Fork
from dsh_takeback.adapters.messages import Message
from dsh_takeback.adapters.notice import Notice
from dsh_takeback.handlers.core.context import Context, let_answer_leave
from dsh_takeback.handlers.core.errors import (
    BadRequest,
    NotFound,
    Refused,
    Stale,
    TakebackError,
    Unavailable,
    explain,
)
from dsh_takeback.handlers.core.ids import new_id, now
from dsh_takeback.handlers.core.records import Operation
from dsh_takeback.handlers.recall.activity import blockers_of, busy
from dsh_takeback.handlers.recall.aftermath import (
    announce_failure,
    announce_recall,
    draft_or_resend,
    tell_model,
)
from dsh_takeback.handlers.recall.checkpoints import Checkpoints
from dsh_takeback.handlers.recall.conclusion import complete, hand_over, show_fork
from dsh_takeback.handlers.recall.files import FileChanges
from dsh_takeback.handlers.recall.intent import Intent
from dsh_takeback.handlers.recall.journal import Journal
from dsh_takeback.handlers.recall.plan import listed
from dsh_takeback.handlers.recall.planner import FilePlan, Planner
from dsh_takeback.handlers.recall.plans import Plan, Plans, work_continues
from dsh_takeback.handlers.recall.wire import Applied, RecallCompleted
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.paths import at_or_below, some_of
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace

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
        if plan.files and (held := held_open(intent.undoes, plan.files)):
            raise Stale("A program has {paths} open. Stop it, or preview the undo.", paths=some_of(held))
        if plan.files and (changed := changed_since(intent.undoes, plan.files)):
            raise Stale("Files have changed since: {paths}. Preview the undo.", paths=some_of(changed))
        return await self.apply(plan.id)

    async def apply(self, plan_id: str, *, acknowledged: bool = False) -> Applied:
        plan = self._plans.get(plan_id)
        if plan.files and plan.files.replaced and not acknowledged:
            raise Refused(
                "The folder is gone, or another has taken its place. Give acknowledged: true to go on."
            )
        intent, workspace = plan.intent, plan.intent.workspace
        operation = _record_of(intent, self._catalog.next_rank())
        message = await self._recalled_message(intent)
        if plan.files:
            await self._plans.confirmed(workspace)
        try:
            outcome: _Outcome = await self._context.tasks.start(self._apply_locked, plan, operation)
        except TakebackError as failure:
            await announce_failure(self._host, workspace, operation, failure)
            raise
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
        self, plan: Plan, operation: Operation, *, task_status: TaskStatus[_Outcome]
    ) -> None:
        """Gives the outcome as soon as it is durable, and keeps the lock for what nobody need wait for."""
        intent, workspace = plan.intent, plan.intent.workspace
        async with workspace.locked(to_write=plan.files is not None):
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
                    fork, warnings = await self._carry_out(intent, operation, files, archive=not going_on)
                    self._plans.close(plan)
            task_status.started((fork, going_on + warnings))
            if files:
                await let_answer_leave()
                await self._context.problems.contain(lambda: self._files.wind_up(workspace, operation))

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
            files = await self._planner.plan_files(plan.intent, plan.stored)
        except BadRequest:
            raise Stale("The chosen files have changed since the plan was made.") from None
        differing = {change.path for change in set(files.changes.values()) ^ set(previewed.changes.values())}
        if differing or files.present.manifest.identity != previewed.present.manifest.identity:
            raise Stale("{path} has changed since the plan was made.", path=some_of(sorted(differing)) or ".")
        return files

    async def _carry_out(
        self, intent: Intent, operation: Operation, files: FilePlan | None, *, archive: bool
    ) -> _Outcome:
        workspace, fork = intent.workspace, None
        warnings: list[Notice] = []
        try:
            if files:
                operation.changed = len(listed(files.changes.values()))
                await self._files.write(workspace, operation, files)
            else:
                operation.safety_id = await self._checkpoints.take_on_leaving(workspace, operation.session_id)
            if operation.scope == "files":
                await self._files.clear_up(workspace, operation)
                complete(self._catalog, operation, whole=intent.is_whole_undo)
                return None, []
            operation.state = "switching"
            self._catalog.operations.put(operation)
            if files:
                self._files.copies.save(operation)
            if operation.kind == "undo":
                warnings = await hand_over(self._host, operation, archive=archive)
            else:
                assert operation.session_id and operation.message_id
                fork = await self._host.fork_before(operation.session_id, operation.message_id)
        except Exception as cause:
            failure = explain(cause)
            if operation.journal or operation.state == "switching":
                await self._take_back(workspace, operation, failure)
            if isinstance(cause, GitFailed):
                await workspace.repair_if_damaged()
            raise failure from cause
        # The conversation has moved, so the files stay: what fails from here on, recovery finishes.
        await self._files.clear_up(workspace, operation)
        if fork:
            warnings = await show_fork(self._context, operation, fork, archive=archive)
        complete(self._catalog, operation, whole=intent.is_whole_undo)
        return fork, warnings

    async def _take_back(self, workspace: Workspace, operation: Operation, failure: TakebackError) -> None:
        try:
            with suppress(Exception):
                self._catalog.operations.update("id = ?", operation.id, state="writing")
                self._files.copies.save(msgspec.structs.replace(operation, state="writing"))
            if told := await self._files.put_back(workspace, operation, after_crash=False):
                self._context.problems.report(f"operation:{operation.id}", told)
        except Exception as second:
            raise Unavailable(
                "{cause} The files could not all be put back yet ({second}). Nothing is lost: the next "
                "operation in this folder tries again.",
                cause=failure,
                second=explain(second),
            ) from second


def held_open(operation: Operation, undo: FilePlan) -> list[bytes]:
    """The paths that the operation wrote, and its undo would leave to a program that has them open."""
    return sorted(undo.in_use.keys() & {change.path for change in Journal.of(operation).written})


def changed_since(operation: Operation, undo: FilePlan) -> list[bytes]:
    """The paths that no longer hold what the operation wrote."""
    journal = Journal.of(operation)
    if undo.present.manifest.identity != journal.identity:
        return [b"."]
    written = {change.path: change.after for change in journal.written}
    changed = {path for path, change in undo.changes.items() if change.before != written.get(path, False)}
    changed.update(
        path for path in written if undo.uncovered.get(path) in ("in-the-way", "incomplete", "unstable")
    )
    changed.update(at_or_below(undo.hazards.spared, written), undo.safety.manifest.hidden_among(written))
    return sorted(changed)


def _record_of(intent: Intent, rank: int) -> Operation:
    operation = Operation(
        id=new_id(),
        workspace_id=intent.workspace.id,
        kind="undo" if intent.undoes else "recall",
        state="writing",
        scope=intent.scope,
        time=now(),
        rank=rank,
        session_id=intent.session_id,
        message_id=intent.message_id,
    )
    if intent.conversation and intent.message_id:
        operation.position = intent.conversation.message_ids.index(intent.message_id)
    if undone := intent.undoes:
        operation.undoes = undone.id
        if intent.scope != "files":
            # The person may have gone on to a later fork, which is then the one to put away.
            shown_id = (
                undone.result_session_id if intent.session_id == undone.session_id else intent.session_id
            )
            operation.session_id, operation.result_session_id = shown_id, undone.session_id
    return operation
