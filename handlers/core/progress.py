"""Progress of long work, reported from a worker thread."""

import os
import time

import anyio.from_thread

from dsh_takeback.handlers.core.events import Progress, Publish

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
