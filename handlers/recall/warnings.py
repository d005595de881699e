"""What the person has to know before going on: work that is still running, and what a plan cannot do."""

import os

from dsh_takeback.adapters.host import Host
from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.errors import Busy
from dsh_takeback.handlers.core.processes import Leases, overlap
from dsh_takeback.handlers.recall.plan import Plan
from dsh_takeback.handlers.recall.wire import Blocker
from dsh_takeback.handlers.scan.databases import main_file
from dsh_takeback.handlers.store.paths import some_of
from dsh_takeback.handlers.workspaces.workspace import Workspace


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


def work_continues(going_on: list[Blocker]) -> list[Notice]:
    return [
        notice(
            "work-continues",
            "{label} goes on running. Its result will go to the original conversation, "
            "which stays in the list.",
            label=blocker.label,
        )
        for blocker in going_on[:1]
    ]


def warnings_of(workspace: Workspace, files: Plan) -> list[Notice]:
    found = []
    if files.present.manifest.identity is None:
        found.append(
            notice(
                "workspace-replaced",
                "The folder {workspace} is gone. It may have been moved, or its disk unplugged. "
                "Going on makes it anew.",
                workspace=workspace.name,
            )
        )
    elif files.replaced:
        found.append(
            notice(
                "workspace-replaced",
                "{workspace} is not the folder that the checkpoint was taken of: "
                "another has been put in its place.",
                workspace=workspace.name,
            )
        )
    if in_use := [path for path, reason in files.uncovered.items() if reason == "in-use"]:
        found.append(
            notice(
                "database-in-use",
                "A program has {paths} open, so its data does not go back. "
                "To take it back too, stop the program before you go on, and open this plan again.",
                paths=some_of(sorted({main_file(path) for path in in_use})),
            )
        )
    if carried := files.hazards.carried_along:
        found.append(
            notice(
                "moved",
                "{old} was never stored and is now at {new}, where it stays. Move it back yourself.",
                old=some_of(sorted(carried)),
                new=some_of([carried[old] for old in sorted(carried)]),
            )
        )
    if overwritten := sorted(files.changes.keys() & files.hazards.moved_over):
        found.append(
            notice(
                "moved",
                "{paths} seems to have been moved here from a place that is not stored. "
                "Going on replaces it, and only an undo brings it back.",
                paths=some_of(overwritten),
            )
        )
    if files.checkpoint.concurrent:
        found.append(
            notice(
                "concurrent",
                "Other work was running in this folder when the checkpoint was taken, "
                "and may be half done in it.",
            )
        )
    return found
