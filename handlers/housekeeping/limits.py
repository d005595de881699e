"""Which checkpoints the limits drop, and what their messages then say."""

from collections.abc import Collection, Sequence

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.clock import DAY_MS, now
from dsh_takeback.handlers.core.settings import Settings
from dsh_takeback.handlers.housekeeping.ages import with_trusted_times

DROPPED = "dropped"
SAFETY_DAYS = 7


def droppable(
    catalog: Catalog, workspace_id: str, workers: Collection[str], *, for_room: bool = False
) -> list[Checkpoint]:
    """Oldest first, each with the time from which its age counts. `workers` are messages being answered.

    Only `for_room` may a safety snapshot go, once it is old and its operation has finished.
    """
    pinned = {each.snapshot_id for each in catalog.pins.live()}
    unfinished = {each.safety_id for each in catalog.operations.unfinished()}

    def may_go(checkpoint: Checkpoint) -> bool:
        if checkpoint.label is not None or checkpoint.snapshot_id in pinned:
            return False
        if checkpoint.kind == "safety":
            return for_room and checkpoint.id not in unfinished and _is_older(checkpoint, SAFETY_DAYS)
        return checkpoint.message_id not in workers

    ready = catalog.checkpoints.ready_in(workspace_id)
    return list(filter(may_go, with_trusted_times(catalog, ready)))


def _is_older(checkpoint: Checkpoint, days: int) -> bool:
    return checkpoint.time + days * DAY_MS <= now()


def past_limits(candidates: Sequence[Checkpoint], settings: Settings) -> list[tuple[Notice, list[str]]]:
    """The ids among one workspace's `droppable` that are too old or too many, with the reason."""
    days, most = settings.retention_days, settings.max_snapshots_per_workspace
    old = [each.id for each in candidates if days and _is_older(each, days)]
    young = [each.id for each in candidates if not (days and _is_older(each, days))]
    surplus = young[:-most] if most else []
    reasons = (
        notice(DROPPED, "It was dropped after {days} days (retentionDays).", days=days),
        notice(DROPPED, "It was dropped to keep the latest {count} (maxSnapshotsPerWorkspace).", count=most),
    )
    return [(reason, ids) for reason, ids in zip(reasons, (old, surplus), strict=True) if ids]
