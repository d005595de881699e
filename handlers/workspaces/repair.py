"""Takes a store back into the catalog, and mends it."""

from collections.abc import Collection

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.catalog.records import WorkspaceRecord
from dsh_takeback.handlers.core.clock import now
from dsh_takeback.handlers.core.context import Context
from dsh_takeback.handlers.core.events import CheckpointsChanged
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.store.descriptions import described_checkpoints
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.store.salvage import keep_only_whole, whole_snapshots
from dsh_takeback.handlers.workspaces.site import Site


async def adopt(context: Context, site: Site, store: Store) -> None:
    """Enter it in the catalog, with the checkpoints that it describes."""
    catalog = context.catalog
    checkpoints = await described_checkpoints(store, site.id) if any(store.packs.iterdir()) else []
    with catalog.transaction():
        catalog.workspaces.put(WorkspaceRecord(site.id, site.root, bytes(store.path)))
        for checkpoint in checkpoints:
            if not catalog.checkpoints.of_message(checkpoint.message_id):
                catalog.checkpoints.put(checkpoint)


async def repair(context: Context, site: Site, store: Store) -> bool:
    """Whether anything was wrong. Only checkpoints that cannot be read in full are given up."""
    aside = store.path.with_suffix(f".damaged-{now()}")
    told = notice(
        "store-damaged",
        "The store of {workspace} was damaged, and the damage has been set aside as {path}. "
        "Checkpoints that are whole and new ones work.",
        workspace=site.name,
        path=aside,
    )
    if not store.path.is_dir():
        store.path.rename(aside)
        _give_up(context, site, told, None)
        return True
    was_mended = await store.lay_out(site.root)
    needed = {each.snapshot_id for each in context.catalog.checkpoints.ready_in(site.id)}
    if needed <= store.snapshot_ids() and await store.is_sound():
        return was_mended
    whole = await whole_snapshots(store)
    _give_up(context, site, told, whole)
    await keep_only_whole(store, whole, aside)
    return True


def give_up_removed(context: Context, site: Site) -> None:
    _give_up(
        context,
        site,
        notice("store-lost", "The store of {workspace} was removed.", workspace=site.name),
        None,
    )


def _give_up(context: Context, site: Site, reason: Notice, whole: Collection[SnapshotId] | None) -> None:
    """Without `whole`, the store itself is gone."""
    with context.catalog.transaction():
        context.catalog.checkpoints.give_up(site.id, reason, whole or ())
        if whole is None:
            context.catalog.workspaces.delete(id=site.id)
    context.problems.report(f"store:{site.id}", reason)
    context.publish(CheckpointsChanged())
