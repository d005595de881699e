"""What is wrong at present, for `status`, and told to the pages once."""

import traceback
from collections.abc import Awaitable, Callable

from dsh_takeback.adapters.notice import Notice
from dsh_takeback.handlers.core.errors import explain
from dsh_takeback.handlers.core.events import Problem, Publish

before_logging: list[Callable[[], None]] = []
"""Each is called once, before the next line is logged: the log is set up only if it is needed."""


class Problems:
    def __init__(self, publish: Publish) -> None:
        self._publish = publish
        self._by_subject: dict[str, Notice] = {}

    def report(self, subject: str, problem: Notice) -> None:
        """A subject has one problem at most. The same kind again is not published again."""
        known = self._by_subject.get(subject)
        self._by_subject[subject] = problem
        if known is None or known.template != problem.template:
            self._publish(Problem(problem))

    def resolve(self, subject: str) -> None:
        self._by_subject.pop(subject, None)

    def current(self) -> list[Notice]:
        return list(self._by_subject.values())

    async def contain(self, work: Callable[[], Awaitable[object]]) -> None:
        """Run `work`; a failure is logged and goes no further."""
        try:
            await work()
        except Exception as failure:
            log_failure("work.failed", failure)


def log_event(event: str, **fields: object) -> None:
    # Imported here because most runs never log, and structlog takes longer to load than a command runs.
    import structlog

    while before_logging:
        before_logging.pop()()
    structlog.get_logger().warning(event, **fields)


def log_failure(event: str, failure: BaseException) -> None:
    """Logs the kind of failure and where it arose, but no values: they can hold session ids or text."""
    while isinstance(failure, BaseExceptionGroup):
        failure = failure.exceptions[0]
    told = explain(failure).notice
    log_event(
        event,
        code=told.code,
        template=told.template,
        kind=type(failure).__name__,
        where=[f"{frame.name}:{frame.lineno}" for frame in traceback.extract_tb(failure.__traceback__)[-6:]],
    )
