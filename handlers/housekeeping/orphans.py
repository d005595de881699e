"""Finds the sessions that were removed behind our back, by hand or by another plugin."""

from contextlib import suppress
from pathlib import Path

from dsh_takeback.adapters.notice import HostError, Notice
from dsh_takeback.adapters.sessions.protocol import Sessions
from dsh_takeback.adapters.system.locations import plain_text
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.workspaces.forgetting import finish_forgetting, forget_sessions
from dsh_takeback.handlers.workspaces.registry import Workspaces

_FOLDERS = "session-folders"


class Orphans:
    def __init__(self, core: Core, sessions: Sessions, workspaces: Workspaces) -> None:
        self._core = core
        self._catalog = core.catalog
        self._home = core.state.home
        self._sessions = sessions
        self._workspaces = workspaces
        self._noted = False

    async def note_where_logs_are(self, session_id: str) -> None:
        """A profile can keep its logs elsewhere, and to any other process its sessions would seem gone."""
        if not self._noted:
            with suppress(HostError):
                folder = self._name((await self._sessions.find(session_id)).folder.parents[1])
                if folder not in (known := self._catalog.fact(_FOLDERS) or []):
                    self._catalog.set_fact(_FOLDERS, [*known, folder])
                self._noted = True

    async def drop(self) -> Notice | None:
        """Gives the reason if it cannot tell which sessions are gone."""
        await finish_forgetting(self._core, self._sessions, self._workspaces)
        # Read before the survey, so that a session which begins meanwhile is not taken for gone.
        known = self._catalog.checkpoints.sessions_depended_on()
        leases = self._workspaces.leases
        known -= {lease.session_id for lease in leases.mine + leases.others()}
        if not known:
            return None
        survey = await self._sessions.survey()
        seen = set(map(self._name, {session.folder.parents[1] for session in survey.sessions.values()}))
        # With no session at all, the logs are more likely out of reach than removed.
        if survey.read_only or not seen or not seen.issuperset(self._catalog.fact(_FOLDERS) or ()):
            return None
        if not (gone := known - survey.sessions.keys()):
            return None
        gone -= (await self._sessions.records()).loaded
        listing = await self._sessions.listing()
        if gap := survey.gap or listing.gap:
            return gap
        if gone:
            await forget_sessions(self._core, self._workspaces, gone, listing.message_ids)
        return None

    def _name(self, logs: Path) -> bytes:
        """The same through any link, and after the home has moved."""
        real = Path(plain_text(str(logs.resolve())))
        return bytes(real.relative_to(self._home) if real.is_relative_to(self._home) else real)
