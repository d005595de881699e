"""What tighter limits would delete, so that the person can be asked first."""

from collections.abc import Mapping

import anyio.to_thread
import msgspec

from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.core.settings import LIMITS, Settings
from dsh_takeback.handlers.core.trash_records import TrashRecords
from dsh_takeback.handlers.housekeeping import limits, wire
from dsh_takeback.handlers.workspaces.compaction import disk_usage
from dsh_takeback.handlers.workspaces.registry import Workspaces


async def losses_by(changes: Mapping[str, object], core: Core, workspaces: Workspaces) -> wire.Losses:
    tighter = _only_tighter(changes, core.settings.read())
    dropped, sessions, excess = [], [], 0
    if tighter.retention_days or tighter.max_snapshots_per_workspace:
        for workspace in await workspaces.all():
            candidates = limits.droppable(
                core.catalog, workspace.id, workspaces.leases.workers(workspace.root)
            )
            if count := sum(len(ids) for _, ids in limits.past_limits(candidates, tighter)):
                dropped.append(wire.WorkspaceLoss(workspace.name, count))
    if days := tighter.trash_retention_days:
        entries = TrashRecords(core).all().values()
        sessions = [each.title for each in entries if each.is_listed and each.expires_at(days) <= now()]
    if limit := tighter.max_store_bytes:
        await workspaces.adopt_stores()
        stores = [record.store_path for record in core.catalog.workspaces.all()]
        excess = max(0, await anyio.to_thread.run_sync(sum, map(disk_usage, stores)) - limit)
    return wire.Losses(bool(dropped or sessions or excess), dropped, sessions, excess)


def _only_tighter(changes: Mapping[str, object], current: Settings) -> Settings:
    """A limit that stays as it is, or is raised, is 0 in these."""
    before, after = msgspec.to_builtins(current), dict.fromkeys(LIMITS, 0)
    for field in LIMITS:
        if isinstance(value := changes.get(field), int) and not 0 < before[field] <= value:
            after[field] = value
    return msgspec.convert(after, Settings)
