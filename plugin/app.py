"""Wires the features together, for the sidecar and for the command line alike."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, get_type_hints

import anyio
import msgspec

from dsh_takeback.adapters.host import Host
from dsh_takeback.adapters.notice import Notice
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.context import Answer, Context, Endpoint, Feature, Request, let_answer_leave
from dsh_takeback.handlers.core.errors import BadRequest, NotFound, explain
from dsh_takeback.handlers.core.events import Publish
from dsh_takeback.handlers.core.problems import Problems
from dsh_takeback.handlers.core.settings import SettingsFile
from dsh_takeback.handlers.core.state import StateFolder
from dsh_takeback.handlers.recall.api import Recall
from dsh_takeback.handlers.workspaces.registry import Workspaces

if TYPE_CHECKING:
    from dsh_takeback.handlers.housekeeping.api import Housekeeping
    from dsh_takeback.handlers.trash.api import Trash


class Status(Answer, frozen=True):
    ready: bool
    host: str | None
    adapter: str
    problems: list[Notice]


class App:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.workspaces = Workspaces(context, context.in_background if context.resident else None)
        self.recall = Recall(context, self.workspaces, lambda locked: self.housekeeping.make_room(locked))
        self._request_types: dict[str, type[Request]] = {}

    # The other features load on first use, which spares most commands their import.
    @cached_property
    def trash(self) -> "Trash":
        from dsh_takeback.handlers.trash.api import Trash

        return Trash(self.context, self.workspaces)

    @cached_property
    def housekeeping(self) -> "Housekeeping":
        from dsh_takeback.handlers.housekeeping.api import Housekeeping

        return Housekeeping(self.context, self.workspaces, self.recall.recover)

    @cached_property
    def features(self) -> list[Feature]:
        return [self.recall, self.trash, self.housekeeping]

    @cached_property
    def _endpoints(self) -> dict[str, Endpoint]:
        return {"status": self.status} | {
            name: endpoint for feature in self.features for name, endpoint in feature.endpoints().items()
        }

    @property
    def operation_names(self) -> list[str]:
        return list(self._endpoints)

    async def call(self, name: str, body: bytes) -> object:
        """Run an API operation on a JSON request. Raises only `TakebackError`."""
        if name not in self._endpoints:
            raise NotFound("There is no operation {name}.", name=name)
        endpoint = self._endpoints[name]
        if name not in self._request_types:
            self._request_types[name] = get_type_hints(endpoint)["request"]
        try:
            request = msgspec.json.decode(body, type=self._request_types[name])
        except (msgspec.DecodeError, UnicodeError, RecursionError) as failure:
            raise BadRequest("The request is malformed: {cause}", cause=failure) from None
        is_work = self.context.resident and not name.endswith(("status", "/list"))
        try:
            if is_work:
                self.housekeeping.make_way()
            return await endpoint(request)
        except Exception as failure:
            raise explain(failure) from failure
        finally:
            if self.context.resident:
                self.context.in_background(lambda: self._set_timers(after_work=is_work))

    async def _set_timers(self, *, after_work: bool) -> None:
        """A call may have filled the stores, or changed the settings by which the timers are set."""
        await let_answer_leave()
        if after_work:
            self.housekeeping.make_way()
        self.housekeeping.follow_changes()
        self.trash.follow_settings()

    async def status(self, request: Request) -> Status:
        """`ready` says that files can be recalled. Without git the trash still works."""
        host = self.context.host
        ready = await self.workspaces.git_is_usable()
        return Status(ready, host.version, host.adapter, [*host.problems, *self.context.problems.current()])


@asynccontextmanager
async def open_app(
    home: Path, host: Host, publish: Publish, *, resident: bool, overrides: Mapping[str, object] = {}
) -> AsyncIterator[App]:
    """`home` is the DSH home, and `overrides` are the settings in the plugin's row.

    Raises `TakebackError` if the state folder cannot be used. In the sidecar, start each feature next.
    """
    state = StateFolder.open(home)
    problems = Problems(publish)
    settings = SettingsFile(state, problems, overrides)
    with closing(Catalog(state, problems)) as catalog:
        async with anyio.create_task_group() as tasks:
            app = App(Context(state, settings, catalog, problems, publish, host, tasks, resident))
            try:
                yield app
                await app.workspaces.close()
            finally:
                tasks.cancel_scope.cancel()
