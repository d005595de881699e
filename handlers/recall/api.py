"""Recall's endpoints, for the API, the slash commands and the command line."""

import os
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from dsh_takeback.adapters.events import SessionEvent
from dsh_takeback.adapters.host import Conversation
from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.context import Context, Endpoint
from dsh_takeback.handlers.core.errors import BadRequest, NotFound
from dsh_takeback.handlers.recall import wire
from dsh_takeback.handlers.recall.apply import Applier
from dsh_takeback.handlers.recall.attribution import Interval, intervals_between
from dsh_takeback.handlers.recall.blockers import blockers_of
from dsh_takeback.handlers.recall.checkpoints import Checkpoints, MakeRoom, as_item
from dsh_takeback.handlers.recall.diff import Span, Texts
from dsh_takeback.handlers.recall.history import TEXT_LENGTH, RecalledTexts, history
from dsh_takeback.handlers.recall.paging import Paging
from dsh_takeback.handlers.recall.preview import Previews
from dsh_takeback.handlers.recall.recovery import Recovery
from dsh_takeback.handlers.recall.screening import left_out_of
from dsh_takeback.handlers.recall.steps import Steps
from dsh_takeback.handlers.recall.target import (
    Target,
    find_target,
    require_out_of_trash,
    snapshot_of,
    target_of_command,
)
from dsh_takeback.handlers.recall.turns import Turns
from dsh_takeback.handlers.recall.writing.files import FileChanges
from dsh_takeback.handlers.store.compare import compare
from dsh_takeback.handlers.store.entries import Difference
from dsh_takeback.handlers.store.manifest import REBUILDABLE
from dsh_takeback.handlers.store.paths import absolute, shown
from dsh_takeback.handlers.workspaces.policies import visited_folders
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace

Items = dict[str, Sequence[object]]


class Recall:
    def __init__(self, context: Context, workspaces: Workspaces, make_room: MakeRoom) -> None:
        self._context = context
        self._catalog = context.catalog
        self._host = context.host
        self._workspaces = workspaces
        self._steps = Steps(context.catalog, context.host, workspaces)
        self._recalled_texts = RecalledTexts(context.host)
        self.checkpoints = Checkpoints(context, workspaces, make_room)
        files = FileChanges(context, self.checkpoints)
        self._recovery = Recovery(context, context.host, workspaces, self.checkpoints, files)
        self.previews = Previews(
            context.catalog, context.host, context.in_background, workspaces.leases, self._recovery
        )
        self.applier = Applier(
            context,
            context.host,
            context.tasks,
            workspaces.leases,
            self.checkpoints,
            files,
            self._recovery,
            self.previews,
        )
        self._versions = Paging(context, context.host, self.checkpoints)
        self._turns = Turns(
            context, context.host, context.in_background, workspaces, self.checkpoints, self._recovery
        )

    def endpoints(self) -> Mapping[str, Endpoint]:
        return {
            "checkpoints/list": self.list_checkpoints,
            "checkpoints/create": self.create_checkpoint,
            **self._steps.endpoints(),
            "recall/preview": self.preview,
            "recall/diff": self.diff,
            "recall/apply": self.apply,
            "recall/undo": self.undo,
            "recall/outcome": self.outcome,
            "recall/stop": self.stop,
            "attachments/read": self.read_attachment,
            "operations/list": self.list_operations,
            "history/list": self.list_history,
            **self._versions.endpoints(),
            "commands/run": self.run_command,
            "commands/target": self.command_target,
        }

    async def start(self) -> None:
        await self._workspaces.git_is_usable()
        await self.recover()

    async def recover(self) -> None:
        """In every workspace. One that fails keeps no other from it, and is tried again at its next use."""
        if self._recovery.has_work():
            for workspace in await self._workspaces.all():
                await self._context.problems.contain(partial(self._recovery.run, workspace))

    async def handle(self, event: SessionEvent) -> None:
        await self._turns.handle(event)

    async def _session(self, session_id: str) -> tuple[Conversation, Workspace]:
        conversation = await self._host.conversation(session_id)
        await self._workspaces.adopt_stores()
        return conversation, self._workspaces.at(conversation.cwd)

    async def open_folder(self, root: bytes) -> Workspace:
        """For a command: one that exists or has checkpoints, with what a crash left in it put right."""
        await self._workspaces.adopt_stores()
        workspace = self._workspaces.at(root)
        if not (os.path.isdir(root) or self._catalog.checkpoints.last(workspace_id=workspace.id)):
            raise NotFound("The folder {workspace} does not exist.", workspace=workspace.name)
        await self._recovery.run(workspace)
        return workspace

    def target(
        self,
        workspace: Workspace,
        choices: wire.Choices,
        conversation: Conversation | None = None,
        step: wire.StepItem | None = None,
    ) -> Target:
        return find_target(self._catalog, self._workspaces, workspace, choices, conversation, step)

    async def take_named(
        self, workspace: Workspace, label: str | None, conversation: Conversation | None = None
    ) -> Checkpoint:
        async with self._recovery.lock(workspace) as locked:
            return await self.checkpoints.take_named(locked, label, conversation)

    @asynccontextmanager
    async def span(
        self, workspace: Workspace, earlier: Checkpoint, later: Checkpoint | None
    ) -> AsyncIterator[Span]:
        """To the present it goes by way of a plan, and so shows the paths that a recall would consider."""
        if later:
            async with workspace.lock() as locked:
                store = await locked.open_store()
                comparison = await compare(store, snapshot_of(earlier), snapshot_of(later))
            reasons = comparison.before.left_out | comparison.after.left_out
            routine = {shown(path) for path, reason in reasons.items() if reason in REBUILDABLE}
            yield Span(Texts(store), list(comparison.known()), left_out_of(comparison), routine, [])
            return
        async with self.previews.previewing(
            self.target(workspace, wire.Choices(checkpoint_id=earlier.id))
        ) as (preview, plan):
            yield Span(
                plan.texts,
                [Difference(path, each.after, each.before) for path, each in plan.candidates.items()],
                {path: reason for path, reason in plan.uncovered.items() if path not in plan.candidates},
                {each.path for each in preview.uncovered if each.routine},
                [warning for warning in preview.warnings if warning.code in ("workspace-replaced", "lost")],
            )

    async def list_checkpoints(self, request: wire.SessionRequest) -> Items:
        conversation = await self._host.conversation(request.session_id)
        return {"items": [as_item(each) for each in await self.checkpoints.of_conversation(conversation)]}

    async def create_checkpoint(self, request: wire.CreateRequest) -> dict[str, str]:
        conversation, workspace = await self._session(request.session_id)
        return {"id": (await self.take_named(workspace, request.label, conversation)).id}

    async def preview(self, request: wire.PreviewRequest) -> wire.Preview:
        conversation, workspace = await self._session(request.session_id)
        preview = self.previews.preview_or_conversation if request.or_conversation else self.previews.preview
        step = await self._steps.find(conversation.id, request.step_id) if request.step_id else None
        return await preview(self.target(workspace, request, conversation, step), request.follows)

    async def diff(self, request: wire.DiffRequest) -> wire.Diff:
        return await self.previews.diff(request.plan_id, request.path)

    async def apply(self, request: wire.ApplyRequest) -> wire.Applied:
        return await self.applier.apply(request.plan_id, acknowledged=request.acknowledged)

    async def undo(self, request: wire.UndoRequest) -> wire.Applied:
        operation = self._catalog.operations.get(request.operation_id)
        if operation is None:
            raise NotFound("There is no operation {id}.", id=request.operation_id)
        if session_id := operation.session_id or operation.result_session_id:
            require_out_of_trash(self._catalog, session_id)
            conversation, workspace = await self._session(session_id)
        else:
            conversation, workspace = None, self._workspaces.by_id(operation.workspace_id)
        choices = wire.Choices(operation_id=operation.id)
        return await self.applier.undo(self.target(workspace, choices, conversation))

    async def outcome(self, request: wire.OutcomeRequest) -> wire.Applied:
        match request.plan_id, request.undoes:
            case str(plan_id), None:
                return await self.applier.outcome(id=plan_id)
            case None, str(operation_id):
                return await self.applier.outcome(undoes=operation_id)
        raise BadRequest("Give exactly one of planId and undoes.")

    async def stop(self, request: wire.StopRequest) -> dict[str, object]:
        _, workspace = await self._session(request.session_id)
        visited = visited_folders(self._catalog, workspace.id)
        blockers, _ = await blockers_of(
            [workspace.root, *(absolute(workspace.root, path) for path in visited)],
            self._host,
            self._workspaces.leases,
            request.leave_jobs,
        )
        for session_id in {blocker.session_id for blocker in blockers if blocker.stoppable}:
            await self._host.stop(session_id, leave_jobs=request.leave_jobs)
        return {}

    async def read_attachment(self, request: wire.AttachmentRequest) -> Path:
        return await self._host.attachment_path(request.session_id, request.attachment_id)

    async def list_operations(self, request: wire.SessionRequest) -> Items:
        await self._host.conversation(request.session_id)
        return {
            "items": [
                wire.OperationItem(
                    each.id,
                    each.kind,
                    each.time,
                    each.scope,
                    each.changed,
                    each.undone,
                    each.shown_session_id,
                )
                for each in self._catalog.operations.of_conversation(request.session_id)
            ]
        }

    async def list_history(self, request: wire.SessionRequest) -> Items:
        conversation, workspace = await self._session(request.session_id)
        await workspace.wait_for_marks()
        checkpoints = await self.checkpoints.of_conversation(conversation)
        # A named checkpoint stays listed when the message before it is recalled.
        family = self._catalog.operations.family(conversation.id)
        named = self._catalog.checkpoints.all(session_id=family, kind="named")
        checkpoints += [each for each in named if each not in checkpoints]
        step_counts = self._catalog.steps.counts([each.id for each in checkpoints])
        intervals: list[Interval] = []
        marks = [each.mark for each in checkpoints if each.mark]
        if marks and await self._workspaces.git_is_usable() and (store := await workspace.find_store()):
            intervals = await intervals_between(
                self._catalog, store, self._catalog.marks.since(workspace.id, min(marks))
            )
        operations = self._catalog.operations.of_conversation(conversation.id)
        messages = await self._host.messages(conversation.id)
        quoted = await self._recalled_texts.of(operations, messages)
        cut = {
            message_id: {step.id for step in await self._host.steps(conversation.id, message_id)}
            for message_id in {
                each.message_id for each in operations if each.step_id and each.result_session_id
            }
            if message_id and message_id in conversation.message_ids
        }
        return {"items": history(messages, checkpoints, operations, quoted, intervals, step_counts, cut)}

    async def run_command(self, request: wire.CommandRequest) -> Notice:
        """`/recall` and `/undo-recall` change nothing: on their success, the page shows the plan."""
        conversation, workspace = await self._session(request.session_id)
        if request.name == "checkpoint":
            checkpoint = await self.take_named(workspace, request.input, conversation)
            name = checkpoint.label or checkpoint.id[:8]
            return notice("saved", "Checkpoint {name} saved. History leads back to it.", name=name)
        target_of_command(self._catalog, conversation, request.name)
        return notice("asked", "Nothing changes until you confirm the plan, in the page that sent this.")

    async def command_target(self, request: wire.TargetRequest) -> wire.CommandTarget:
        conversation = await self._host.conversation(request.session_id)
        target = target_of_command(self._catalog, conversation, request.name)
        messages = await self._host.messages(conversation.id)
        operations = self._catalog.operations.all(id=target.operation_id)
        texts = {each.id: each.text[:TEXT_LENGTH] for each in messages} | await self._recalled_texts.of(
            operations, messages
        )
        return wire.CommandTarget(
            target.message_id,
            target.operation_id,
            texts.get(target.message_id or target.operation_id or "", ""),
        )
