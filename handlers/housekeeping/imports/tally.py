"""What an import has done so far."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from dsh_takeback.adapters.notice import HostError
from dsh_takeback.handlers.core.errors import TakebackError, explain
from dsh_takeback.handlers.core.events import Progress, Publish
from dsh_takeback.handlers.housekeeping.wire import Imported, Skipped

_INTERVAL_SECONDS = 0.1


class Tally:
    def __init__(self, publish: Publish) -> None:
        self._publish = publish
        self._due = 0.0
        self.result = Imported()

    @contextmanager
    def attempt(self, item: str) -> Iterator[None]:
        """A failure skips this item and no other."""
        try:
            yield
        except (TakebackError, HostError, OSError) as failure:
            name = item.encode(errors="backslashreplace").decode()
            self.result.skipped.append(Skipped(name, explain(failure).notice))

    def progress(self, workspace: str, done: int, total: int) -> None:
        if time.monotonic() >= self._due or done == total:
            self._due = time.monotonic() + _INTERVAL_SECONDS
            self._publish(Progress("import", workspace, done, total))
