"""Applies `trashRetentionDays`. It sleeps until an entry expires, or the trash or the settings change."""

import math
import sys
import time
from collections.abc import Awaitable, Callable

import anyio
import msgspec

from dsh_takeback.handlers.core.context import Context
from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.core.trash_records import CLOCK_SLACK_MS, DAY_MS, TrashChanged, TrashRecords


class Retention:
    def __init__(self, context: Context, trash: TrashRecords) -> None:
        self._context = context
        self._trash = trash
        self._changed = anyio.Event()
        self._clock_offset = _clock_offset()

    def reconsider(self) -> None:
        self._changed.set()

    def expiries(self) -> dict[str, int]:
        """When each entry is due. None is while the settings are broken, since the real limit is unknown."""
        settings = self._context.settings
        days = settings.current.trash_retention_days
        if not days or settings.broken:
            return {}
        entries = self._trash.all().values()
        return {entry.id: entry.expires_at(days) for entry in entries if entry.is_listed}

    def expired(self) -> list[str]:
        return [session_id for session_id, due in self.expiries().items() if due <= now()]

    async def run(self, purge_expired: Callable[[], Awaitable[None]]) -> None:
        self._context.settings.listeners.append(self.reconsider)
        while True:
            self._changed = anyio.Event()
            await self._context.problems.contain(self._allow_for_clock_jump)
            began = now()
            if self.expired():
                await self._context.problems.contain(purge_expired)
            # What was refused is tried again a day later.
            waits = [due - now() if due > began else DAY_MS for due in self.expiries().values()]
            with anyio.move_on_after(min(waits, default=math.inf) / 1000):
                await self._changed.wait()

    async def _allow_for_clock_jump(self) -> None:
        """Time that the clock has skipped is not time in the trash."""
        jump = _clock_offset() - self._clock_offset
        if jump > CLOCK_SLACK_MS:
            async with self._trash.locked():
                self._trash.put(
                    msgspec.structs.replace(entry, kept_since=min(entry.expires_at(0) + jump, now()))
                    for entry in self._trash.all().values()
                )
            self._context.publish(TrashChanged())
        self._clock_offset += jump


def _clock_offset() -> int:
    """How far the wall clock is from one that cannot be set, and that runs on while the machine sleeps."""
    if sys.platform == "linux":
        seconds = time.clock_gettime(time.CLOCK_BOOTTIME)
    elif sys.platform == "darwin":
        seconds = time.clock_gettime(time.CLOCK_MONOTONIC)
    else:
        seconds = time.monotonic()
    return now() - int(seconds * 1000)
