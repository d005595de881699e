"""Who can have made the changes between two marks: only a tool that was running, and could write there."""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence

import msgspec

from dsh_takeback.handlers.core.processes import Lease, ToolRun
from dsh_takeback.handlers.store.manifest import name_hash
from dsh_takeback.handlers.store.paths import ancestors, path_of

UNKNOWN = "?"
"""The worker of a tool that ran with no mark before it, whose changes cannot be told from earlier ones."""


class Author(msgspec.Struct, frozen=True, array_like=True, gc=False):
    worker: str
    step_id: str = ""
    is_named: bool = False
    """Its tool named the file."""
    is_tool: bool = False
    """It is not a recall, which the person asked for."""


NO_TOOL = Author("")
"""Beside a tool's, where the file changed again after that had ended."""


class Authors(msgspec.Struct, frozen=True, array_like=True):
    anywhere: list[Author]
    exceptions: dict[int, list[Author]] = {}
    """By `name_hash`, so that no path is kept after it has been taken out of the store."""
    had_jobs: bool = False

    def of(self, path: bytes) -> list[Author]:
        return self.exceptions.get(name_hash(path), self.anywhere) if self.exceptions else self.anywhere


def authors_among(
    leases: Sequence[Lease], root: bytes, change_times: Mapping[bytes, int], deferred: Collection[bytes] = ()
) -> Authors:
    """A snapshot is taken after the tools have ended, so `change_times` tell what changed only then."""
    shells: list[ToolRun] = []
    naming: dict[bytes, list[ToolRun]] = {}
    for tool in (tool for lease in leases for tool in lease.tools):
        if tool.location is None:
            shells.append(tool)
        elif (path := path_of(root, tool.location)) and path not in deferred:
            naming.setdefault(path, []).append(tool)
    present = time.time_ns()

    def in_time(tools: list[ToolRun], path: bytes) -> list[ToolRun]:
        # A time in the future is by another machine's clock, and tells nothing.
        return [tool for tool in tools if not 0 < tool.ended_ns < change_times.get(path, 0) <= present]

    exceptions: dict[bytes, list[Author]] = {}
    for path in change_times if shells else ():
        if len(able := in_time(shells, path)) < len(shells):
            exceptions[path] = _authors(able)
    for path, tools in naming.items():
        later = [] if in_time(tools, path) else _authors(in_time(shells, path)) or [NO_TOOL]
        exceptions[path] = _authors(tools) + later
        exceptions.update(dict.fromkeys(() if shells else ancestors(path), _authors(tools)))
    return Authors(
        _authors(shells),
        {name_hash(path): authors for path, authors in exceptions.items()},
        any(lease.had_jobs for lease in leases),
    )


def authors_of_writing(operation_id: str, also_changed: Iterable[bytes], leases: Sequence[Lease]) -> Authors:
    """For the mark after a recall, beside which a job or the person may have changed other files."""
    others: dict[int, list[Author]] = {name_hash(path): [] for path in also_changed}
    return Authors([Author(operation_id, is_named=True)], others, any(lease.had_jobs for lease in leases))


def _authors(tools: Iterable[ToolRun]) -> list[Author]:
    return list(
        dict.fromkeys(Author(tool.worker, tool.step_id, tool.location is not None, True) for tool in tools)
    )
