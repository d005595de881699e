"""How old a checkpoint is, when the clock may have been wrong. In doubt it counts as younger."""

import sys
import time
from collections.abc import Iterable, Iterator

import msgspec

from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.core.records import Checkpoint

_JUMP = "clock-jump"
_LEAST_JUMP_MS = 3_600_000


class ClockWatch:
    """Notices that the clock has jumped forward while this process ran."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._booted = _booted()

    def look(self) -> None:
        earlier, self._booted = self._booted, _booted()
        if (jump := self._booted - earlier) > _LEAST_JUMP_MS:
            self._catalog.set_fact(_JUMP, [now(), jump])


def _booted() -> int:
    """When the machine started, by today's clock. Time spent asleep does not move it."""
    if sys.platform == "win32":
        return now() - int(time.monotonic() * 1000)
    if sys.platform == "linux":
        return now() - int(time.clock_gettime(time.CLOCK_BOOTTIME) * 1000)
    return now() - int(time.clock_gettime(time.CLOCK_MONOTONIC) * 1000)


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
