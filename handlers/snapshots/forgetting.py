"""What becomes of checkpoints when their sessions are gone."""

from collections.abc import Collection

from dsh_takeback.handlers.core.catalog import AMONG, Catalog, among
from dsh_takeback.handlers.core.errors import TakebackError, explain
from dsh_takeback.handlers.core.feature import Context
from dsh_takeback.handlers.core.records import PURGED, Checkpoint
from dsh_takeback.handlers.snapshots.workspaces import Workspaces


def claim_checkpoints(catalog: Catalog, session_id: str, message_ids: Collection[str]) -> None:
    """Before a session's log goes: the checkpoints of its messages that have no session become its own.

    Those are inherited from a session that is gone, or were rebuilt after the catalog was lost.
    """
    catalog.checkpoints.update(
        f"held_by {AMONG} AND kind != 'imported' AND coalesce(session_id, ?) = ?",
        among(message_ids),
        PURGED,
        PURGED,
        session_id=session_id,
    )


async def forget_sessions(
    context: Context,
    workspaces: Workspaces,
    session_ids: Collection[str],
    held_message_ids: Collection[str] | None,
) -> None:
    """For sessions that are gone: drop what only they held, and clear their ids from the catalog.

    `held_message_ids` are those of all other sessions, or None if that is not known for certain.
    Only a caller that sees the sessions of every profile may name `PURGED` among those that are gone.
    """
    catalog, gone = context.catalog, among(session_ids)
    await workspaces.adopt_stores()
    held = None if held_message_ids is None else set(held_message_ids)
    unheld: dict[str, list[str]] = {}
    # A safety snapshot whose own session went earlier has lived on only through its fork.
    where = f"""session_id {AMONG}
        OR session_id = ? AND id IN (SELECT safety_id FROM operations WHERE result_session_id {AMONG})"""
    for checkpoint in catalog.checkpoints.select(where, gone, PURGED, gone):
        if held is not None and not _is_held(catalog, checkpoint, held, session_ids):
            unheld.setdefault(checkpoint.workspace_id, []).append(checkpoint.id)
    emptied = [workspaces.by_id(wanted) for wanted in unheld if catalog.workspaces.get(wanted)]
    for workspace in emptied:
        async with workspace.locked():
            workspaces.drop_checkpoints(workspace, unheld[workspace.id], None)
    with catalog.transaction():
        catalog.checkpoints.delete(f"id {AMONG}", among(each for ids in unheld.values() for each in ids))
        catalog.checkpoints.update(f"session_id {AMONG}", gone, session_id=PURGED)
        catalog.pins.delete(f"session_id {AMONG}", gone)
        catalog.operations.update(f"session_id {AMONG}", gone, session_id=PURGED)
        catalog.operations.update(f"result_session_id {AMONG}", gone, result_session_id=PURGED)
        catalog.operations.delete(
            "state = 'done' AND session_id = ?1 AND coalesce(result_session_id, ?1) = ?1", PURGED
        )
    catalog.scrub()
    workspaces.leases.others()
    for workspace in emptied:
        try:
            await workspaces.compact(workspace)
        except (TakebackError, OSError) as failure:
            # The sessions are gone either way, and the next clean-up frees the rest.
            context.problems.report(f"clean-up:{workspace.id}", explain(failure).notice)


def _is_held(catalog: Catalog, checkpoint: Checkpoint, message_ids: set[str], gone: Collection[str]) -> bool:
    """A safety snapshot serves the recovery of its recall, and then the fork that this made."""
    operation = catalog.operations.first("safety_id = ?", checkpoint.id)
    if operation and operation.state != "done":
        return True
    if operation and operation.result_session_id and operation.result_session_id not in gone:
        return True
    return checkpoint.held_by in message_ids
