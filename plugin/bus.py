"""The event bus: host events go to the features' handlers, and results go to subscribers."""

import math
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream

from dsh_takeback.adapters.events import SessionEvent
from dsh_takeback.handlers.core.events import Result
from dsh_takeback.handlers.core.problems import Problems

Handler = Callable[[SessionEvent], Awaitable[None]]

SUBSCRIBER_BACKLOG = 1024


class Bus:
    def __init__(self) -> None:
        self._send, self._events = anyio.create_memory_object_stream[tuple[SessionEvent, anyio.Event]](
            math.inf
        )
        self._subscribers: dict[MemoryObjectSendStream[Result], anyio.CancelScope] = {}

    def publish(self, event: Result | SessionEvent, /) -> None:
        if isinstance(event, SessionEvent):
            self.post(event)
            return
        for subscriber, scope in self._subscribers.items():
            try:
                subscriber.send_nowait(event)
            except anyio.WouldBlock:
                scope.cancel()

    def post(self, event: SessionEvent) -> anyio.Event:
        """What is returned is set once every handler has returned."""
        handled = anyio.Event()
        self._send.send_nowait((event, handled))
        return handled

    @contextmanager
    def subscribe(self) -> Iterator[MemoryObjectReceiveStream[Result]]:
        """The block is cancelled if it falls behind, so that no subscriber can miss a result unawares."""
        send, results = anyio.create_memory_object_stream[Result](SUBSCRIBER_BACKLOG)
        with send, results, anyio.CancelScope() as scope:
            self._subscribers[send] = scope
            try:
                yield results
            finally:
                del self._subscribers[send]

    async def run(self, handlers: Sequence[Handler], problems: Problems) -> None:
        """Handlers start in the order of their events, and then run side by side."""

        async def handle(event: SessionEvent, handled: anyio.Event) -> None:
            async with anyio.create_task_group() as calls:
                for handler in handlers:
                    calls.start_soon(problems.contain, partial(handler, event))
            handled.set()

        async with anyio.create_task_group() as tasks:
            async for event, handled in self._events:
                tasks.start_soon(handle, event, handled)
