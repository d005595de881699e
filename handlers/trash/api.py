"""The trash's operations (docs/api.md)."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated

import msgspec

from dsh_takeback.adapters.events import SessionDeleted, SessionEvent
from dsh_takeback.adapters.logs.reader import Remark
from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.adapters.sessions.protocol import Terminal
from dsh_takeback.handlers.core.context import Answer, Context, Endpoint, Request
from dsh_takeback.handlers.core.errors import NotFound, Refused
from dsh_takeback.handlers.core.processes import Presence
from dsh_takeback.handlers.core.trash_records import TrashChanged, TrashRecords
from dsh_takeback.handlers.trash import ghosts
from dsh_takeback.handlers.trash.moves import Moves
from dsh_takeback.handlers.trash.outcome import Batch, Outcome
from dsh_takeback.handlers.trash.purge import Purge
from dsh_takeback.handlers.trash.retention import Retention
from dsh_takeback.handlers.trash.versions import earlier_versions
from dsh_takeback.handlers.workspaces.registry import Workspaces

PREVIEW_MESSAGES = 20
MAX_SESSIONS_PER_REQUEST = 20_000


class Many(Request, frozen=True):
    session_ids: Annotated[list[str], msgspec.Meta(max_length=MAX_SESSIONS_PER_REQUEST)]


class Deletion(Many, frozen=True):
    with_versions: bool = False
    close_terminals: bool = False


class One(Request, frozen=True):
    session_id: str


class Item(Answer, frozen=True):
    id: str
    title: str
    cwd: str
    members: int
    """The session and its subagents."""
    turns: int
    bytes: int
    deleted_at: int
    purge_at: int | None
    restorable: bool
    version_of: str | None


class Items(Answer, frozen=True):
    items: list[Item]
    purge_off: Notice | None = None


class Version(Answer, frozen=True):
    id: str
    version_of: str


class Plan(Answer, frozen=True):
    """What the person should be asked about before a delete."""

    versions: list[Version]
    terminals: list[Terminal]


class Preview(Answer, frozen=True):
    messages: Sequence[Remark]


class Trash:
    def __init__(self, context: Context, workspaces: Workspaces) -> None:
        self._context = context
        self._sessions = context.host.sessions
        self._trash = TrashRecords(context)
        self._presence = Presence(context.state.locks)
        self._moves = Moves(context, context.host, self._trash, workspaces.leases)
        self._purge = Purge(context, self._sessions, workspaces, self._trash, self._moves, self._presence)
        self._retention = Retention(context, self._trash)

    def endpoints(self) -> Mapping[str, Endpoint]:
        return {
            "trash/list": self.list,
            "trash/preview": self.preview,
            "trash/plan": self.plan,
            "trash/delete": self.delete,
            "trash/restore": self.restore,
            "trash/purge": self.purge,
            "ghosts/scan": self.scan,
            "ghosts/clean": self.clean,
        }

    async def start(self) -> None:
        async with self._trash.locked():
            self._presence.announce()
        self._context.in_background(self._look_after)

    def follow_settings(self) -> None:
        self._retention.follow_settings()

    async def handle(self, event: SessionEvent) -> None:
        """An import leaves the host's part to us."""
        self.follow_settings()

        def is_unsettled() -> bool:
            entry = self._trash.get(event.session_id)
            return entry is not None and entry.state == "deleting"

        if isinstance(event, SessionDeleted) and self._context.resident and is_unsettled():
            async with self._trash.locked():
                if is_unsettled():
                    await self._finish()
                    self._retention.reconsider()

    async def list(self, request: Request) -> Items:
        purge_off = await self._sessions.read_only()
        expiries = {} if purge_off else self._retention.expiries()
        return Items(
            [
                Item(
                    id=entry.id,
                    title=entry.title,
                    cwd=entry.cwd,
                    members=len(entry.member_ids),
                    turns=entry.turns,
                    bytes=entry.size,
                    deleted_at=entry.deleted_at,
                    purge_at=expiries.get(entry.id),
                    restorable=entry.state != "purging",
                    version_of=entry.version_of,
                )
                for entry in self._trash.all().values()
                if entry.is_listed
            ],
            purge_off,
        )

    async def preview(self, request: One) -> Preview:
        """Of any session, so that a ghost or a session about to be deleted can be looked at too."""
        session = await self._sessions.find(request.session_id)
        return Preview(await self._sessions.latest(session, PREVIEW_MESSAGES))

    async def plan(self, request: Many) -> Plan:
        versions = await self._earlier_versions(request.session_ids)
        going = {*request.session_ids, *versions}
        terminals = [one for one in await self._sessions.busy_terminals() if one.session_id in going]
        return Plan([Version(*pair) for pair in versions.items()], terminals)

    async def delete(self, request: Deletion) -> Outcome:
        async with self._changing(request) as batch:
            delete = partial(self._moves.delete, batch, close_terminals=request.close_terminals)
            await delete(batch.ids)
            # Afterwards, so that a conversation which is refused keeps its versions.
            if request.with_versions and (versions := await self._earlier_versions(batch.done())):
                version_ids = [one for one in versions if one not in batch.failures]
                batch.ids += version_ids
                await delete(version_ids, version_of=versions)
        return batch.outcome()

    async def _earlier_versions(self, session_ids: Sequence[str]) -> dict[str, str]:
        catalog = self._context.catalog
        if not (versioned := catalog.operations.versioned_sessions().intersection(session_ids)):
            return {}
        survey, records = await self._sessions.survey(), await self._sessions.records()
        return earlier_versions(catalog, self._trash, versioned, survey, records)

    async def restore(self, request: Many) -> Outcome:
        async with self._changing(request) as batch:
            await self._moves.restore(batch)
        return batch.outcome()

    async def purge(self, request: Many) -> Outcome:
        async with self._changing(request) as batch:
            await self._purge.run(batch, batch.ids)
        return batch.outcome()

    async def scan(self, request: Request) -> ghosts.Ghosts:
        return await ghosts.scan(self._context.catalog, self._sessions, self._trash.hidden())

    async def clean(self, request: Many) -> Outcome:
        async with self._changing(request) as batch:
            hidden = self._trash.hidden()
            found = {
                ghost.id: ghost
                for ghost in (await ghosts.scan(self._context.catalog, self._sessions, hidden)).items
            }
            stale: list[str] = []
            stored: list[str] = []
            for session_id in (one for one in batch.ids if one not in hidden):
                with batch.attempt(session_id):
                    if (ghost := found.get(session_id)) is None:
                        raise NotFound("{id} is not a ghost.", id=session_id)
                    if not ghost.cleanable:
                        raise Refused("{cause} Move that out of the sessions folder.", cause=ghost.reason)
                    (stale if ghost.kind == "stale-record" else stored).append(session_id)
            await self._moves.delete(batch, stored, ghosts=True)
            with batch.attempt(*stale):
                # Their scheduled tasks stay: those hold the person's words, and no trash would keep them.
                await self._purge.forget_in_host(stale, tasks=False)
                await self._sessions.drop_cache(stale)
        return batch.outcome()

    async def refuse_beside_host(self) -> None:
        """So that a command does not ask first and refuse afterwards."""
        async with self._trash.locked():
            self._refuse_beside_host()

    def _refuse_beside_host(self) -> None:
        if self._presence.others_are_running():
            raise Refused("DSH is running and keeps its sessions in memory. Use its page, or stop it first.")

    @asynccontextmanager
    async def _changing(self, request: Many) -> AsyncIterator[Batch]:
        await self._sessions.started()
        async with self._trash.locked():
            if self._context.resident:
                self._presence.announce()
            else:
                self._refuse_beside_host()
            try:
                yield Batch(request.session_ids)
            finally:
                self._context.publish(TrashChanged())
                self._retention.reconsider()

    async def _look_after(self) -> None:
        await self._sessions.started()
        async with self._trash.locked():
            await self._context.problems.contain(self._finish)
            await self._context.problems.contain(self._purge.finish_earlier)
        # A headless run ends at any moment, and has nobody to tell of a refusal.
        if (await self._sessions.records()).managed and not await self._sessions.read_only():
            await self._retention.run(self._purge_expired)

    async def _finish(self) -> None:
        """What a kill, an import or the command line has left for a host to do."""
        await self._moves.show(self._trash.tell_hosts())
        if not self._trash.all() or not (records := await self._sessions.records()).managed:
            return
        survey = await self._sessions.survey()
        await self._moves.release_used(survey)
        batch = Batch(())
        await self._moves.finish(batch, survey, records)
        if begun := [
            entry.id for entry in self._trash.all().values() if entry.state in ("purging", "purged")
        ]:
            await self._purge.run(batch, begun)
        self._report("trash", batch)

    async def _purge_expired(self) -> None:
        async with self._trash.locked():
            batch = Batch(self._retention.expired())
            await self._purge.run(batch, batch.ids)
        self._report("trash-retention", batch)

    def _report(self, subject: str, batch: Batch) -> None:
        self._context.publish(TrashChanged())
        if first := next(iter(batch.failures.values()), None):
            told = notice("trash-unfinished", "The trash could not finish its work: {cause}", cause=first)
            self._context.problems.report(subject, told)
        else:
            self._context.problems.resolve(subject)
