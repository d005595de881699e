"""Checks a request against the conversation and the catalog, before any file is looked at."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dsh_takeback.adapters.host import Conversation
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.errors import BadRequest, NotFound
from dsh_takeback.handlers.core.records import Checkpoint, Operation, Scope
from dsh_takeback.handlers.recall.wire import Choices
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace


@dataclass(frozen=True)
class Intent:
    """Where the person wants to go, checked against the conversation and the catalog."""

    workspace: Workspace
    choices: Choices
    scope: Scope
    session_id: str | None
    conversation: Conversation | None
    message_id: str | None
    checkpoint_id: str | None
    undoes: Operation | None

    @property
    def is_whole_undo(self) -> bool:
        narrowed = self.choices.paths is not None or self.choices.hunks is not None
        return bool(
            self.undoes and (self.scope != "files" or (self.undoes.scope == "files" and not narrowed))
        )


class _Target(NamedTuple):
    checkpoint: Checkpoint | None
    widest: Scope
    message_id: str | None = None
    undoes: Operation | None = None


def intent_of(
    catalog: Catalog,
    workspaces: Workspaces,
    workspace: Workspace,
    choices: Choices,
    conversation: Conversation | None,
) -> Intent:
    """With no conversation, as on the command line, only files go back."""
    if [choices.message_id, choices.checkpoint_id, choices.operation_id].count(None) != 2:
        raise BadRequest("Give exactly one of messageId, checkpointId and operationId.")
    checkpoint, widest, message_id, undoes = (
        _before_operation(catalog, choices.operation_id, conversation)
        if choices.operation_id
        else _at_checkpoint(catalog, workspace, choices, conversation.message_ids if conversation else ())
    )
    scope = widest if choices.scope is None or choices.scope == "both" else choices.scope
    if widest not in ("both", scope):
        raise BadRequest("The scope {scope} does not apply here.", scope=scope)
    if scope == "conversation" and (choices.paths or choices.hunks):
        raise BadRequest("The scope conversation changes no files, so it takes no paths or hunks.")
    if choices.edit is not None and (scope == "files" or not message_id):
        raise BadRequest("Only a message that is recalled with its conversation can be edited.")
    if scope != "conversation" and checkpoint and checkpoint.state == "ready":
        workspace = workspaces.by_id(checkpoint.workspace_id)
    source = undoes or checkpoint
    session_id = conversation.id if conversation else (source and source.session_id) or None
    checkpoint_id = checkpoint.id if checkpoint else None
    return Intent(workspace, choices, scope, session_id, conversation, message_id, checkpoint_id, undoes)


def _before_operation(catalog: Catalog, operation_id: str, conversation: Conversation | None) -> _Target:
    operation = catalog.operations.first("id = ? AND state = 'done'", operation_id)
    owner = operation and (operation.session_id or operation.result_session_id)
    if not operation or (conversation and owner and conversation.id not in catalog.operations.family(owner)):
        raise NotFound("There is no operation {id}.", id=operation_id)
    can_switch = conversation and operation.session_id and operation.result_session_id
    safety = catalog.checkpoints.get(operation.safety_id)
    return _Target(safety, operation.scope if can_switch else "files", undoes=operation)


def _at_checkpoint(catalog: Catalog, workspace: Workspace, choices: Choices, held: Sequence[str]) -> _Target:
    """`held` are the conversation's messages."""
    if message_id := choices.message_id:
        if message_id not in held:
            raise NotFound("This session has no message {id}.", id=message_id)
        return _Target(catalog.checkpoints.first("message_id = ?", message_id), "both", message_id)
    checkpoint = catalog.checkpoints.get(choices.checkpoint_id)
    if not checkpoint or (checkpoint.workspace_id != workspace.id and checkpoint.held_by not in held):
        raise NotFound("There is no checkpoint {id}.", id=choices.checkpoint_id)
    if checkpoint.message_id in held:
        return _Target(checkpoint, "both", checkpoint.message_id)
    return _Target(checkpoint, "files")
