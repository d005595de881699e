"""The API and the websocket, on loopback, for the shim alone."""

import hmac
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import anyio
import msgspec
from aiohttp import web

from dsh_takeback.handlers.core.errors import NotFound, TakebackError, explain
from dsh_takeback.handlers.core.problems import log_failure
from dsh_takeback.plugin.bus import Bus

Call = Callable[[str, bytes], Awaitable[object]]

MAX_REQUEST_BYTES = 32 << 20
_CHUNK_BYTES = 256 << 10
# The shim keeps its connections. One that we closed just as it was reused would lose a request.
_KEEP_ALIVE_SECONDS = 365 * 24 * 3600
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


@asynccontextmanager
async def serving(call: Call, bus: Bus, secret: str) -> AsyncIterator[int]:
    """Yields the port. `POST /api/<operation>` runs `call`, and `GET /events` is the websocket."""
    expected = f"Bearer {secret}".encode()

    async def route(request: web.BaseRequest) -> web.StreamResponse:
        offered = request.headers.get("Authorization", "").encode(errors="replace")
        if not hmac.compare_digest(offered, expected):
            return web.Response(status=401)
        if request.path == "/events":
            return await _stream_results(request, bus)
        try:
            body = await request.clone(client_max_size=MAX_REQUEST_BYTES + 1).read()
            answer = await call(request.path.removeprefix("/api/"), body)
            return await _send_file(request, answer) if isinstance(answer, Path) else _json(200, answer)
        except Exception as failure:
            error = explain(failure)
            if error.status >= TakebackError.status:
                log_failure("operation.failed", error.__cause__ or failure)
            return _json(error.status, {"error": error.notice})

    server = web.Server(route, access_log=None, keepalive_timeout=_KEEP_ALIVE_SECONDS)
    runner = web.ServerRunner(server, shutdown_timeout=0.01)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield runner.addresses[0][1]
    finally:
        with anyio.CancelScope(shield=True):
            await runner.cleanup()


def _json(status: int, value: object) -> web.Response:
    body = msgspec.json.encode(value)
    return web.Response(status=status, body=body, content_type="application/json", headers=_HEADERS)


async def _send_file(request: web.BaseRequest, path: Path) -> web.StreamResponse:
    import aiofiles

    if not path.is_file():
        raise NotFound("{path} is gone.", path=path)
    # Always a download: the person's file must never be rendered as a page of DSH's origin.
    response = web.StreamResponse(headers=_HEADERS | {"Content-Disposition": "attachment"})
    response.content_type, response.content_length = "application/octet-stream", path.stat().st_size
    async with aiofiles.open(path, "rb") as file:
        with suppress(ConnectionError):
            await response.prepare(request)
            while chunk := await file.read(_CHUNK_BYTES):
                await response.write(chunk)
    return response


async def _stream_results(request: web.BaseRequest, bus: Bus) -> web.StreamResponse:
    socket = web.WebSocketResponse(compress=False, max_msg_size=1024)

    async def until_closed(scope: anyio.CancelScope) -> None:
        async for _ in socket:
            pass
        scope.cancel()

    # Subscribed before the handshake ends, so that nothing falls between it and the page's first fetch.
    with bus.subscribe() as results:
        await socket.prepare(request)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(until_closed, tasks.cancel_scope)
            with suppress(ConnectionError):
                async for result in results:
                    await socket.send_frame(msgspec.json.encode(result), web.WSMsgType.TEXT)
            tasks.cancel_scope.cancel()
    if request.transport and not socket.closed:
        # A page that has stopped reading would not take a closing frame either.
        request.transport.abort()
    return socket
