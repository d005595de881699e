"""Applies `trashRetentionDays`. It sleeps until an entry expires, or the trash or the settings change."""

import math
from collections.abc import Awaitable, Callable

import anyio
import msgspec

from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.ids import CLOCK_SLACK_MS, DAY_MS, booted_at, now
from dsh_takeback.handlers.core.trash_records import TrashChanged, TrashRecords


class Retention:
    def __init__(self, core: Core, trash: TrashRecords) -> None:
        self._core = core
        self._trash = trash
        self._changed = anyio.Event()
        self._booted = booted_at()
        self._slept_on = 0

    def reconsider(self) -> None:
        self._changed.set()

    def follow_settings(self) -> None:
        if self._days() != self._slept_on:
            self.reconsider()

    def _days(self) -> int:
        """No limit holds while the settings are broken, since the real one is unknown."""
        settings = self._core.settings
        return 0 if settings.broken else settings.read().trash_retention_days

    def expiries(self) -> dict[str, int]:
        """When each entry is due."""
        if not (days := self._days()):
            return {}
        entries = self._trash.all().values()
        return {entry.id: entry.expires_at(days) for entry in entries if entry.is_listed}

    def expired(self) -> list[str]:
        return [session_id for session_id, due in self.expiries().items() if due <= now()]

    async def run(self, purge_expired: Callable[[], Awaitable[None]]) -> None:
        while True:
            self._changed, self._slept_on = anyio.Event(), self._days()
            await self._core.problems.contain(self._allow_for_clock_jump)
            began = now()
            if self.expired():
                await self._core.problems.contain(purge_expired)
            # What was refused is tried again a day later.
            waits = [due - now() if due > began else DAY_MS for due in self.expiries().values()]
            with anyio.move_on_after(min(waits, default=math.inf) / 1000):
                await self._changed.wait()

    async def _allow_for_clock_jump(self) -> None:
        """Time that the clock has skipped is not time in the trash."""
        jump = booted_at() - self._booted
        if jump > CLOCK_SLACK_MS:
            async with self._trash.locked():
                self._trash.put(
                    msgspec.structs.replace(entry, kept_since=min(entry.expires_at(0) + jump, now()))
                    for entry in self._trash.all().values()
                )
            self._core.publish(TrashChanged())
        self._booted += jump
