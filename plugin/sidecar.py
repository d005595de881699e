"""The sidecar: `python -I -m dsh_takeback.plugin.sidecar`, started by the shim and ended by closing stdin.

The shim's first request is `start`. Then come `event`, `serve` and `command` in any order, and last `stop`.
"""

import gc
import os
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from typing import Any

import anyio
import msgspec
from anyio.abc import TaskGroup, TaskStatus

from dsh_takeback.adapters import events
from dsh_takeback.adapters.dsh.choose import ADAPTERS
from dsh_takeback.adapters.dsh.hooks import read_event
from dsh_takeback.adapters.dsh.live import LiveHost
from dsh_takeback.handlers.core.errors import explain
from dsh_takeback.handlers.core.problems import log_event, log_failure
from dsh_takeback.plugin.app import App, open_app
from dsh_takeback.plugin.bus import Bus
from dsh_takeback.plugin.link import Line, Link
from dsh_takeback.plugin.log import log_to
from dsh_takeback.plugin.row_settings import record_row_settings

FINISH_SECONDS = 3
"""For the work in hand at a stop. The shim kills us a second later."""


class Start(msgspec.Struct):
    home: str
    version: str
    adapter: str
    config: dict[str, Any]
    crashes: int
    """Of the sidecars just before this one."""


class Sidecar:
    def __init__(self, link: Link, bus: Bus, host: LiveHost, app: App) -> None:
        self._link, self._bus, self._host, self._app = link, bus, host, app
        self._in_hand: set[anyio.Event] = set()
        self._told_timeout: int | None = None

    async def run(self, start: Line) -> None:
        problems = self._app.context.problems
        async with anyio.create_task_group() as tasks:
            for feature in self._app.features:
                tasks.start_soon(problems.contain, feature.start)
            tasks.start_soon(self._bus.run, [feature.handle for feature in self._app.features], problems)
            self._tell_timeout()
            self._link.answer(start)
            async for request in self._link.requests():
                if request.method == "stop":
                    break
                tasks.start_soon(self._answer, request, tasks)
            await self._finish()
            tasks.cancel_scope.cancel()

    async def _answer(self, request: Line, tasks: TaskGroup) -> None:
        try:
            result: object = None
            match request.method:
                case "event":
                    await self._handle(msgspec.json.decode(request.params))
                case "command":
                    result = await self._call("commands/run", bytes(request.params))
                case "serve":
                    port = await tasks.start(self._serve, msgspec.json.decode(request.params)["secret"])
                    result = {"port": port, "operations": self._app.operation_names}
            self._link.answer(request, result)
        except Exception as failure:
            log_failure("request.failed", failure)
            self._link.refuse(request, explain(failure).notice)

    async def _handle(self, fields: dict[str, Any]) -> None:
        event = read_event(fields)
        handled = self._bus.post(event)
        self._tell_timeout()
        if isinstance(event, events.MessageSent | events.StepStarted | events.WorkChanged | events.WorkEnded):
            with self._finished_before_stopping():
                await handled.wait()
        elif isinstance(event, events.ToolAboutToRun):
            await handled.wait()

    async def _call(self, name: str, body: bytes) -> object:
        if name == "status":
            await self._host.check_calls()
        with self._finished_before_stopping():
            return await self._app.call(name, body)

    async def _serve(self, secret: str, *, task_status: TaskStatus[int]) -> None:
        # A headless run never gets here, and aiohttp takes as long to import as all the rest.
        from dsh_takeback.plugin.server import serving

        async with serving(self._call, self._bus, secret) as port:
            task_status.started(port)
            await anyio.sleep_forever()

    def _tell_timeout(self) -> None:
        """The shim needs it at the moment when we can no longer answer."""
        timeout = self._app.context.settings.read().gate_timeout_ms
        if timeout != self._told_timeout:
            self._told_timeout = timeout
            self._link.notify("gate.timeout", milliseconds=timeout)

    @contextmanager
    def _finished_before_stopping(self) -> Iterator[None]:
        self._in_hand.add(done := anyio.Event())
        try:
            yield
        finally:
            self._in_hand.remove(done)
            done.set()

    async def _finish(self) -> None:
        with anyio.move_on_after(FINISH_SECONDS):
            # Lets the tasks of the last requests begin.
            await anyio.lowlevel.checkpoint()
            while self._in_hand:
                await next(iter(self._in_hand)).wait()


async def main() -> None:
    link, bus = Link(), Bus()
    request = await anext(link.requests(), None)
    if request is None:
        return
    start = msgspec.json.decode(request.params, type=Start)
    home = Path(start.home)
    host = ADAPTERS[start.adapter](link, start.version, home)
    async with AsyncExitStack() as stack:
        try:
            opening = open_app(home, host, bus.publish, resident=True, overrides=start.config)
            app = await stack.enter_async_context(opening)
        except Exception as failure:
            link.refuse(request, explain(failure).notice)
            return
        log_to(app.context.state.log)
        if start.crashes:
            log_event("sidecar.restarted", crashes=start.crashes)
        record_row_settings(app.context.state, app.context.settings.overrides)
        await Sidecar(link, bus, host, app).run(request)


if __name__ == "__main__":
    # By default a long listing is interrupted by collections whose cost grows with what it has made so far.
    gc.set_threshold(20_000)
    anyio.run(main)
    # Everything is saved. A worker thread that is still scanning must not keep DSH waiting.
    os._exit(0)
