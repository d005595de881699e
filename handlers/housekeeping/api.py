"""Housekeeping's operations, and the events that set its timer."""

from collections.abc import Mapping, Sequence

from dsh_takeback.adapters.events import MessageSent, SessionEvent, SessionOpened, WorkEnded
from dsh_takeback.handlers.core.context import Context, Endpoint, Request
from dsh_takeback.handlers.core.settings import Settings
from dsh_takeback.handlers.housekeeping import wire
from dsh_takeback.handlers.housekeeping.cleanup import CleanUp
from dsh_takeback.handlers.housekeeping.coverage import Coverage
from dsh_takeback.handlers.housekeeping.failures import Failures
from dsh_takeback.handlers.housekeeping.imports import exclude_list
from dsh_takeback.handlers.housekeeping.limits import ClockWatch
from dsh_takeback.handlers.housekeeping.orphans import Orphans
from dsh_takeback.handlers.housekeeping.preferences import Preferences
from dsh_takeback.handlers.housekeeping.pressure import Pressure
from dsh_takeback.handlers.housekeeping.schedule import Schedule
from dsh_takeback.handlers.housekeeping.storage import Storage
from dsh_takeback.handlers.workspaces.locked import Locked
from dsh_takeback.handlers.workspaces.registry import Recover, Workspaces


class Housekeeping:
    """The doctor and the importers are loaded when they are asked for."""

    def __init__(self, context: Context, workspaces: Workspaces, recover: Recover) -> None:
        self._recover = recover
        self._context = context
        self._workspaces = workspaces
        self._schedule = Schedule(workspaces.leases)
        self._settings_seen: Settings | None = None
        self._orphans = Orphans(context, context.host.sessions, workspaces)
        self._failures = Failures(context.problems)
        self._clock = ClockWatch(context.catalog)
        self._pressure = Pressure(context, workspaces)
        self.preferences = Preferences(context, workspaces, recover)
        self._coverage = Coverage(context, workspaces, self.preferences)
        self.storage = Storage(context, context.host.sessions, workspaces, self._schedule, recover)
        if context.resident:
            exclude_list.announce(context)

    def endpoints(self) -> Mapping[str, Endpoint]:
        return {
            **self.preferences.endpoints(),
            **self.storage.endpoints(),
            **self._coverage.endpoints(),
            "storage/clean": self.clean,
            "doctor/run": self.examine,
            "import/scan": self.scan_sources,
            "import/dismiss": self.dismiss_offer,
            "import/run": self.run_import,
        }

    async def start(self) -> None:
        context = self._context
        host = [context.host.version, context.host.adapter]
        if context.catalog.fact(wire.LAST_HOST) != host:
            with context.catalog.transaction(durable=False):
                context.catalog.set_fact(wire.LAST_HOST, host)
        await self._schedule.run(self.routine)

    async def handle(self, event: SessionEvent) -> None:
        self._schedule.stir()
        if isinstance(event, MessageSent | SessionOpened | WorkEnded):
            self.follow_changes()
        if isinstance(event, WorkEnded):
            await self._orphans.note_where_logs_are(event.session_id)

    def make_way(self) -> None:
        """For something that the person has asked for. Afterwards there may be more to clean up."""
        self._schedule.stir()

    def follow_changes(self) -> None:
        """To the settings and the exclude list. Nothing tells us when they are edited by hand."""
        if self._context.resident and self.preferences.exclusions.were_edited():
            self._context.in_background(self.preferences.exclusions.sweep)
        if (settings := self._context.settings.read()) != self._settings_seen:
            self._settings_seen = settings
            self._schedule.stir()

    async def routine(self) -> Sequence[int]:
        """Do what is due. Gives the times at which more will be."""
        await self._recover()
        clean_up = self._clean_up(thorough=False)
        if self._context.catalog.workspaces.last() and await self._workspaces.git_is_usable():
            await clean_up.run()
        return clean_up.due

    async def make_room(self, locked: Locked) -> None:
        """Before a snapshot. Raises if that must not be taken."""
        self._clock.look()
        await self._pressure.relieve(locked)

    async def clean(self, request: Request) -> wire.Cleaned:
        async with self._schedule.paused():
            await self._recover()
            return await self._clean_up(thorough=True).run()

    async def examine(self, request: wire.Examination) -> wire.Report:
        from dsh_takeback.handlers.housekeeping.doctor import Doctor

        context = self._context
        return await Doctor(context.state, lambda: context.settings.overrides).report(
            context, request.page_lacks
        )

    async def scan_sources(self, request: Request) -> wire.Importable:
        from dsh_takeback.handlers.housekeeping.imports.sources import scan

        return await scan(self._context)

    async def dismiss_offer(self, request: Request) -> dict[str, object]:
        self._context.catalog.set_fact(wire.IMPORT_ANSWERED, True)
        return {}

    async def run_import(self, request: Request) -> wire.Imported:
        from dsh_takeback.handlers.housekeeping.imports.sources import import_all

        async with self._schedule.paused():
            return await import_all(self._context, self._context.host.sessions, self._workspaces)

    def _clean_up(self, *, thorough: bool) -> CleanUp:
        self._clock.look()
        return CleanUp(self._context, self._workspaces, self._orphans, self._failures, thorough=thorough)
