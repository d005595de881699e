"""How a feature meets the program: what it is given, and what it offers."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import anyio
import msgspec
from anyio.abc import TaskGroup

from dsh_takeback.adapters.events import SessionEvent
from dsh_takeback.adapters.host import Host
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.events import Publish
from dsh_takeback.handlers.core.problems import Problems
from dsh_takeback.handlers.core.settings import SettingsFile
from dsh_takeback.handlers.core.state import StateFolder


class Request(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """An operation's input. A misspelt option is refused, since ignoring it could widen a recall."""


class Answer(msgspec.Struct, frozen=True, rename="camel"):
    pass


Endpoint = Callable[[Any], Awaitable[object]]
"""Takes one parameter, `request`, annotated with its `Request` type. A `Path` answer is sent as that file."""


InBackground = Callable[[Callable[[], Awaitable[object]]], None]


@dataclass(frozen=True)
class Core:
    """What the plugin keeps and says. A part that is given this cannot reach DSH or start a task."""

    state: StateFolder
    settings: SettingsFile
    catalog: Catalog
    problems: Problems
    publish: Publish


@dataclass(frozen=True)
class Context(Core):
    """Only a feature's `api` is given it, and hands its parts what each needs."""

    host: Host
    tasks: TaskGroup
    """Owns background work, which is cancelled when the program ends."""
    resident: bool
    """True in the sidecar, false in a command that exits at once."""

    def in_background(self, work: Callable[[], Awaitable[object]]) -> None:
        """Run `work` so that its failure is logged and stops nothing else."""
        self.tasks.start_soon(self.problems.contain, work)


async def let_answer_leave() -> None:
    """Before work that follows an answer: begun at once, it would compete with that for the interpreter.

    Without it, a recall of ten files in a small project takes 1.2 times as long.
    """
    await anyio.sleep(0.005)


class Feature(Protocol):
    def endpoints(self) -> Mapping[str, Endpoint]:
        """By the name under `/api/takeback/`."""

    async def start(self) -> None:
        """Called once in the sidecar, beside the first requests."""

    async def handle(self, event: SessionEvent) -> None:
        """Calls begin in the order of their events and then run side by side."""
