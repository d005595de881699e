"""Recall's operations, for the API and the slash commands. The command line uses its parts directly."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from dsh_takeback.adapters.events import SessionEvent
from dsh_takeback.adapters.host import Conversation
from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.context import Context, Endpoint
from dsh_takeback.handlers.core.errors import NotFound, Refused
from dsh_takeback.handlers.core.records import Operation
from dsh_takeback.handlers.recall import wire
from dsh_takeback.handlers.recall.activity import blockers_of
from dsh_takeback.handlers.recall.checkpoints import Checkpoints, as_item
from dsh_takeback.handlers.recall.history import RecalledTexts, history
from dsh_takeback.handlers.recall.intent import Intent
from dsh_takeback.handlers.recall.journal import JournalCopies
from dsh_takeback.handlers.recall.operations import Operations
from dsh_takeback.handlers.recall.planner import Planner
from dsh_takeback.handlers.recall.plans import Plans
from dsh_takeback.handlers.recall.recovery import Recovery
from dsh_takeback.handlers.recall.timeline import Interval, Timeline
from dsh_takeback.handlers.recall.versions import operations_of, trashed, versions_of
from dsh_takeback.handlers.recall.work import WorkTracker
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace

Items = dict[str, Sequence[object]]


class Recall:
    def __init__(self, context: Context, workspaces: Workspaces) -> None:
        self._context = context
        self._catalog = context.catalog
        self._host = context.host
        self._workspaces = workspaces
        self._timeline = Timeline(context.catalog)
        self._recalled_texts = RecalledTexts(context.host)
        self.checkpoints = Checkpoints(context, workspaces, self._timeline)
        self.planner = Planner(context, workspaces, self._timeline)
        self.plans = Plans(context, workspaces, self.planner)
        self.applier = Operations(context, workspaces, self.checkpoints, self.planner, self.plans)
        self._work = WorkTracker(context, workspaces, self.checkpoints)
        workspaces.on_lock.append(Recovery(context, self.checkpoints))

    def endpoints(self) -> Mapping[str, Endpoint]:
        return {
            "checkpoints/list": self.list_checkpoints,
            "checkpoints/create": self.create_checkpoint,
            "recall/preview": self.preview,
            "recall/diff": self.diff,
            "recall/apply": self.apply,
            "recall/undo": self.undo,
            "recall/stop": self.stop,
            "attachments/read": self.read_attachment,
            "operations/list": self.list_operations,
            "history/list": self.list_history,
            "versions/list": self.list_versions,
            "versions/switch": self.switch_version,
            "versions/show": self.show_version,
            "commands/run": self.run_command,
        }

    async def start(self) -> None:
        await self._workspaces.git_is_usable()
        if any(JournalCopies(self._context.state).all()):
            await self._workspaces.adopt_stores()
        for operation in self._catalog.operations.select("state != 'done'"):
            if self._catalog.workspaces.get(operation.workspace_id):
                async with self._workspaces.by_id(operation.workspace_id).locked():
                    pass  # Taking the lock recovers it.

    async def handle(self, event: SessionEvent) -> None:
        await self._work.handle(event)

    async def _session(self, session_id: str) -> tuple[Conversation, Workspace]:
        conversation = await self._host.conversation(session_id)
        await self._workspaces.adopt_stores()
        return conversation, self._workspaces.at(conversation.cwd)

    def _intent(
        self, workspace: Workspace, choices: wire.Choices, conversation: Conversation | None
    ) -> Intent:
        intent = self.planner.intent(workspace, choices, conversation)
        if intent.undoes and intent.scope != "files":
            self._require_out_of_trash(intent.undoes.session_id)
        return intent

    def _require_out_of_trash(self, session_id: str | None) -> None:
        if session_id in trashed(self._catalog):
            raise Refused("The conversation to return to is in the trash. Restore it first.")

    async def list_checkpoints(self, request: wire.SessionRequest) -> Items:
        conversation = await self._host.conversation(request.session_id)
        return {"items": [as_item(each) for each in await self.checkpoints.of_conversation(conversation)]}

    async def create_checkpoint(self, request: wire.CreateRequest) -> dict[str, str]:
        conversation, workspace = await self._session(request.session_id)
        return {"id": (await self.checkpoints.take_named(workspace, request.label, conversation)).id}

    async def preview(self, request: wire.PreviewRequest) -> wire.Preview:
        conversation, workspace = await self._session(request.session_id)
        return await self.plans.preview(self._intent(workspace, request, conversation), request.follows)

    async def diff(self, request: wire.DiffRequest) -> wire.Diff:
        return await self.plans.diff(request.plan_id, request.path)

    async def apply(self, request: wire.ApplyRequest) -> wire.Applied:
        return await self.applier.apply(request.plan_id, acknowledged=request.acknowledged)

    async def undo(self, request: wire.UndoRequest) -> wire.Applied:
        operation = self._catalog.operations.get(request.operation_id)
        if operation is None:
            raise NotFound("There is no operation {id}.", id=request.operation_id)
        if session_id := operation.session_id or operation.result_session_id:
            self._require_out_of_trash(session_id)
            conversation, workspace = await self._session(session_id)
        else:
            conversation, workspace = None, self._workspaces.by_id(operation.workspace_id)
        choices = wire.Choices(operation_id=operation.id)
        return await self.applier.undo(self._intent(workspace, choices, conversation))

    async def stop(self, request: wire.SessionRequest) -> dict[str, object]:
        _, workspace = await self._session(request.session_id)
        blockers = await blockers_of(workspace.root, self._host, self._workspaces.leases)
        for session_id in {blocker.session_id for blocker in blockers if blocker.stoppable}:
            await self._host.stop(session_id)
        return {}

    async def read_attachment(self, request: wire.AttachmentRequest) -> Path:
        return await self._host.attachment_path(request.session_id, request.attachment_id)

    async def list_operations(self, request: wire.SessionRequest) -> Items:
        await self._host.conversation(request.session_id)
        return {
            "items": [
                wire.OperationItem(
                    each.id, each.kind, each.time, each.scope, each.changed, each.undone, shown_after(each)
                )
                for each in operations_of(self._catalog, request.session_id)
            ]
        }

    async def list_history(self, request: wire.SessionRequest) -> Items:
        conversation, workspace = await self._session(request.session_id)
        checkpoints = await self.checkpoints.of_conversation(conversation)
        intervals: list[Interval] = []
        marks = [each.mark for each in checkpoints if each.mark]
        if marks and await self._workspaces.git_is_usable() and (store := await workspace.stored()):
            _, intervals = await self._timeline.since(store, workspace.id, min(marks))
        operations = operations_of(self._catalog, conversation.id)
        messages = await self._host.messages(conversation.id)
        quoted = await self._recalled_texts.of(operations, messages)
        return {"items": history(messages, checkpoints, operations, quoted, intervals)}

    async def list_versions(self, request: wire.SessionRequest) -> Items:
        conversation = await self._host.conversation(request.session_id)
        return {"items": versions_of(self._catalog, conversation.id, conversation.message_ids)}

    async def switch_version(self, request: wire.SwitchRequest) -> wire.Switched:
        conversation, workspace = await self._session(request.session_id)
        target = request.to_session_id
        if target == conversation.id or target not in self._catalog.operations.family(conversation.id):
            raise NotFound("{id} is not another version of this conversation.", id=target)
        self._require_out_of_trash(target)
        await self._host.conversation(target)
        left = self._checkpoint_on_leaving(target)
        async with workspace.locked():
            await self.checkpoints.take_on_leaving(workspace, conversation.id)
        archive = self._context.settings.current.archive_original
        warnings = await self._host.hand_over(conversation.id, target, archive=archive)
        return wire.Switched(target, left, list(warnings))

    async def show_version(self, request: wire.SessionRequest) -> wire.Switched:
        """Of any archived session, so that it depends neither on its fork nor on the catalog."""
        self._require_out_of_trash(request.session_id)
        await self._host.unarchive(request.session_id)
        return wire.Switched(request.session_id, self._checkpoint_on_leaving(request.session_id), [])

    def _checkpoint_on_leaving(self, session_id: str) -> str | None:
        left = self._catalog.checkpoints.first(
            "session_id = ? AND kind = 'safety' ORDER BY rank DESC", session_id
        )
        return left.id if left and left.state == "ready" else None

    async def run_command(self, request: wire.CommandRequest) -> Notice:
        """`/recall` and `/undo-recall` change nothing: on their success, the page shows the plan."""
        conversation, workspace = await self._session(request.session_id)
        if request.name == "checkpoint":
            checkpoint = await self.checkpoints.take_named(workspace, request.input, conversation)
            name = checkpoint.label or checkpoint.id[:8]
            return notice("saved", "Checkpoint {name} saved. History leads back to it.", name=name)
        if request.name == "recall" and not conversation.message_ids:
            raise NotFound("There is no message to recall.")
        if request.name == "undo-recall" and not any(
            each.kind == "recall" and not each.undone and shown_after(each) == conversation.id
            for each in operations_of(self._catalog, conversation.id)
        ):
            raise NotFound("There is no recall to undo.")
        return notice("asked", "Nothing changes until you confirm the plan, in the page that sent this.")


def shown_after(operation: Operation) -> str | None:
    return operation.result_session_id or operation.session_id
