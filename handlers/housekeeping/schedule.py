"""Runs clean-up when nobody waits. One timer does it, which any sign of work sets back."""

import math
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager

import anyio

from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.core.problems import log_failure
from dsh_takeback.handlers.core.processes import Leases

IDLE_SECONDS = 3.0
QUIET_WORK_SECONDS = 300.0
"""An agent can wait for days for an answer, or for a command to end."""


class Schedule:
    def __init__(self, leases: Leases) -> None:
        self._leases = leases
        self._turn = anyio.Lock()
        self._scope = anyio.CancelScope()

    def stir(self) -> None:
        """Stops a routine clean-up at once. It begins again after the next quiet moment."""
        self._scope.cancel()

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """For work on the stores that the person has asked for."""
        self.stir()
        try:
            async with self._turn:
                yield
        finally:
            self.stir()

    async def run(self, routine: Callable[[], Awaitable[Sequence[int]]]) -> None:
        """`routine` gives the times at which it will have more to do."""
        while True:
            with anyio.CancelScope() as self._scope:
                await anyio.sleep(IDLE_SECONDS)
                due: Sequence[int] = ()
                try:
                    if any(lease.has_agents for lease in self._leases.mine + self._leases.others()):
                        await anyio.sleep(QUIET_WORK_SECONDS)
                    async with self._turn:
                        due = await routine()
                except Exception as failure:
                    log_failure("clean-up.failed", failure)
                await anyio.sleep((min(due, default=math.inf) - now()) / 1000)
