"""Which checkpoints the limits drop, and how old they are when the clock may have been wrong."""

from collections.abc import Collection, Iterable, Iterator, Sequence

import msgspec

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.ids import CLOCK_SLACK_MS, DAY_MS, booted_at, now
from dsh_takeback.handlers.core.settings import Settings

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


_JUMP = "clock-jump"


class ClockWatch:
    """Notices that the clock has jumped forward while this process ran."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._booted = booted_at()

    def look(self) -> None:
        earlier, self._booted = self._booted, booted_at()
        if (jump := self._booted - earlier) > CLOCK_SLACK_MS:
            self._catalog.set_fact(_JUMP, [now(), jump])


def with_trusted_times(catalog: Catalog, oldest_first: Iterable[Checkpoint]) -> Iterator[Checkpoint]:
    """In doubt one counts as younger: none is older than one before it, or by the latest jump."""
    present, floor = now(), 0
    noticed, jump = catalog.fact(_JUMP) or (0, 0)
    for checkpoint in oldest_first:
        taken = checkpoint.time
        if taken < noticed <= present:
            taken = min(taken + jump, noticed)
        # One from the future must not keep all that follow it young.
        if taken <= present:
            taken = floor = max(floor, taken)
        yield msgspec.structs.replace(checkpoint, time=taken)
