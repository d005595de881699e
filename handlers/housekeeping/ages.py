"""How old a checkpoint is, when the clock may have been wrong. In doubt it counts as younger."""

from collections.abc import Iterable, Iterator

import msgspec

from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.clock import CLOCK_SLACK_MS, booted_at, now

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
    """Copies in which none is older than one before it, and the latest jump has made none older."""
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
