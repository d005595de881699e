"""JSON lines to and from the shim, on stdio. shim/link.js is the other end.

A line with `method` is a request, or a notification if it has no `id`. Any other line answers a request.
"""

import asyncio
import itertools
import os
import threading
import time
from collections.abc import AsyncIterator
from contextlib import suppress

import anyio
import msgspec

from dsh_takeback.adapters.dsh.calls import host_error
from dsh_takeback.adapters.notice import HostError, HostGone, Notice

EXIT_SECONDS_AFTER_EOF = 5
_NULL = msgspec.Raw(b"null")


class Failure(msgspec.Struct):
    code: str
    message: str


class Line(msgspec.Struct):
    id: int | None = None
    method: str | None = None
    params: msgspec.Raw = _NULL
    result: msgspec.Raw = _NULL
    error: Failure | None = None


class Link:
    """Takes over the process's stdin and stdout, so that neither a `print` nor a child can disturb them."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._ids = itertools.count()
        self._unanswered: dict[int, asyncio.Future[Line | None]] = {}
        self._closed = False
        self._send_request, self._requests = anyio.create_memory_object_stream[Line](float("inf"))
        source, self._sink = os.dup(0), os.dup(1)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        # A thread, because Windows cannot wait for an anonymous pipe in an event loop.
        threading.Thread(target=self._read, args=(source,), name="link", daemon=True).start()

    def requests(self) -> AsyncIterator[Line]:
        """Ends when stdin closes."""
        return self._requests

    def answer(self, request: Line, result: object = None) -> None:
        self._write({"id": request.id, "result": result})

    def refuse(self, request: Line, error: Notice) -> None:
        self._write({"id": request.id, "error": error})

    async def call[T](self, name: str, answer: type[T], /, **arguments: object) -> T:
        call_id = next(self._ids)
        pending = self._unanswered[call_id] = self._loop.create_future()
        try:
            self._write({"id": call_id, "method": name, "params": arguments})
            line = None if self._closed else await pending
        finally:
            del self._unanswered[call_id]
        if line is None:
            raise HostGone("unavailable", "DSH has stopped.")
        if line.error:
            raise host_error(line.error.code, line.error.message)
        try:
            return msgspec.json.decode(line.result, type=answer)
        except msgspec.DecodeError as failure:
            raise HostError(
                "unavailable", "DSH's answer to {call} was not understood: {cause}", call=name, cause=failure
            ) from None

    def notify(self, name: str, /, **arguments: object) -> None:
        with suppress(UnicodeError):
            self._write({"method": name, "params": arguments})

    def _write(self, message: object) -> None:
        # Blocking cannot deadlock: the shim reads whatever comes, whatever else it is waiting for.
        rest = memoryview(msgspec.json.encode(message) + b"\n")
        with suppress(OSError):
            while rest:
                rest = rest[os.write(self._sink, rest) :]

    def _read(self, source: int) -> None:
        decoder = msgspec.json.Decoder(Line)
        # The loop may have closed (RuntimeError), and a dying host can leave half a line.
        with suppress(OSError, RuntimeError, msgspec.DecodeError), open(source, "rb") as lines:
            for line in lines:
                self._loop.call_soon_threadsafe(self._receive, decoder.decode(line))
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._close)
        # Nobody is left to kill a sidecar that hangs now.
        time.sleep(EXIT_SECONDS_AFTER_EOF)
        os._exit(1)

    def _receive(self, line: Line) -> None:
        if line.method == "ping":
            self.answer(line)
        elif line.method:
            self._send_request.send_nowait(line)
        elif line.id is not None and (pending := self._unanswered.get(line.id)) and not pending.done():
            pending.set_result(line)

    def _close(self) -> None:
        self._closed = True
        self._send_request.close()
        for pending in self._unanswered.values():
            if not pending.done():
                pending.set_result(None)
