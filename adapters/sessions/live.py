"""`Sessions` beside a running DSH: the disk, and the host calls of index.js."""

from collections.abc import Collection, Sequence
from pathlib import Path
from types import NoneType

import msgspec

from dsh_takeback.adapters.dsh.calls import HostCalls
from dsh_takeback.adapters.logs.reader import Remark, Summary
from dsh_takeback.adapters.notice import Notice
from dsh_takeback.adapters.sessions.in_host import SessionsInHost
from dsh_takeback.adapters.sessions.layout import Layout
from dsh_takeback.adapters.sessions.on_disk import SessionsOnDisk, no_such_session
from dsh_takeback.adapters.sessions.protocol import (
    Placement,
    Records,
    SessionFolder,
    Survey,
    Terminal,
    no_log_files,
)


class _Place(msgspec.Struct, rename="camel"):
    root: str
    has_log_files: bool


class LiveSessions(SessionsOnDisk):
    def __init__(self, calls: HostCalls, home: Path) -> None:
        super().__init__(home)
        self._calls = calls
        self._started = False
        self._in_host: SessionsInHost | None = None

    async def _located(self) -> Layout:
        await self.started()
        return self._layout

    async def started(self) -> None:
        if not self._started:
            # A profile can keep its logs elsewhere, and then every session would seem to be gone.
            place = await self._calls.call("sessions.started", _Place)
            self._layout.root, self._started = Path(place.root), True
            self._in_host = None if place.has_log_files else SessionsInHost(self._calls, self._layout.root)

    async def survey(self) -> Survey:
        await self.started()
        return await (self._in_host.survey() if self._in_host else super().survey())

    async def read_only(self) -> Notice | None:
        await self.started()
        return no_log_files() if self._in_host else await super().read_only()

    async def find(self, session_id: str) -> SessionFolder:
        await self.started()
        if not self._in_host:
            return await super().find(session_id)
        if session := (await self.survey()).sessions.get(session_id):
            return session
        raise no_such_session(session_id)

    async def summaries(self, sessions: Sequence[SessionFolder]) -> dict[str, Summary | Notice]:
        if in_host := self._in_host:
            return {each.id: await in_host.summary(each) for each in sessions}
        return await super().summaries(sessions)

    async def latest(self, session: SessionFolder, count: int) -> Sequence[Remark]:
        return await (
            self._in_host.latest(session, count) if self._in_host else self._read_latest(session, count)
        )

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
