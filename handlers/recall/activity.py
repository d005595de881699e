"""The work that keeps a recall from changing files."""

import os

from dsh_takeback.adapters.host import Host
from dsh_takeback.handlers.core.errors import Busy
from dsh_takeback.handlers.core.leases import Leases, overlap
from dsh_takeback.handlers.recall.wire import Blocker


async def blockers_of(root: bytes, host: Host, leases: Leases) -> list[Blocker]:
    here = [
        Blocker(activity.session_id, activity.kind, activity.label, stoppable=True)
        for activity in await host.activity()
        if overlap(os.path.realpath(os.fsencode(activity.cwd)), root)
    ]
    elsewhere = [
        Blocker(lease.session_id, "process", lease.session_id, stoppable=False)
        for lease in leases.others()
        if overlap(lease.root, root)
    ]
    return here + elsewhere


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
