"""Results that handlers publish. The websocket sends each as `{type, ...}`.

A feature may define more of its own, as subclasses of `Result`.
"""

import os
import time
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
    """Work that ends within the first interval is never reported."""

    def __init__(self, publish: Publish, task: str, root: bytes) -> None:
        self._publish = publish
        self._task = task
        self._workspace = os.fsdecode(root).encode(errors="backslashreplace").decode()
        self._due = time.monotonic() + _INTERVAL_SECONDS
        self._reported = False

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() >= self._due or (self._reported and done == total):
            self._due = time.monotonic() + _INTERVAL_SECONDS
            self._reported = True
            anyio.from_thread.run_sync(self._publish, Progress(self._task, self._workspace, done, total))
