"""The one step that cannot be taken back. Callers hold the trash's lock."""

import os
from collections.abc import Collection, Iterator, Sequence
from itertools import batched

import msgspec

from dsh_takeback.adapters import notes
from dsh_takeback.adapters.logs.reader import Summary
from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.adapters.sessions.protocol import Records, SessionFolder, Sessions, Survey, error_of
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.errors import Busy, NotFound, Refused
from dsh_takeback.handlers.core.processes import Presence
from dsh_takeback.handlers.core.trash_records import TrashEntry, TrashRecords
from dsh_takeback.handlers.trash.moves import Moves
from dsh_takeback.handlers.trash.outcome import Batch
from dsh_takeback.handlers.trash.versions import earlier_versions
from dsh_takeback.handlers.workspaces.forgetting import finish_forgetting, forget_purged
from dsh_takeback.handlers.workspaces.registry import Workspaces

_SESSIONS_PER_HOST_CALL = 100


class Purge:
    def __init__(
        self,
        core: Core,
        sessions: Sessions,
        workspaces: Workspaces,
        trash: TrashRecords,
        moves: Moves,
        presence: Presence,
    ) -> None:
        self._core = core
        self._sessions = sessions
        self._workspaces = workspaces
        self._trash = trash
        self._moves = moves
        self._presence = presence

    async def run(self, batch: Batch, session_ids: Sequence[str]) -> None:
        survey, records = await self._sessions.survey(), await self._sessions.records()
        used = await self._moves.release_used(survey)
        await self._workspaces.adopt_stores()
        removed = []
        for session_id in session_ids:
            with batch.attempt(session_id):
                entry = self._trash.get(session_id)
                if session_id in used:
                    raise Refused("The session was continued after it was deleted, so it has left the trash.")
                if entry is None or entry.state == "restoring":
                    if session_id in survey.sessions:
                        raise Refused("The session is not in the trash. Delete it first.")
                    raise NotFound("There is no session {id} in the trash.", id=session_id)
                removed.append(
                    entry if entry.state == "purged" else await self._remove(entry, survey, records)
                )
        if removed:
            with batch.attempt(*(entry.id for entry in removed)):
                batch.warnings += self._versions_that_stay(removed, survey, records)
                batch.warnings += await self._forget(removed, records)
                batch.warnings += self._damaged_catalogs(removed)

    async def finish_earlier(self) -> None:
        await finish_forgetting(self._core, self._sessions, self._workspaces)

    def _versions_that_stay(
        self, entries: Sequence[TrashEntry], survey: Survey, records: Records
    ) -> Iterator[Notice]:
        session_ids = [entry.id for entry in entries]
        if versions := earlier_versions(self._core.catalog, self._trash, session_ids, survey, records):
            yield notice(
                "versions-stay",
                "Earlier versions of what was purged are still archived, with their checkpoints ({count} in "
                "all). Delete and purge them to remove those too.",
                count=len(versions),
            )

    def _damaged_catalogs(self, entries: Sequence[TrashEntry]) -> Iterator[Notice]:
        for path in self._core.catalog.damaged_copies():
            content = path.read_bytes()
            if any(entry.id.encode() in content for entry in entries):
                yield notice(
                    "damaged-catalog-stays",
                    "{path}, a damaged catalog, still names a purged session. You can delete that file.",
                    path=path,
                )

    async def _remove(self, entry: TrashEntry, survey: Survey, records: Records) -> TrashEntry:
        if survey.read_only:
            raise error_of(survey.read_only)
        if survey.gap:
            raise Refused("Not every session could be seen, so none is removed. {cause}", cause=survey.gap)
        if entry.id not in survey.sessions and entry.state != "purging" and os.path.lexists(entry.folder):
            raise Refused(
                "Its log is in {path}, where only its own DSH profile looks. Purge it there.",
                path=os.fsdecode(entry.folder),
            )
        if records.managed:
            await self._sessions.can_forget()
        tree = _members(entry, survey)
        member_ids = [member.id for member in tree]
        if records.loaded.intersection(member_ids):
            await self._sessions.put_away(entry.id, member_ids, archive=False)
        if None in map(self._sessions.has_writer, tree) and self._presence.others_are_running():
            raise Busy("Another DSH process is running, and may have this session open. Stop that one first.")
        summaries = await self._sessions.summaries([member for member in tree if member.id == entry.id])
        async with self._sessions.checked_for_removal(tree) as remove:
            gone_already = [member for member in entry.subagent_ids if member not in survey.sessions]
            subagent_ids = (*(member for member in member_ids if member != entry.id), *gone_already)
            entry = msgspec.structs.replace(entry, state="purging", subagent_ids=subagent_ids)
            with self._core.catalog.transaction():
                self._trash.put([entry])
                if isinstance(summary := summaries.get(entry.id), Summary):
                    self._core.catalog.checkpoints.claim(entry.id, summary.message_ids)
            await remove()
        return entry

    async def _forget(self, entries: Sequence[TrashEntry], records: Records) -> list[Notice]:
        """Every step can be repeated, and the rows go last: they are what a new start goes by.

        Gives what has to stay for now.
        """
        self._trash.put(entry.now("purged") for entry in entries)
        session_ids = [member for entry in entries for member in entry.member_ids]
        if records.managed:
            await self.forget_in_host(session_ids, tasks=True)
        await self._sessions.drop_cache(session_ids)
        for session_id in session_ids:
            notes.discard(self._core.state.root, session_id)
        staying = await forget_purged(self._core, self._sessions, self._workspaces, session_ids)
        catalog = self._core.catalog
        with catalog.transaction():
            catalog.owe_scrub()
            self._trash.drop_links_to(session_ids)
            if records.managed:
                self._trash.remove([entry.id for entry in entries])
            else:
                self._trash.put(
                    TrashEntry(one.id, one.deleted_at, one.placement, "purged", subagent_ids=one.subagent_ids)
                    for one in entries
                )
        self._trash.tell_hosts()
        unscrubbed = catalog.scrub()
        return [*staying, unscrubbed] if unscrubbed else staying

    async def forget_in_host(self, session_ids: Collection[str], *, tasks: bool) -> None:
        for some in batched(session_ids, _SESSIONS_PER_HOST_CALL):
            await self._sessions.forget(some, tasks=tasks)


def _members(entry: TrashEntry, survey: Survey) -> list[SessionFolder]:
    """The tree as the headers have it now, and the recorded subagents that no header links to it any more."""
    tree = {member.id: member for member in survey.tree(entry.id)}
    for member in filter(None, map(survey.sessions.get, entry.subagent_ids)):
        if member.header is None or member.owner in entry.member_ids:
            tree.setdefault(member.id, member)
    return list(tree.values())
