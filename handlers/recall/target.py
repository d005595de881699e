"""Where the person wants to go: a request, checked against the conversation and the catalog."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dsh_takeback.adapters.host import Conversation
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.catalog.records import Checkpoint, Operation, Scope
from dsh_takeback.handlers.core.errors import BadRequest, NoCheckpoint, NotFound, Refused
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.recall.steps import checkpoint_of_step
from dsh_takeback.handlers.recall.wire import Choices, StepItem
from dsh_takeback.handlers.store.paths import shown
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace


@dataclass(frozen=True)
class Target:
    workspace: Workspace
    choices: Choices
    scope: Scope
    session_id: str | None
    conversation: Conversation | None
    message_id: str | None
    checkpoint_id: str | None
    undoes: Operation | None
    step: StepItem | None = None
    """It is one of the message's."""

    @property
    def leaves_jobs(self) -> bool:
        return self.choices.leave_jobs or bool(self.undoes and self.undoes.left_jobs)

    @property
    def is_whole_undo(self) -> bool:
        narrowed = self.choices.paths is not None or self.choices.hunks is not None or self.choices.skip
        return bool(
            self.undoes and (self.scope != "files" or (self.undoes.scope == "files" and not narrowed))
        )


class _Found(NamedTuple):
    checkpoint: Checkpoint | None
    widest: Scope
    message_id: str | None = None
    undoes: Operation | None = None


def find_target(
    catalog: Catalog,
    workspaces: Workspaces,
    workspace: Workspace,
    choices: Choices,
    conversation: Conversation | None,
    step: StepItem | None = None,
) -> Target:
    """With no conversation, as on the command line, only files go back. `step` is that of `stepId`."""
    if [choices.step_id or choices.message_id, choices.checkpoint_id, choices.operation_id].count(None) != 2:
        raise BadRequest("Give exactly one of messageId, stepId, checkpointId and operationId.")
    if step and choices.message_id in (None, step.message_id) and choices.step_id == step.id:
        found = _Found(checkpoint_of_step(catalog, step.id, step.message_id), "both", step.message_id)
    elif choices.step_id:
        raise NotFound("This session has no step {id}.", id=choices.step_id)
    elif choices.operation_id:
        found = _before_operation(catalog, choices.operation_id, conversation)
    else:
        found = _at_checkpoint(catalog, workspace, choices, conversation.message_ids if conversation else ())
    checkpoint, widest, message_id, undoes = found
    if choices.only:
        if not (message_id or (checkpoint and checkpoint.message_id)):
            raise BadRequest("Only a message or a step can be taken back by itself.")
        widest = "files"
    scope = widest if choices.scope is None or choices.scope == "both" else choices.scope
    if widest not in ("both", scope):
        raise BadRequest("The scope {scope} does not apply here.", scope=scope)
    if scope == "conversation" and (choices.paths or choices.hunks or choices.skip):
        raise BadRequest("The scope conversation changes no files, so it takes no paths or hunks.")
    if scope == "conversation" and choices.repository is True:
        raise BadRequest("The scope conversation leaves git as it is.")
    if choices.edit is not None and (scope == "files" or not message_id or step):
        raise BadRequest("Only a message that is recalled with its conversation can be edited.")
    if scope != "conversation" and checkpoint and checkpoint.state == "ready":
        workspace = workspaces.by_id(checkpoint.workspace_id)
    if undoes and scope != "files":
        require_out_of_trash(catalog, undoes.session_id)
    source = undoes or checkpoint
    session_id = conversation.id if conversation else (source and source.session_id) or None
    checkpoint_id = checkpoint.id if checkpoint else None
    return Target(
        workspace, choices, scope, session_id, conversation, message_id, checkpoint_id, undoes, step
    )


def _before_operation(catalog: Catalog, operation_id: str, conversation: Conversation | None) -> _Found:
    operation = catalog.operations.last(id=operation_id, state="done")
    owner = operation and (operation.session_id or operation.result_session_id)
    if not operation or (conversation and owner and conversation.id not in catalog.operations.family(owner)):
        raise NotFound("There is no operation {id}.", id=operation_id)
    can_switch = conversation and operation.session_id and operation.result_session_id
    safety = catalog.checkpoints.get(operation.safety_id)
    return _Found(safety, operation.scope if can_switch else "files", undoes=operation)


def _at_checkpoint(catalog: Catalog, workspace: Workspace, choices: Choices, held: Sequence[str]) -> _Found:
    """`held` are the conversation's messages."""
    if message_id := choices.message_id:
        if message_id not in held:
            raise NotFound("This session has no message {id}.", id=message_id)
        return _Found(catalog.checkpoints.of_message(message_id), "both", message_id)
    checkpoint = catalog.checkpoints.get(choices.checkpoint_id)
    if not checkpoint or (checkpoint.workspace_id != workspace.id and checkpoint.held_by not in held):
        raise NotFound("There is no checkpoint {id}.", id=choices.checkpoint_id)
    if checkpoint.message_id in held:
        return _Found(checkpoint, "both", checkpoint.message_id)
    return _Found(checkpoint, "files")


def require_out_of_trash(catalog: Catalog, session_id: str | None) -> None:
    if catalog.trash.get(session_id):
        raise Refused("The conversation to return to is in the trash. Restore it first.")


def ready_checkpoint(catalog: Catalog, target: Target) -> tuple[Checkpoint, SnapshotId]:
    """As the catalog has it now. Raises if the files cannot go back to it."""
    if target.step:
        return _ready_step(catalog, target.step)
    checkpoint = catalog.checkpoints.get(target.checkpoint_id) or catalog.checkpoints.of_message(
        target.message_id
    )
    if not checkpoint and target.undoes:
        raise NoCheckpoint("The files from before this recall are no longer kept.")
    if not checkpoint and not target.message_id:
        raise NoCheckpoint("That checkpoint has been deleted.")
    if not checkpoint:
        raise NoCheckpoint("This message has no checkpoint, so only the conversation can go back.")
    return checkpoint, snapshot_of(checkpoint)


def _ready_step(catalog: Catalog, step: StepItem) -> tuple[Checkpoint, SnapshotId]:
    checkpoint = checkpoint_of_step(catalog, step.id, step.message_id)
    if checkpoint.snapshot_id:
        return checkpoint, checkpoint.snapshot_id
    if step.state == "pending":
        raise NoCheckpoint("The checkpoint is still being taken.")
    if step.fallback_id:
        raise NoCheckpoint(
            "This step has no checkpoint: {cause} The nearest step before it that has one is {stepId}.",
            cause=checkpoint.reason,
            stepId=step.fallback_id,
        )
    raise NoCheckpoint("This step has no checkpoint: {cause}", cause=checkpoint.reason)


def snapshot_of(checkpoint: Checkpoint) -> SnapshotId:
    if checkpoint.state == "pending":
        raise NoCheckpoint("The checkpoint is still being taken.")
    if not checkpoint.snapshot_id:
        raise NoCheckpoint("There is no checkpoint: {cause}", cause=checkpoint.reason)
    return checkpoint.snapshot_id


def target_of_command(catalog: Catalog, conversation: Conversation, name: str) -> Choices:
    """`/recall` means the latest message, and `/undo-recall` the latest recall that led to this session."""
    if name == "recall":
        if not conversation.message_ids:
            raise NotFound("There is no message to recall.")
        return Choices(message_id=conversation.message_ids[-1])
    for operation in reversed(catalog.operations.of_conversation(conversation.id)):
        if operation.can_be_undone and operation.shown_session_id == conversation.id:
            return Choices(operation_id=operation.id)
    raise NotFound("There is no recall to undo.")


def checkpoints_beginning(catalog: Catalog, prefix: str) -> list[Checkpoint]:
    """Of any workspace."""
    if not (prefix.isascii() and prefix.isalnum()):
        return []
    return catalog.checkpoints.beginning_with(prefix.lower())


def find_checkpoint(catalog: Catalog, workspace: Workspace, prefix: str) -> Checkpoint:
    anywhere = checkpoints_beginning(catalog, prefix)
    here = [checkpoint for checkpoint in anywhere if checkpoint.workspace_id == workspace.id]
    if len(here) == 1:
        return here[0]
    if here:
        raise BadRequest(
            "{count} checkpoints begin with {id}. Give more of the id.", count=len(here), id=prefix
        )
    if len(anywhere) == 1 and (other := catalog.workspaces.get(anywhere[0].workspace_id)):
        raise NotFound(
            "The checkpoint {id} is of another folder, {workspace}. Name that with -C.",
            id=prefix,
            workspace=shown(other.root),
        )
    raise NotFound("There is no checkpoint {id}.", id=prefix)


def latest_to_undo(catalog: Catalog, workspace: Workspace) -> Operation:
    """A recall with its conversation does not count as undone when only its files were, but is passed."""
    done = catalog.operations.all(workspace_id=workspace.id, state="done")
    files_undone = {each.undoes for each in done if each.scope == "files" and not each.undone}
    for operation in reversed(done):
        is_passed = operation.scope == "conversation" or (
            operation.scope == "both" and operation.id in files_undone
        )
        if operation.can_be_undone and not is_passed:
            return operation
    raise NotFound("There is no recall to undo.")
