"""Applies `trashRetentionDays`. It sleeps until an entry expires, or the trash or the settings change."""

import math
from collections.abc import Awaitable, Callable

import anyio

from dsh_takeback.handlers.core.feature import Context
from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.core.trash_records import DAY_MS, TrashRecords


class Retention:
    def __init__(self, context: Context, trash: TrashRecords) -> None:
        self._context = context
        self._trash = trash
        self._changed = anyio.Event()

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
            began = now()
            if self.expired():
                await self._context.problems.contain(purge_expired)
            # What was refused is tried again a day later.
            waits = [due - now() if due > began else DAY_MS for due in self.expiries().values()]
            with anyio.move_on_after(min(waits, default=math.inf) / 1000):
                await self._changed.wait()
