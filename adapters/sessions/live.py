"""`Sessions` beside a running DSH: the disk, and the host calls of index.js."""

from collections.abc import Collection, Sequence
from pathlib import Path
from types import NoneType

from dsh_takeback.adapters.dsh.calls import HostCalls
from dsh_takeback.adapters.sessions.layout import Layout
from dsh_takeback.adapters.sessions.on_disk import SessionsOnDisk
from dsh_takeback.adapters.sessions.protocol import Placement, Records, Terminal


class LiveSessions(SessionsOnDisk):
    def __init__(self, calls: HostCalls, home: Path) -> None:
        super().__init__(home)
        self._calls = calls
        self._started = False

    async def _located(self) -> Layout:
        await self.started()
        return self._layout

    async def started(self) -> None:
        if not self._started:
            # A profile can keep its logs elsewhere, and then every session would seem to be gone.
            root = await self._calls.call("sessions.started", str)
            self._layout.root, self._started = Path(root), True

    async def records(self) -> Records:
        return await self._calls.call("sessions.records", Records)

    async def busy_terminals(self) -> Sequence[Terminal]:
        return await self._calls.call("sessions.busyTerminals", list[Terminal])

    async def put_away(self, session_id: str, member_ids: Collection[str], *, archive: bool) -> None:
        await self._calls.call(
            "sessions.putAway", NoneType, sessionId=session_id, memberIds=list(member_ids), archiving=archive
        )

    async def put_back(self, session_id: str, cwd: str, placement: Placement) -> None:
        await self._calls.call(
            "sessions.putBack", NoneType, sessionId=session_id, cwd=cwd, placement=placement
        )

    async def show(self, session_ids: Collection[str]) -> None:
        if session_ids:
            await self._calls.call("sessions.show", NoneType, sessionIds=list(session_ids))

    async def forget(self, session_ids: Collection[str], *, tasks: bool) -> None:
        await self._calls.call("sessions.forget", NoneType, sessionIds=list(session_ids), tasks=tasks)

    async def can_forget(self) -> None:
        await self.forget((), tasks=False)
