"""The trash's rows in the catalog, and the file made from them that tells hosts what to hide."""

import os
from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Literal

import anyio
import msgspec

from dsh_takeback.adapters.durable import write_durably
from dsh_takeback.adapters.events import SessionDeleted
from dsh_takeback.adapters.logs.reader import Summary
from dsh_takeback.adapters.notice import Notice
from dsh_takeback.adapters.sessions.protocol import HIDDEN_FILE, Placement, Sessions, Survey
from dsh_takeback.handlers.core.catalog.records import TrashRow
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.errors import NotFound
from dsh_takeback.handlers.core.events import Result
from dsh_takeback.handlers.core.ids import CLOCK_SLACK_MS, DAY_MS, now
from dsh_takeback.handlers.core.processes import file_lock

State = Literal["deleting", "trashed", "restoring", "purging", "purged"]
"""Each is recorded before its work is done, so the next start can finish what a kill or the CLI left.

deleting: hidden, and the host has yet to archive and unload it. restoring: shown, and the host has yet to put
it back. purging: its files are going. purged: they are gone, and the host has yet to forget it.
"""


class TrashChanged(Result, frozen=True, tag="trash.changed"):
    pass


class TrashEntry(msgspec.Struct, frozen=True):
    id: str
    deleted_at: int
    placement: Placement
    state: State = "deleting"
    title: str = ""
    cwd: str = ""
    folder: bytes = b""
    """Where its log was. Only ever looked at: a purge removes what a survey finds."""
    subagent_ids: tuple[str, ...] = ()
    turns: int = 0
    size: int = 0
    messages: int | None = None
    """How many the person had sent, if the log could be read. More than that means it is in use again."""
    modified_ns: int = 0
    """Of the log, when they were counted."""
    kept_since: int = 0
    """When its time in the trash began, if that is later than `deleted_at`."""
    rank: int = 0
    """Orders the list, which `deleted_at` does not once the clock has been set back."""
    version_of: str | None = None
    """The conversation with which this earlier version of it was deleted, and with which it is restored."""

    def expires_at(self, days: int) -> int:
        return max(self.deleted_at, self.kept_since) + days * DAY_MS

    @property
    def order(self) -> int:
        """One that was imported, or written by format 1, has only its time."""
        return self.rank or self.deleted_at

    @property
    def member_ids(self) -> tuple[str, ...]:
        return (self.id, *self.subagent_ids)

    @property
    def is_listed(self) -> bool:
        return self.state in ("deleting", "trashed", "purging")

    def now(self, state: State) -> "TrashEntry":
        return msgspec.structs.replace(self, state=state)


class TrashRecords:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._catalog = core.catalog
        self._hidden_file = core.state.root / HIDDEN_FILE
        self._turn = anyio.Lock()

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        """Every change to the trash is made under this lock, which all processes share."""
        async with self._turn:
            self._catalog.follow_replacement()
            async with file_lock(self._core.state.locks / "trash.lock"):
                yield

    def all(self) -> dict[str, TrashEntry]:
        """The latest first."""
        entries = sorted(self._select(), key=lambda entry: (-entry.order, entry.id))
        return {entry.id: entry for entry in entries}

    def get(self, session_id: str) -> TrashEntry | None:
        return next(iter(self._select(id=session_id)), None)

    def _select(self, **wanted: str) -> list[TrashEntry]:
        return [
            msgspec.msgpack.decode(row.record, type=TrashEntry) for row in self._catalog.trash.all(**wanted)
        ]

    def put(self, entries: Iterable[TrashEntry]) -> None:
        with self._catalog.transaction():
            for entry in entries:
                self._catalog.trash.put(TrashRow(entry.id, entry.deleted_at, msgspec.msgpack.encode(entry)))

    def remove(self, session_ids: Collection[str]) -> None:
        self._catalog.trash.delete(id=session_ids)

    def drop_links_to(self, session_ids: Collection[str]) -> None:
        """Their earlier versions that are still in the trash stand alone from now on."""
        gone = set(session_ids)
        linked = [entry for entry in self.all().values() if entry.version_of in gone]
        self.put(msgspec.structs.replace(entry, version_of=None) for entry in linked)

    def hidden(self) -> set[str]:
        entries = self.all().values()
        return {member for entry in entries if entry.state != "restoring" for member in entry.member_ids}

    def tell_hosts(self) -> set[str]:
        """Bring the file of hidden ids up to date. Gives the ids that it no longer has."""
        hidden = self.hidden()
        try:
            before = msgspec.json.decode(self._hidden_file.read_bytes(), type=set[str])
        except FileNotFoundError:
            before = set()
        except msgspec.DecodeError:
            before = None
        if hidden != before:
            for leftover in self._hidden_file.parent.glob(f"{HIDDEN_FILE}.*.tmp"):
                leftover.unlink()
            write_durably(self._hidden_file, msgspec.json.encode(sorted(hidden)))
        return (before or set()) - hidden

    async def adopt(
        self, sessions: Sessions, entries: Sequence[TrashEntry]
    ) -> tuple[list[str], dict[str, Notice]]:
        """Take over sessions that another plugin has deleted. Gives the ids added, and why others were not.

        Only `id`, `deleted_at`, `placement` and `title` are believed: a list of members may hold a fork.
        A session that is in the trash already is in neither answer.
        """
        async with self.locked():
            survey = await sessions.survey()
            known = self.hidden() | self.all().keys()
            # The person chose the limit for our trash, so the time in another plugin's does not count.
            since = kept_since(now(), survey) or now()
            new = {
                entry.id: msgspec.structs.replace(entry, state="deleting", kept_since=since)
                for entry in entries
                if entry.id not in known
            }
            missing = {gone: no_session(gone).notice for gone in new if gone not in survey.sessions}
            added = await described(sessions, [new[one] for one in new if one not in missing], survey)
            self.put(added)
            self.tell_hosts()
        for entry in added:
            self._core.publish(SessionDeleted(entry.id, entry.cwd))
        self._core.publish(TrashChanged())
        return [entry.id for entry in added], missing


async def described(sessions: Sessions, entries: Sequence[TrashEntry], survey: Survey) -> list[TrashEntry]:
    """With the title, subagents and figures that are on disk now. Each must be in the survey."""
    summaries = await sessions.summaries([survey.sessions[one.id] for one in entries])
    return [_describe(entry, survey, summaries[entry.id]) for entry in entries]


def kept_since(time: int, survey: Survey) -> int:
    """When a log was last written, if that is so long after `time` that the clock must be behind. Else 0."""
    written = max((session.modified_ns // 1_000_000 for session in survey.sessions.values()), default=0)
    return written if written > time + CLOCK_SLACK_MS else 0


def no_session(session_id: str) -> NotFound:
    return NotFound("There is no session {id}.", id=session_id)


def _describe(entry: TrashEntry, survey: Survey, summary: Summary | Notice) -> TrashEntry:
    session, *subagents = tree = survey.tree(entry.id)
    entry = msgspec.structs.replace(
        entry,
        cwd=session.cwd,
        subagent_ids=tuple(subagent.id for subagent in subagents),
        folder=os.fsencode(session.folder),
        size=sum(member.bytes for member in tree),
        modified_ns=session.modified_ns,
    )
    if isinstance(summary, Notice):
        return entry
    return msgspec.structs.replace(
        entry, title=summary.title or entry.title, turns=summary.turns, messages=len(summary.message_ids)
    )
