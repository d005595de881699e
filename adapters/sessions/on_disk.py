"""`Sessions` from the disk alone, as the command line has them."""

from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

from anyio.to_thread import run_sync

from dsh_takeback.adapters.logs.lines import UnreadableLog
from dsh_takeback.adapters.logs.reader import Remark, Summary, latest_remarks, summarise
from dsh_takeback.adapters.notice import HostError, Notice
from dsh_takeback.adapters.sessions import records, removal
from dsh_takeback.adapters.sessions.layout import Layout, cannot_read, generation
from dsh_takeback.adapters.sessions.protocol import (
    Listed,
    Listing,
    Placement,
    Records,
    Removal,
    SessionFolder,
    Survey,
    Terminal,
)
from dsh_takeback.adapters.sessions.writers import keeping_writers_out

MAX_REMARK_LENGTH = 4000
_NOTHING_SAID = Summary("", 0, (), blank=True)


def needs_host() -> HostError:
    return HostError("unavailable", "This needs a running DSH. Start it, and do this on its page.")


def no_such_session(session_id: str) -> HostError:
    return HostError("not-found", "There is no session {id}.", id=session_id[:200])


class SessionsOnDisk:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._layout = Layout(home / "sessions")
        self._summaries: dict[str, tuple[SessionFolder, Summary | Notice]] = {}

    async def _located(self) -> Layout:
        return self._layout

    async def survey(self) -> Survey:
        survey = await run_sync((await self._located()).survey)
        for gone in self._summaries.keys() - survey.sessions.keys():
            self._summaries.pop(gone, None)
        return survey

    async def read_only(self) -> Notice | None:
        return (await self._located()).read_only()

    async def find(self, session_id: str) -> SessionFolder:
        session = await run_sync((await self._located()).find, session_id)
        if session is None:
            raise no_such_session(session_id)
        return session

    async def summaries(self, sessions: Sequence[SessionFolder]) -> dict[str, Summary | Notice]:
        # It only reads, so a program that is ending need not wait for a long log.
        return await run_sync(
            lambda: {one.id: self._summary(one) for one in sessions}, abandon_on_cancel=True
        )

    def _summary(self, session: SessionFolder) -> Summary | Notice:
        if session.log is None:
            return session.fault if session.foreign and session.fault else _NOTHING_SAID
        if session.header is None and session.fault:
            return session.fault
        known, summary = self._summaries.get(session.id, (None, _NOTHING_SAID))
        if known != session:
            try:
                summary = summarise(session.log)
            except UnreadableLog as failure:
                summary = failure.notice
            except OSError as failure:
                return cannot_read(session.log, failure)
            self._summaries[session.id] = session, summary
        return summary

    async def listing(self) -> Listing:
        try:
            survey = await self.survey()
        except HostError as failure:
            return Listing((), failure.notice, self._layout.root)
        sessions = [session for session in survey.sessions.values() if session.owner is None]
        if survey.read_only:
            # DSH would import each older log into its database if that were read.
            listed = [Listed(each.id, "", each.cwd, ()) for each in sessions]
            return Listing(tuple(listed), survey.read_only, self._layout.root)
        summaries = await self.summaries(sessions)
        listed, gap = [], survey.gap
        for session in sessions:
            summary = summaries[session.id]
            if isinstance(summary, Notice):
                gap, summary = summary, _NOTHING_SAID
            elif session.foreign or (session.log is None and session.bytes):
                # Behind an empty log there may be an older generation, or one that is being written.
                gap = session.fault
            listed.append(Listed(session.id, summary.title, session.cwd, summary.message_ids))
        return Listing(tuple(listed), gap, self._layout.root)

    async def latest(self, session: SessionFolder, count: int) -> Sequence[Remark]:
        if self._layout.read_only():
            raise needs_host()
        return await self._read_latest(session, count)

    async def _read_latest(self, session: SessionFolder, count: int) -> Sequence[Remark]:
        if session.log is None:
            return []
        return await run_sync(partial(latest_remarks, session.log, count, max_length=MAX_REMARK_LENGTH))

    async def mentioned(self) -> dict[str, int]:
        return await run_sync(records.mentioned, self._home)

    def has_writer(self, session: SessionFolder) -> bool | None:
        with keeping_writers_out(session.folder) as free:
            return None if free and session.log and generation(session.log.name) == 0 else not free

    @asynccontextmanager
    async def checked_for_removal(self, tree: Sequence[SessionFolder]) -> AsyncIterator[Removal]:
        with ExitStack() as locks:
            checked = await run_sync(removal.check, tree, locks)
            yield partial(run_sync, removal.remove, checked)

    async def drop_cache(self, session_ids: Collection[str]) -> None:
        await run_sync(records.remove_cache, self._home, set(session_ids))

    async def records(self) -> Records:
        return await run_sync(records.read_records, self._home)

    async def started(self) -> None:
        pass

    async def busy_terminals(self) -> Sequence[Terminal]:
        return []

    async def put_away(self, session_id: str, member_ids: Collection[str], *, archive: bool) -> None:
        raise needs_host()

    async def put_back(self, session_id: str, cwd: str, placement: Placement) -> None:
        raise needs_host()

    async def show(self, session_ids: Collection[str]) -> None:
        raise needs_host()

    async def forget(self, session_ids: Collection[str], *, tasks: bool) -> None:
        raise needs_host()

    async def can_forget(self) -> None:
        raise needs_host()
