"""The way of a recall or an undo, once the person has confirmed its plan. It is finished, or taken back."""

import os
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress

import anyio
import msgspec
from anyio.abc import TaskGroup, TaskStatus

from dsh_takeback.adapters.host import Fork, Host
from dsh_takeback.adapters.messages import Message
from dsh_takeback.adapters.notice import HostGone, Notice
from dsh_takeback.handlers.core.catalog.records import Operation
from dsh_takeback.handlers.core.context import Core, let_answer_leave
from dsh_takeback.handlers.core.errors import (
    BadRequest,
    NotFound,
    Refused,
    Stale,
    TakebackError,
    Unavailable,
    explain,
)
from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.core.processes import Leases
from dsh_takeback.handlers.recall.blockers import blockers_of, busy, folders_at_stake, work_continues
from dsh_takeback.handlers.recall.checkpoints import Checkpoints
from dsh_takeback.handlers.recall.conversation import (
    announce_failure,
    announce_recall,
    draft_or_resend,
    show_fork,
    show_result,
    tell_model,
)
from dsh_takeback.handlers.recall.plan import Plan, changed_since, held_open, make_plan
from dsh_takeback.handlers.recall.preview import OpenPlan, Previews
from dsh_takeback.handlers.recall.recovery import Recovery
from dsh_takeback.handlers.recall.repository.result import RepositoryPlan
from dsh_takeback.handlers.recall.target import Target
from dsh_takeback.handlers.recall.wire import Applied, RecallCompleted
from dsh_takeback.handlers.recall.writing.files import FileChanges
from dsh_takeback.handlers.store.compare import listed
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.paths import some_of
from dsh_takeback.handlers.workspaces.locked import Locked

_REMEMBERED_ANSWERS = 8


class Applier:
    def __init__(
        self,
        core: Core,
        host: Host,
        tasks: TaskGroup,
        leases: Leases,
        checkpoints: Checkpoints,
        files: FileChanges,
        recovery: Recovery,
        previews: Previews,
    ) -> None:
        self._core = core
        self._catalog = core.catalog
        self._host = host
        self._tasks = tasks
        self._leases = leases
        self._checkpoints = checkpoints
        self._files = files
        self._recovery = recovery
        self._previews = previews
        self._under_way: set[anyio.Event] = set()
        self._answers: deque[Applied] = deque(maxlen=_REMEMBERED_ANSWERS)

    async def undo(self, target: Target) -> Applied:
        """With no preview, so only while the paths still hold what the operation wrote."""
        assert target.undoes
        if target.undoes.undone:
            raise Refused("This has already been undone.")
        with self._noted_as_under_way():
            shown = await self._previews.make(target)
        if shown.files and (held := held_open(target.undoes, shown.files)):
            raise Stale("A program has {paths} open. Stop it, or preview the undo.", paths=some_of(held))
        if shown.files and (changed := changed_since(target.undoes, shown.files)):
            raise Stale("Files have changed since: {paths}. Preview the undo.", paths=some_of(changed))
        return await self.apply(shown.id)

    async def apply(self, plan_id: str, *, acknowledged: bool = False) -> Applied:
        with self._noted_as_under_way():
            self._answers.append(applied := await self._apply(self._previews.get(plan_id), acknowledged))
        return applied

    async def outcome(self, **wanted: str) -> Applied:
        """For a caller whose answer was lost on the way. After a restart it has no draft."""
        while self._under_way:
            await next(iter(self._under_way)).wait()
        if not (operation := self._catalog.operations.last(state="done", **wanted)):
            raise NotFound("Nothing was changed.")
        known = (each for each in self._answers if each.operation_id == operation.id)
        return next(known, Applied(operation.id, operation.shown_session_id, operation.changed, None, []))

    @contextmanager
    def _noted_as_under_way(self) -> Iterator[None]:
        self._under_way.add(ended := anyio.Event())
        try:
            yield
        finally:
            self._under_way.remove(ended)
            ended.set()

    async def _apply(self, shown: OpenPlan, acknowledged: bool) -> Applied:
        if shown.files and shown.files.replaced and not acknowledged:
            raise Refused(
                "The folder is gone, or another has taken its place. Give acknowledged: true to go on."
            )
        target, workspace = shown.target, shown.target.workspace
        operation = _record_of(target, shown.id, self._catalog.next_rank())
        message = await self._recalled_message(target)
        if shown.files:
            await self._previews.confirmed(workspace)
        try:
            fork, warnings = await self._tasks.start(self._carry_out, shown, operation)
        except TakebackError as failure:
            await announce_failure(self._host, workspace.name, operation, failure)
            raise
        shown_id = operation.shown_session_id
        self._core.publish(RecallCompleted(operation.id, operation.kind, operation.session_id, shown_id))
        git = shown.files.repository if shown.files else RepositoryPlan()
        warnings = shown.lasting_warnings + git.staying() + warnings
        warnings += await tell_model(self._core.state, self._catalog, operation, warnings)
        draft = None
        if fork and not target.undoes:
            draft, failures = await draft_or_resend(
                self._host, self._core.settings.read(), operation, fork, message, target.choices.edit
            )
            warnings += failures
        await announce_recall(self._host, self._core.settings.read(), workspace.name, operation, fork)
        return Applied(operation.id, shown_id, operation.changed, draft, warnings, git.put_back())

    async def _carry_out(
        self,
        shown: OpenPlan,
        operation: Operation,
        *,
        task_status: TaskStatus[tuple[Fork | None, list[Notice]]],
    ) -> None:
        """Lock, hold the agents, plan again, and then write and switch.

        It answers as soon as that is durable, and keeps the lock for what nobody need wait for.
        """
        target = shown.target
        async with self._recovery.lock(target.workspace, to_write=shown.files is not None) as locked:
            self._previews.get(shown.id)  # Another request may have applied it meanwhile.
            async with self._host.hold(os.fsdecode(locked.root)) if shown.files else nullcontext():
                blockers, left = await blockers_of(
                    folders_at_stake(locked.root, shown.files), self._host, self._leases, target.leaves_jobs
                )
                if shown.files and blockers:
                    raise busy(blockers[0])
                plan = shown.files and await self._plan_again(locked, shown, shown.files)
                warnings = work_continues(operation.session_id, operation.scope, blockers + left)
                # From here on it is finished or taken back, even if the page or the terminal has gone.
                with anyio.CancelScope(shield=True):
                    fork, told = await self._write_and_switch(
                        locked, target, operation, plan, archive=not warnings
                    )
                    self._previews.close(shown)
            task_status.started((fork, warnings + told))
            if plan:
                await let_answer_leave()
                await self._core.problems.contain(lambda: self._files.wind_up(locked, operation))

    async def _write_and_switch(
        self, locked: Locked, target: Target, operation: Operation, plan: Plan | None, *, archive: bool
    ) -> tuple[Fork | None, list[Notice]]:
        async with self._taken_back_on_failure(locked, operation):
            if plan:
                operation.changed = len(listed(plan.changes.values()))
                # What a command overwrites may be done by hand, and must not go when a session is purged.
                await self._files.write(
                    locked, operation, plan, operation.session_id if target.conversation else None
                )
            else:
                operation.safety_id = await self._checkpoints.take_on_leaving(locked, operation.session_id)
            if operation.scope == "files":
                await self._finish(locked, target, operation)
                return None, []
            fork, warnings = await self._move_conversation(operation, has_files=bool(plan), archive=archive)
        # The conversation has moved, so the files stay: what fails from here on, recovery finishes.
        if fork:
            warnings = await show_fork(
                self._host, self._core.settings.read(), operation, fork, archive=archive
            )
        if warnings and operation.session_id:
            await self._host.is_archived(
                operation.session_id
            )  # Raises if they come from a host that has gone.
        if fork and not plan and (left := self._catalog.checkpoints.get(operation.safety_id)):
            self._catalog.marks.update({"seq": left.mark}, version=fork.session_id)
        await self._finish(locked, target, operation)
        return fork, warnings

    async def _finish(self, locked: Locked, target: Target, operation: Operation) -> None:
        await self._files.clear_up(locked, operation)
        self._catalog.operations.finish(operation, is_whole_undo=target.is_whole_undo)

    async def _plan_again(self, locked: Locked, shown: OpenPlan, previewed: Plan) -> Plan:
        """Raises unless it comes out as it was shown."""
        try:
            plan = await make_plan(self._catalog, self._leases, locked, shown.target, shown.stored)
        except BadRequest:
            raise Stale("The chosen files have changed since the plan was made.") from None
        if not plan.repository.is_as(previewed.repository):
            raise Stale("Something in git has changed since the plan was made.")
        differing = {change.path for change in set(plan.changes.values()) ^ set(previewed.changes.values())}
        if differing or plan.present.manifest.identity != previewed.present.manifest.identity:
            raise Stale("{path} has changed since the plan was made.", path=some_of(sorted(differing)) or ".")
        return plan

    async def _move_conversation(
        self, operation: Operation, *, has_files: bool, archive: bool
    ) -> tuple[Fork | None, list[Notice]]:
        operation.state = "switching"
        self._catalog.operations.put(operation)
        if has_files:
            self._files.copies.save(operation)
        if operation.kind == "undo":
            return None, await show_result(self._host, operation, archive=archive)
        assert operation.session_id and operation.point
        return await self._host.fork_before(operation.session_id, operation.point), []

    @asynccontextmanager
    async def _taken_back_on_failure(self, locked: Locked, operation: Operation) -> AsyncIterator[None]:
        try:
            yield
        except Exception as cause:
            failure = explain(cause)
            # There may be a fork already. Recovery asks the next host, and finishes or takes back.
            is_undecided = isinstance(cause, HostGone) and operation.state == "switching"
            if (operation.journal or operation.state == "switching") and not is_undecided:
                await self._take_back(locked, operation, failure)
            if isinstance(cause, GitFailed):
                await locked.repair_if_damaged()
            raise failure from cause

    async def _take_back(self, locked: Locked, operation: Operation, failure: TakebackError) -> None:
        try:
            with suppress(Exception):
                self._catalog.operations.update({"id": operation.id}, state="writing")
                self._files.copies.save(msgspec.structs.replace(operation, state="writing"))
            if told := await self._files.put_back(locked, operation, after_crash=False):
                self._core.problems.report(f"operation:{operation.id}", told)
        except Exception as second:
            raise Unavailable(
                "{cause} The files could not all be put back yet ({second}). Nothing is lost: the next "
                "operation in this folder tries again.",
                cause=failure,
                second=explain(second),
            ) from second

    async def _recalled_message(self, target: Target) -> Message | None:
        if target.scope == "files" or not (target.session_id and target.message_id):
            return None
        if target.step:
            answers = await self._host.answers_in(target.session_id, target.step.id)
            return Message(target.step.id, answers) if answers else None
        for message in await self._host.messages(target.session_id):
            if message.id == target.message_id:
                if target.choices.edit is not None and not (
                    target.choices.edit.strip() or message.attachments
                ):
                    raise BadRequest("The edited message is empty.")
                return message
        raise NotFound("This session has no message {id}.", id=target.message_id)


def _record_of(target: Target, plan_id: str, rank: int) -> Operation:
    operation = Operation(
        id=plan_id,
        workspace_id=target.workspace.id,
        kind="undo" if target.undoes else "recall",
        state="writing",
        scope=target.scope,
        time=now(),
        rank=rank,
        session_id=target.session_id,
        message_id=target.message_id,
        step_id=target.step.id if target.step else None,
        left_jobs=target.leaves_jobs,
    )
    if target.conversation and target.message_id:
        operation.position = target.conversation.message_ids.index(target.message_id) + bool(target.step)
    if undone := target.undoes:
        operation.undoes = undone.id
        if target.scope != "files":
            # The person may have gone on to a later fork, which is then the one to put away.
            shown_id = (
                undone.result_session_id if target.session_id == undone.session_id else target.session_id
            )
            operation.session_id, operation.result_session_id = shown_id, undone.session_id
    return operation
