"""Results that handlers publish. The websocket sends each as `{type, ...}`.

A feature may define more of its own, as subclasses of `Result`.
"""

import time
from collections.abc import Callable
from typing import Protocol

import anyio.from_thread
import msgspec

from dsh_takeback.adapters.events import SessionEvent
from dsh_takeback.adapters.notice import Notice


class Result(msgspec.Struct, frozen=True, tag_field="type", rename="camel"):
    pass


class Publish(Protocol):
    def __call__(self, event: Result | SessionEvent, /) -> None:
        """Never waits and never raises. A `Result` goes to subscribers, a `SessionEvent` to handlers."""


class Progress(Result, frozen=True, tag="progress"):
    task: str
    """`snapshot`, `recall`, `clean-up` or `import`."""
    workspace: str
    done: int
    total: int


class Problem(Result, frozen=True, tag="problem"):
    problem: Notice


class CheckpointsChanged(Result, frozen=True, tag="checkpoints.changed"):
    """Checkpoints were dropped or imported."""


_INTERVAL_SECONDS = 0.2


class Reporter:
    """Publishes progress at intervals. Work that ends within the first `delay` is never reported."""

    def __init__(self, publish: Publish, task: str, delay: float = _INTERVAL_SECONDS) -> None:
        self._publish = publish
        self._task = task
        self._due = time.monotonic() + delay
        self._reported = False

    def tell(self, workspace: str, done: int, total: int) -> None:
        if self._is_due(done, total):
            self._due, self._reported = time.monotonic() + _INTERVAL_SECONDS, True
            self._publish(Progress(self._task, workspace, done, total))

    def from_thread(self, workspace: str) -> Callable[[int, int], None]:
        def tell(done: int, total: int) -> None:
            if self._is_due(done, total):
                anyio.from_thread.run_sync(self.tell, workspace, done, total)

        return tell

    def _is_due(self, done: int, total: int) -> bool:
        return time.monotonic() >= self._due or (self._reported and done == total)
