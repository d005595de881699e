"""Finds what a person means on the command line, where there is a folder and no conversation."""

import os

from dsh_takeback.handlers.core.context import Context
from dsh_takeback.handlers.core.errors import BadRequest, NotFound
from dsh_takeback.handlers.core.records import Checkpoint, Operation
from dsh_takeback.handlers.store.paths import shown
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace

_BEGINS = "substr(id, 1, length(?1)) = ?1"


async def known_workspace(context: Context, workspaces: Workspaces, root: bytes) -> Workspace:
    """One that exists or has checkpoints, with what a crash left in it put right."""
    await workspaces.adopt_stores()
    workspace, catalog = workspaces.at(root), context.catalog
    if not (os.path.isdir(root) or catalog.checkpoints.first("workspace_id = ?", workspace.id)):
        raise NotFound("The folder {workspace} does not exist.", workspace=workspace.name)
    if catalog.operations.first("workspace_id = ? AND state != 'done'", workspace.id):
        async with workspace.locked():
            pass  # Taking the lock recovers it.
    return workspace


def checkpoints_beginning(context: Context, prefix: str) -> list[Checkpoint]:
    """Of any workspace."""
    if not (prefix.isascii() and prefix.isalnum()):
        return []
    return context.catalog.checkpoints.select(_BEGINS, prefix.lower())


def find_checkpoint(context: Context, workspace: Workspace, prefix: str) -> Checkpoint:
    anywhere = checkpoints_beginning(context, prefix)
    here = [checkpoint for checkpoint in anywhere if checkpoint.workspace_id == workspace.id]
    if len(here) == 1:
        return here[0]
    if here:
        raise BadRequest(
            "{count} checkpoints begin with {id}. Give more of the id.", count=len(here), id=prefix
        )
    if len(anywhere) == 1 and (other := context.catalog.workspaces.get(anywhere[0].workspace_id)):
        raise NotFound(
            "The checkpoint {id} is of another folder, {workspace}. Name that with -C.",
            id=prefix,
            workspace=shown(other.root),
        )
    raise NotFound("There is no checkpoint {id}.", id=prefix)


def latest_to_undo(context: Context, workspace: Workspace) -> Operation:
    """A recall with its conversation does not count as undone when only its files were, but is passed."""
    done = context.catalog.operations.select(
        "workspace_id = ? AND state = 'done' ORDER BY rowid", workspace.id
    )
    files_undone = {each.undoes for each in done if each.scope == "files" and not each.undone}
    for operation in reversed(done):
        passed = operation.undone or (operation.scope == "both" and operation.id in files_undone)
        if operation.kind == "recall" and operation.scope != "conversation" and not passed:
            return operation
    raise NotFound("There is no recall to undo.")
