"""Takes a store back into the catalog, and mends it."""

from collections.abc import Collection

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.adapters.system.changes import rename
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.catalog.records import WorkspaceRecord
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.events import CheckpointsChanged
from dsh_takeback.handlers.core.ids import SnapshotId, now
from dsh_takeback.handlers.store.descriptions import described_checkpoints
from dsh_takeback.handlers.store.paths import shown
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.store.salvage import keep_only_whole, whole_snapshots


async def adopt(catalog: Catalog, root: bytes, workspace_id: str, store: Store) -> None:
    """Enter it in the catalog, with the checkpoints that it describes."""
    checkpoints = await described_checkpoints(store, workspace_id) if any(store.packs.iterdir()) else []
    with catalog.transaction():
        catalog.workspaces.put(WorkspaceRecord(workspace_id, root, bytes(store.path)))
        for checkpoint in checkpoints:
            if not catalog.checkpoints.of_message(checkpoint.message_id):
                catalog.checkpoints.put(checkpoint)


async def repair(core: Core, root: bytes, workspace_id: str, store: Store) -> bool:
    """Whether anything was wrong. Only checkpoints that cannot be read in full are given up."""
    aside = store.path.with_suffix(f".damaged-{now()}")
    told = notice(
        "store-damaged",
        "The store of {workspace} was damaged, and the damage has been set aside as {path}. "
        "Checkpoints that are whole and new ones work.",
        workspace=shown(root),
        path=aside,
    )
    if not store.path.is_dir():
        rename(store.path, aside)
        _give_up(core, workspace_id, told, None)
        return True
    was_mended = await store.lay_out(root)
    needed = {each.snapshot_id for each in core.catalog.checkpoints.ready_in(workspace_id)}
    if needed <= store.snapshot_ids() and await store.is_sound():
        return was_mended
    whole = await whole_snapshots(store)
    _give_up(core, workspace_id, told, whole)
    await keep_only_whole(store, whole, aside)
    return True


def give_up_removed(core: Core, root: bytes, workspace_id: str) -> None:
    _give_up(
        core,
        workspace_id,
        notice("store-lost", "The store of {workspace} was removed.", workspace=shown(root)),
        None,
    )


def _give_up(core: Core, workspace_id: str, reason: Notice, whole: Collection[SnapshotId] | None) -> None:
    """Without `whole`, the store itself is gone."""
    with core.catalog.transaction():
        core.catalog.checkpoints.give_up(workspace_id, reason, whole or ())
        if whole is None:
            core.catalog.workspaces.delete(id=workspace_id)
    core.problems.report(f"store:{workspace_id}", reason)
    core.publish(CheckpointsChanged())
