"""Sessions that only the host can read, as in its SQLite storage."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from dsh_takeback.adapters.dsh.calls import HostCalls
from dsh_takeback.adapters.logs import reader
from dsh_takeback.adapters.notice import HostError, Notice
from dsh_takeback.adapters.sessions.layout import folder_name, project_key
from dsh_takeback.adapters.sessions.on_disk import MAX_REMARK_LENGTH
from dsh_takeback.adapters.sessions.protocol import SessionFolder, Survey, no_log_files


class _Stored(msgspec.Struct):
    header: reader.Header
    events: int


class SessionsInHost:
    def __init__(self, calls: HostCalls, root: Path) -> None:
        self._calls = calls
        self._root = root

    async def survey(self) -> Survey:
        stored = await self._calls.call("sessions.stored", list[_Stored])
        return Survey(list(map(self._as_folder, stored)), no_log_files(), no_log_files())

    def _as_folder(self, stored: _Stored) -> SessionFolder:
        """The folder holds only its lock. With no time of writing, the count of events shows a change."""
        header = stored.header
        folder = self._root / project_key(header.cwd) / folder_name(header.id)
        return SessionFolder(
            header.id, folder, None, header, 0, header.created_at * 1_000_000 + stored.events
        )

    async def summary(self, session: SessionFolder) -> reader.Summary | Notice:
        try:
            return reader.summarise_lines(await self._lines(session, reader.SUMMARISED))
        except HostError as failure:
            return failure.notice

    async def latest(self, session: SessionFolder, count: int) -> Sequence[reader.Remark]:
        return reader.latest_remarks_in(
            [await self._lines(session, reader.MESSAGES)], count, MAX_REMARK_LENGTH
        )

    async def _lines(self, session: SessionFolder, types: Sequence[str]) -> list[bytes]:
        lines = await self._calls.call("sessions.lines", list[str], sessionId=session.id, types=types)
        return [line.encode() for line in lines]
