"""Which checkpoints the limits drop, and what their messages then say."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.catalog import AMONG, Catalog, among
from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.core.records import Checkpoint
from dsh_takeback.handlers.core.settings import Settings

DAY_MS = 86_400_000
DROPPED = "dropped"
_HEADROOM = 0.9
"""A full store is cut to this part of its limit, or the next message would fill it again."""


def droppable(catalog: Catalog, workspace_id: str, workers: Collection[str]) -> list[Checkpoint]:
    """Oldest first. `workers` are the messages that are being answered."""
    where = f"""
        workspace_id = ? AND state = 'ready' AND label IS NULL AND kind != 'safety'
        AND snapshot_id NOT IN (SELECT snapshot_id FROM pins WHERE until >= ?)
        AND NOT coalesce(message_id, '') {AMONG} ORDER BY rank, rowid"""
    return catalog.checkpoints.select(where, workspace_id, now(), among(workers))


def past_limits(candidates: Sequence[Checkpoint], settings: Settings) -> list[tuple[Notice, list[str]]]:
    """The ids among one workspace's `droppable` that are too old or too many, with the reason."""
    days, most = settings.retention_days, settings.max_snapshots_per_workspace
    old = [each.id for each in candidates if days and each.time + days * DAY_MS <= now()]
    surplus = [each.id for each in candidates[len(old) : -most]] if most else []
    reasons = (
        notice(DROPPED, "It was dropped after {days} days (retentionDays).", days=days),
        notice(DROPPED, "It was dropped to keep the latest {count} (maxSnapshotsPerWorkspace).", count=most),
    )
    return [(reason, ids) for reason, ids in zip(reasons, (old, surplus), strict=True) if ids]


async def to_fit(
    limit: int,
    candidates: Sequence[Checkpoint],
    newest: Mapping[str, Checkpoint],
    size_without: Callable[[Sequence[Checkpoint]], Awaitable[int]],
) -> list[Checkpoint]:
    """The fewest of all workspaces' `droppable`, oldest first, without which the stores fit.

    The `newest` of each workspace go last, and only if that is enough. The very newest never goes.
    """
    ordered = sorted(candidates, key=lambda each: each.rank)
    older = [each for each in ordered if each.id != newest[each.workspace_id].id]
    latest = max(newest.values(), key=lambda each: each.rank, default=None)
    last = [each for each in ordered if each == newest[each.workspace_id] and each != latest]

    async def fewest(order: list[Checkpoint], goal: float) -> list[Checkpoint] | None:
        if await size_without(order) > goal:
            return None
        low, high = min(1, len(order)), len(order)
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if await size_without(order[:middle]) <= goal else (middle + 1, high)
        return order[:high]

    return await fewest(older, limit * _HEADROOM) or await fewest(older + last, limit) or older
