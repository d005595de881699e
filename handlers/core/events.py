"""Results that handlers publish. The websocket sends each as `{type, ...}`.

A feature may define more of its own, as subclasses of `Result`.
"""

from typing import Protocol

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
