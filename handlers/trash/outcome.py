"""In a request for many sessions, each succeeds or fails alone."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from dsh_takeback.adapters.notice import Notice
from dsh_takeback.handlers.core.context import Answer
from dsh_takeback.handlers.core.errors import explain


class Failure(Notice, frozen=True):
    id: str


class Outcome(Answer, frozen=True, omit_defaults=True):
    done: list[str]
    failed: list[Failure]
    warnings: tuple[Notice, ...] = ()
    """What is still there although the sessions are done."""


class Batch:
    def __init__(self, session_ids: Iterable[str]) -> None:
        self.ids = list(dict.fromkeys(session_ids))
        self.failures: dict[str, Notice] = {}
        self.warnings: list[Notice] = []

    @contextmanager
    def attempt(self, *session_ids: str) -> Iterator[None]:
        try:
            yield
        except Exception as failure:
            self.failures |= dict.fromkeys(session_ids, explain(failure).notice)

    def done(self) -> list[str]:
        return [session_id for session_id in self.ids if session_id not in self.failures]

    def outcome(self) -> Outcome:
        failed = [
            Failure(told.code, told.message, told.template, told.values, session_id, causes=told.causes)
            for session_id in self.ids
            if (told := self.failures.get(session_id))
        ]
        return Outcome(self.done(), failed, tuple(self.warnings))
