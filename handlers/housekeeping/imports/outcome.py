"""What an import has done so far."""

from collections.abc import Iterator
from contextlib import contextmanager

from dsh_takeback.adapters.notice import HostError
from dsh_takeback.handlers.core.errors import TakebackError, explain
from dsh_takeback.handlers.core.events import Publish, Reporter
from dsh_takeback.handlers.housekeeping.wire import Imported, Skipped


class Outcome:
    def __init__(self, publish: Publish) -> None:
        self.progress = Reporter(publish, "import", delay=0).tell
        self.result = Imported()

    @contextmanager
    def attempt(self, item: str) -> Iterator[None]:
        """A failure skips this item and no other."""
        try:
            yield
        except (TakebackError, HostError, OSError) as failure:
            name = item.encode(errors="backslashreplace").decode()
            self.result.skipped.append(Skipped(name, explain(failure).notice))
