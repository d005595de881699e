"""The work that stands in a recall's way, and the jobs that it may leave running."""

import os

from dsh_takeback.adapters.host import Host
from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.catalog.records import Scope
from dsh_takeback.handlers.core.errors import Busy
from dsh_takeback.handlers.core.processes import Leases, overlap
from dsh_takeback.handlers.recall.wire import Blocker


async def blockers_of(
    root: bytes, host: Host, leases: Leases, leave_jobs: bool = False
) -> tuple[list[Blocker], list[Blocker]]:
    """Also gives those that `leave_jobs` lets go on."""
    found = [
        (Blocker(each.session_id, each.kind, each.label, stoppable=True), each.kind == "job")
        for each in await host.activity()
        if overlap(os.path.realpath(os.fsencode(each.cwd)), root)
    ]
    found += [
        (Blocker(lease.session_id, "process", lease.session_id, stoppable=False), not lease.has_agents)
        for lease in leases.others()
        if overlap(lease.root, root)
    ]
    left = [blocker for blocker, is_job in found if is_job and leave_jobs]
    return [blocker for blocker, _ in found if blocker not in left], left


def busy(blocker: Blocker) -> Busy:
    match blocker.kind:
        case "turn":
            return Busy(
                "The agent is still at work in this folder ({label}). Stop it first.", label=blocker.label
            )
        case "subagent":
            return Busy(
                "A subagent is still at work in this folder ({label}). Stop it first.", label=blocker.label
            )
        case "job":
            return Busy(
                "A background job is still running in this folder ({label}). Stop it first.",
                label=blocker.label,
            )
    return Busy(
        "A running DSH is busy in this folder (session {label}). Stop it there first.", label=blocker.label
    )


def work_continues(session_id: str | None, scope: Scope, running: list[Blocker]) -> list[Notice]:
    """The conversation that is left is then not archived."""
    going_on = [each for each in running if each.session_id == session_id and scope != "files"]
    return [
        notice(
            "work-continues",
            "{label} goes on running. Its result will go to the original conversation, "
            "which stays in the list.",
            label=blocker.label,
        )
        for blocker in going_on[:1]
    ]
