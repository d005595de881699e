"""Into the trash and out of it. No log is touched. Callers hold the trash's lock."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from dsh_takeback.adapters.events import SessionDeleted
from dsh_takeback.adapters.host import Activity, Host
from dsh_takeback.adapters.notice import HostError
from dsh_takeback.adapters.sessions.protocol import Placement, Records, SessionFolder, Survey, Terminal
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.errors import Busy, NotFound, Refused
from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.core.processes import Leases
from dsh_takeback.handlers.core.trash_records import (
    TrashEntry,
    TrashRecords,
    described,
    kept_since,
    no_session,
)
from dsh_takeback.handlers.trash.outcome import Batch


class Moves:
    def __init__(self, core: Core, host: Host, trash: TrashRecords, leases: Leases) -> None:
        self._core = core
        self._host = host
        self._sessions = host.sessions
        self._trash = trash
        self._leases = leases

    async def delete(
        self,
        batch: Batch,
        session_ids: Sequence[str],
        *,
        ghosts: bool = False,
        close_terminals: bool = False,
        version_of: Mapping[str, str] = {},
    ) -> None:
        """Among `ghosts`, a damaged subagent may go without its parent."""
        survey, records = await self._sessions.survey(), await self._sessions.records()
        if survey.read_only and session_ids and not records.managed:
            raise Refused(
                "Sessions are in a database here, which only DSH can read. Delete them on its page."
            )
        terminals = {} if close_terminals else await self._busy_terminals()
        placements = await self._admit(batch, session_ids, survey, records, terminals, ghosts)
        time = now()
        since = kept_since(time, survey)
        rank = max([time, *(entry.order + 1 for entry in self._trash.all().values())])
        admitted = [
            TrashEntry(one, time, placement, kept_since=since, rank=rank, version_of=version_of.get(one))
            for one, placement in placements.items()
        ]
        entries = await described(self._sessions, admitted, survey)
        self._trash.put(entries)
        try:
            self._trash.tell_hosts()
        except OSError:
            self._trash.remove([entry.id for entry in entries])
            raise
        if records.managed:
            for entry in entries:
                with batch.attempt(entry.id):
                    await self._put_away(entry, survey)
            await self._call_off([entry for entry in entries if entry.id in batch.failures])
            entries = [entry.now("trashed") for entry in entries if entry.id not in batch.failures]
            if any(entry.id in records.loaded for entry in entries):
                # Unloading writes out what a session had only in memory.
                survey = await self._sessions.survey()
                entries = await described(
                    self._sessions, [one for one in entries if one.id in survey.sessions], survey
                )
            self._trash.put(entries)
            self._trash.tell_hosts()
        for entry in entries:
            self._core.publish(SessionDeleted(entry.id, entry.cwd))

    async def _busy_terminals(self) -> dict[str, Terminal]:
        return {terminal.session_id: terminal for terminal in await self._sessions.busy_terminals()}

    async def _admit(
        self,
        batch: Batch,
        session_ids: Sequence[str],
        survey: Survey,
        records: Records,
        terminals: Mapping[str, Terminal],
        ghosts: bool,
    ) -> dict[str, Placement]:
        at_work = {activity.session_id: activity for activity in await self._host.activity()}
        at_work_elsewhere = {lease.session_id for lease in self._leases.others()}
        known, hidden = self._trash.all(), self._trash.hidden()
        admitted = {}
        # Parents go first, so that a subagent which is named beside its parent counts as done.
        for session_id in sorted(session_ids, key=lambda one: _has_owner(survey.sessions.get(one), survey)):
            if session_id in hidden:
                continue
            with batch.attempt(session_id):
                if session_id not in survey.sessions:
                    raise no_session(session_id)
                if _has_owner(survey.sessions[session_id], survey) and not ghosts:
                    raise Refused("This is a subagent. Delete the session that started it.")
                if session_id in at_work:
                    raise _busy(at_work[session_id])
                if session_id in terminals:
                    raise _runs_command(terminals[session_id])
                tree = survey.tree(session_id)
                cold = [member for member in tree if member.id not in records.loaded]
                if session_id in at_work_elsewhere or any(map(self._sessions.has_writer, cold)):
                    raise Busy("The session is open in another DSH process. Stop that one first.")
                # While a restore is waiting for a host, the session is still archived by our doing.
                admitted[session_id] = (
                    known[session_id].placement if session_id in known else records.placement(session_id)
                )
                hidden |= {member.id for member in tree}
        return admitted

    async def _put_away(self, entry: TrashEntry, survey: Survey) -> None:
        await self._sessions.put_away(entry.id, entry.member_ids, archive=_is_archivable(entry, survey))

    async def _call_off(self, entries: Sequence[TrashEntry]) -> None:
        if not entries:
            return
        self._trash.remove([entry.id for entry in entries])
        shown = self._trash.tell_hosts()
        # The failure that led here is the one to report. At worst a session stays archived.
        for entry in entries:
            with suppress(HostError):
                await self._sessions.put_back(entry.id, entry.cwd, entry.placement)
        with suppress(HostError):
            await self._sessions.show(shown)

    async def restore(self, batch: Batch) -> None:
        survey, known, hidden = await self._sessions.survey(), self._trash.all(), self._trash.hidden()
        entries = []
        for session_id in batch.ids:
            with batch.attempt(session_id):
                entry = known.get(session_id)
                if entry and entry.state in ("purging", "purged"):
                    raise Refused("The purge of this session has begun, so it cannot be restored.")
                if session_id not in survey.sessions:
                    raise (
                        NotFound("The session's log is no longer on disk.")
                        if entry
                        else no_session(session_id)
                    )
                if entry:
                    entries.append(entry)
                elif session_id in hidden:
                    raise Refused("This is a subagent. Restore the session that started it.")
        restored = {entry.id for entry in entries}
        entries += [
            version
            for version in known.values()
            if version.version_of in restored
            and version.id not in restored
            and version.state in ("deleting", "trashed")
            and version.id in survey.sessions
        ]
        managed = (await self._sessions.records()).managed
        self._trash.put(entry.now("restoring") for entry in entries)
        self._trash.tell_hosts()
        if managed:
            await self._put_back(batch, entries)
            self._trash.put(entry for entry in entries if entry.id in batch.failures)
            self._trash.tell_hosts()

    async def _put_back(self, batch: Batch, entries: Sequence[TrashEntry]) -> None:
        for entry in entries:
            with batch.attempt(entry.id):
                await self._sessions.put_back(entry.id, entry.cwd, entry.placement)
        back = [entry for entry in entries if entry.id not in batch.failures]
        self._trash.remove([entry.id for entry in back])
        await self.show([member for entry in back for member in entry.member_ids])

    async def show(self, session_ids: Collection[str]) -> None:
        # This fails while the host's own list is broken. They are back all the same.
        with suppress(HostError):
            await self._sessions.show(session_ids)

    async def release_used(self, survey: Survey) -> set[str]:
        """Without the plugin a trashed session is just archived. One that was continued leaves the trash."""
        changed = [
            entry
            for entry in self._trash.all().values()
            if entry.state in ("deleting", "trashed")
            and (session := survey.sessions.get(entry.id))
            and session.header
            and session.modified_ns != entry.modified_ns
        ]
        used, unused = [], []
        for before, after in zip(changed, await described(self._sessions, changed, survey), strict=True):
            if (after.messages or 0) > (before.messages or 0):
                used.append(after.now("restoring"))
                self._core.problems.report(f"trash:{after.id}", _in_use_again(after).notice)
            else:
                unused.append(after)
        self._trash.put(used + unused)
        if used:
            self._trash.tell_hosts()
            if (await self._sessions.records()).managed:
                await self._put_back(Batch(()), used)
        return {entry.id for entry in used}

    async def finish(self, batch: Batch, survey: Survey, records: Records) -> None:
        """Do the host's part of what was interrupted, imported, or done while no host was running."""
        entries = self._trash.all().values()
        await self._put_back(batch, [entry for entry in entries if entry.state == "restoring"])
        unsettled = [
            entry
            for entry in entries
            if entry.state == "deleting"
            or (entry.state == "trashed" and entry.id in records.loaded)
            or (
                entry.state == "trashed"
                and entry.id not in records.archived
                and _is_archivable(entry, survey)
            )
        ]
        terminals = await self._busy_terminals()
        for entry in unsettled:
            with batch.attempt(entry.id):
                if entry.id in terminals:
                    raise _runs_command(terminals[entry.id])
                await self._put_away(entry, survey)
        self._trash.put(entry.now("trashed") for entry in unsettled if entry.id not in batch.failures)
        busy = {session_id for session_id, told in batch.failures.items() if told.code == Busy.code}
        await self._call_off([entry for entry in unsettled if entry.id in busy])


def _has_owner(session: SessionFolder | None, survey: Survey) -> bool:
    return session is not None and session.owner in survey.sessions


def _is_archivable(entry: TrashEntry, survey: Survey) -> bool:
    """The sidebar shows neither a subagent nor a log that DSH cannot read."""
    session = survey.sessions.get(entry.id)
    return session is not None and session.fault is None and session.owner is None


def _in_use_again(entry: TrashEntry) -> Refused:
    return Refused(
        "“{title}” was continued after it was deleted, so it has left the trash.", title=entry.title
    )


def _runs_command(terminal: Terminal) -> Busy:
    return Busy(
        "Its terminal “{label}” may be running a command, which a delete would end.", label=terminal.label
    )


def _busy(activity: Activity) -> Busy:
    if activity.kind == "subagent":
        return Busy("Its subagent is still running: {label}. Stop it first.", label=activity.label)
    if activity.kind == "job":
        return Busy("Its background job is still running: {label}. Stop it first.", label=activity.label)
    return Busy("The session is still running. Stop it first.")
