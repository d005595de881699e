"""The work that stands in a recall's way, and the jobs that it may leave running."""

import os
from collections.abc import Collection

from dsh_takeback.adapters.host import Host
from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.catalog.records import Scope
from dsh_takeback.handlers.core.errors import Busy
from dsh_takeback.handlers.core.processes import Leases, overlap
from dsh_takeback.handlers.recall.plan import Plan
from dsh_takeback.handlers.recall.wire import Blocker
from dsh_takeback.handlers.store.paths import absolute, at_or_below


def folders_at_stake(root: bytes, plan: Plan | None) -> list[bytes]:
    """The workspace, and those of the folders outside it in which the plan writes."""
    others = at_or_below(plan.comparison.after.roots, plan.changes).values() if plan else ()
    return [root, *(absolute(root, path) for path in set(others))]


async def blockers_of(
    folders: Collection[bytes], host: Host, leases: Leases, leave_jobs: bool = False
) -> tuple[list[Blocker], list[Blocker]]:
    """Also gives those that `leave_jobs` lets go on."""

    def is_at_stake(cwd: bytes) -> bool:
        return any(overlap(cwd, folder) for folder in folders)

    found = [
        (Blocker(each.session_id, each.kind, each.label, stoppable=True), each.kind == "job")
        for each in await host.activity()
        if is_at_stake(os.path.realpath(os.fsencode(each.cwd)))
    ]
    found += [
        (Blocker(lease.session_id, "process", lease.session_id, stoppable=False), not lease.has_agents)
        for lease in leases.others()
        if is_at_stake(lease.root)
    ]
    left = list(dict.fromkeys(blocker for blocker, is_job in found if is_job and leave_jobs))
    return list(dict.fromkeys(blocker for blocker, _ in found if blocker not in left)), left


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
            "“{label}” goes on running. Its result will go to the original conversation, "
            "which stays in the list.",
            label=blocker.label,
        )
        for blocker in going_on[:1]
    ]
