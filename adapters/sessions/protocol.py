"""What handlers may ask about sessions as a whole, as `host.sessions`."""

from collections.abc import Collection, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Protocol

import msgspec

from dsh_takeback.adapters.logs.reader import Header, Remark, Summary
from dsh_takeback.adapters.notice import HostError, Notice, notice

HIDDEN_FILE = "hidden-sessions.json"
"""In the state folder: a JSON list of the ids that every host on this home hides and refuses to load."""


def error_of(told: Notice) -> HostError:
    """A fault, a gap or a failure, to be raised after all."""
    return HostError(told.code, told.template, **(told.values | told.causes))


def no_log_files() -> Notice:
    return notice(
        "session-storage",
        "DSH keeps sessions in a database here, and has no way to remove one. So purging and the "
        "ghost scan are off.",
    )


class SessionFolder(msgspec.Struct, frozen=True):
    """A session's folder. Its id comes from the folder's name, so no id is ever made into a path."""

    id: str
    folder: Path
    log: Path | None = None
    """The newest generation. None if there is no log, or only an empty one."""
    header: Header | None = None
    bytes: int = 0
    modified_ns: int = 0
    fault: Notice | None = None
    """Why DSH cannot use it, as far as its header and place tell."""
    foreign: bool = False
    """It is a link, or may be another session's data, so nothing of ours may remove it."""
    is_newer: bool = False
    """Its log has a format that is not known."""

    @property
    def cwd(self) -> str:
        return (self.header and self.header.cwd) or ""

    @property
    def owner(self) -> str | None:
        return self.header.owner if self.header else None


class Survey:
    """Every session folder, with its header."""

    def __init__(
        self, sessions: Sequence[SessionFolder], gap: Notice | None, read_only: Notice | None = None
    ) -> None:
        self.sessions = {session.id: session for session in sessions}
        self.gap = gap
        """Set if a folder could not be listed. Then a session that is not here may still exist."""
        self.read_only = read_only
        """Set if the folders are not all there is to the sessions. Then none may be judged or removed."""
        self._subagents: dict[str | None, list[SessionFolder]] = {}
        for session in self.sessions.values():
            self._subagents.setdefault(session.owner, []).append(session)

    def tree(self, session_id: str) -> list[SessionFolder]:
        """The session, if it is there, and its subagents at every level, parents first. Never a fork."""
        ids = [session_id]
        for parent in ids:
            ids += [child.id for child in self._subagents.get(parent, ()) if child.id != session_id]
        return [self.sessions[member] for member in ids if member in self.sessions]


class Listed(msgspec.Struct, frozen=True):
    id: str
    title: str
    cwd: str
    message_ids: tuple[str, ...]


class Listing(msgspec.Struct, frozen=True):
    """All sessions but subagents, archived and trashed ones too."""

    sessions: tuple[Listed, ...]
    gap: Notice | None
    """Set if the listing failed or is partial. Then nothing may be deleted on the strength of it."""
    root: Path
    """The folder of logs that was read."""

    @property
    def message_ids(self) -> set[str]:
        """Those of the sessions that could be read."""
        return {held for session in self.sessions for held in session.message_ids}

    @property
    def held_message_ids(self) -> set[str] | None:
        return None if self.gap else self.message_ids


class Placement(msgspec.Struct, frozen=True):
    """Where a session stands in the sidebar."""

    archived: bool = False
    pinned: bool = False
    grouped: bool = True
    """Under its workspace."""


class Records(msgspec.Struct, frozen=True):
    """What DSH knows of sessions apart from their logs."""

    managed: bool = False
    """A host with a session list is there, so the records can be changed."""
    loaded: frozenset[str] = frozenset()
    archived: frozenset[str] = frozenset()
    pinned: frozenset[str] = frozenset()
    grouped: frozenset[str] = frozenset()

    def placement(self, session_id: str) -> Placement:
        return Placement(session_id in self.archived, session_id in self.pinned, session_id in self.grouped)


class Terminal(msgspec.Struct, frozen=True, rename="camel"):
    """The person's or the agent's. `session_id` is the session at the top of the tree."""

    session_id: str
    label: str


class Removal(Protocol):
    async def __call__(self) -> None:
        """Remove the folders for good."""


class Sessions(Protocol):
    """The first group reads and removes on disk, so it works when the host's own list is broken."""

    async def survey(self) -> Survey: ...

    async def read_only(self) -> Notice | None:
        """That of a survey, without one."""

    async def find(self, session_id: str) -> SessionFolder:
        """Without a look at the others."""

    async def summaries(self, sessions: Sequence[SessionFolder]) -> dict[str, Summary | Notice]:
        """By id; a notice says why a log cannot be read. A log is read again only after it has changed."""

    async def listing(self) -> Listing:
        """Never raises."""

    async def latest(self, session: SessionFolder, count: int) -> Sequence[Remark]: ...

    async def mentioned(self) -> dict[str, int]:
        """Every id in DSH's stored records and cache, with the bytes of cache that it takes."""

    def has_writer(self, session: SessionFolder) -> bool | None:
        """Whether some process has it loaded. None where the DSH that wrote it takes no lock."""

    def checked_for_removal(self, tree: Sequence[SessionFolder]) -> AbstractAsyncContextManager[Removal]:
        """Lock the folders, and make sure that each holds its own session's files and nothing else."""

    async def drop_cache(self, session_ids: Collection[str]) -> None:
        """Remove the cache files of sessions that have no folder."""

    async def records(self) -> Records:
        """The calls below need `managed`."""

    async def started(self) -> None:
        """Wait until the host has loaded its session list, or has started without one."""

    async def busy_terminals(self) -> Sequence[Terminal]:
        """Those in which a command runs, or may run. There are none without a host."""

    async def put_away(self, session_id: str, member_ids: Collection[str], *, archive: bool) -> None:
        """Unload a hidden session with its subagents, keeping waiting prompts and ending their terminals.

        Raises `busy` if any of them is at work.
        """

    async def put_back(self, session_id: str, cwd: str, placement: Placement) -> None: ...

    async def show(self, session_ids: Collection[str]) -> None:
        """Tell the pages of sessions that are no longer hidden, and deliver their overdue tasks."""

    async def forget(self, session_ids: Collection[str], *, tasks: bool) -> None:
        """Drop the host's records and cache of sessions that have no folder, and their scheduled `tasks`."""

    async def can_forget(self) -> None:
        """Raises if this build lacks a call that `forget` needs."""
