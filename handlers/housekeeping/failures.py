"""One store's failure keeps no other from being cleaned up, and is not tried again at once."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from dsh_takeback.adapters.notice import HostError
from dsh_takeback.handlers.core.errors import TakebackError, explain
from dsh_takeback.handlers.core.problems import Problems, log_failure
from dsh_takeback.handlers.housekeeping.wire import Cleaned
from dsh_takeback.handlers.workspaces.workspace import Workspace

_REST_SECONDS = 3600


class Failures:
    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._resting_until: dict[str, float] = {}

    def forget(self) -> None:
        self._resting_until.clear()

    def rested(self, workspaces: Iterable[Workspace]) -> list[Workspace]:
        return [each for each in workspaces if self._resting_until.get(each.id, 0) <= time.monotonic()]

    @contextmanager
    def contained(self, result: Cleaned, workspace: Workspace | None = None) -> Iterator[None]:
        subject = f"clean-up:{workspace.id}" if workspace else "clean-up"
        try:
            yield
        except (TakebackError, HostError, OSError) as failure:
            log_failure("clean-up.failed", failure)
            result.failed.append(told := explain(failure).notice)
            self._problems.report(subject, told)
            if workspace:
                self._resting_until[workspace.id] = time.monotonic() + _REST_SECONDS
        else:
            if workspace or not result.failed:
                self._problems.resolve(subject)
