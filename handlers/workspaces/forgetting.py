"""What becomes of checkpoints when their sessions are gone.

What cannot go at once is noted in the catalog before anything else, so that it goes later, also after a kill.
"""

import os
from collections.abc import Collection
from pathlib import Path

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.adapters.sessions.protocol import Sessions
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.errors import TakebackError, explain
from dsh_takeback.handlers.workspaces.compaction import compact
from dsh_takeback.handlers.workspaces.registry import Workspaces

_UNDECIDED = "undecided-checkpoints"
"""Those of purged sessions that a log which cannot be read may hold too."""
_UNPACKED = "unpacked-stores"
"""The workspaces whose packs may still hold the files of dropped checkpoints."""


async def forget_purged(
    core: Core, sessions: Sessions, workspaces: Workspaces, session_ids: Collection[str]
) -> list[Notice]:
    """Forget these sessions, and finish for those purged earlier. Gives what has to stay for now.

    The caller scrubs the catalog.
    """
    catalog = core.catalog
    await workspaces.adopt_stores()
    listing = await sessions.listing()
    undecided = _undecided(listing.root)
    waiting = catalog.members(undecided)
    candidates = catalog.checkpoints.of_sessions(session_ids)
    candidates += catalog.checkpoints.all(id=waiting)
    unheld = _unheld(catalog, candidates, listing.message_ids, session_ids)
    catalog.change_members(undecided, add=unheld)
    unpacked = await _forget(core, workspaces, session_ids, {} if listing.gap else unheld)
    settled = waiting - unheld.keys() if listing.gap else waiting | unheld.keys()
    catalog.change_members(undecided, remove=settled)
    if not (listing.gap and unheld):
        core.problems.resolve(_UNDECIDED)
        return unpacked
    told = notice(
        "checkpoints-stay",
        "Checkpoints of purged sessions are still on disk, with the contents of your files, because a "
        "session that may share them cannot be read. They go once it is repaired or purged; look under "
        "Ghosts. {cause}",
        cause=listing.gap,
    )
    core.problems.report(_UNDECIDED, told)
    return [told, *unpacked]


async def finish_forgetting(core: Core, sessions: Sessions, workspaces: Workspaces) -> None:
    """Remove what earlier purges had to leave, if there is any."""
    catalog = core.catalog
    if catalog.has_members(_UNDECIDED) or catalog.has_members(_UNPACKED):
        await forget_purged(core, sessions, workspaces, ())
    if catalog.owes_scrub():
        catalog.scrub()


async def forget_sessions(
    core: Core, workspaces: Workspaces, session_ids: Collection[str], held_message_ids: Collection[str]
) -> None:
    """For sessions that are gone: drop what only they held, and clear their ids from the catalog.

    `held_message_ids` are those of all other sessions.
    Only a caller that sees the sessions of every profile may name `PURGED` among those that are gone.
    """
    catalog = core.catalog
    await workspaces.adopt_stores()
    unheld = _unheld(
        catalog, catalog.checkpoints.of_sessions(session_ids), set(held_message_ids), session_ids
    )
    await _forget(core, workspaces, session_ids, unheld)
    catalog.scrub()


def _undecided(logs: Path) -> str:
    """One set for each folder of logs, since a profile that keeps them elsewhere would not see the forks."""
    return f"{_UNDECIDED} {os.fsencode(logs.resolve())!r}"


def _unheld(
    catalog: Catalog, candidates: Collection[Checkpoint], message_ids: set[str], gone: Collection[str]
) -> dict[str, Checkpoint]:
    return {each.id: each for each in candidates if not _is_held(catalog, each, message_ids, gone)}


def _is_held(catalog: Catalog, checkpoint: Checkpoint, message_ids: set[str], gone: Collection[str]) -> bool:
    """A safety snapshot serves the recovery of its recall, and then the fork that this made."""
    operation = catalog.operations.last(safety_id=checkpoint.id)
    if operation and operation.state != "done":
        return True
    if operation and operation.result_session_id and operation.result_session_id not in gone:
        return True
    return checkpoint.held_by in message_ids


async def _forget(
    core: Core, workspaces: Workspaces, session_ids: Collection[str], unheld: dict[str, Checkpoint]
) -> list[Notice]:
    catalog = core.catalog
    emptied = {each.workspace_id for each in unheld.values()}
    catalog.change_members(_UNPACKED, add=emptied)
    for workspace in map(workspaces.by_id, filter(catalog.workspaces.get, emptied)):
        async with workspace.lock() as locked:
            ids = [each.id for each in unheld.values() if each.workspace_id == workspace.id]
            locked.drop_checkpoints(ids, None)
    with catalog.transaction():
        catalog.checkpoints.delete(id=unheld)
        catalog.forget_sessions(session_ids)
    # Reading the leases removes those of ended processes, which hold session ids.
    workspaces.leases.others()
    unpacked = emptied | catalog.members(_UNPACKED)
    return [told for wanted in unpacked if (told := await _pack(core, workspaces, wanted))]


async def _pack(core: Core, workspaces: Workspaces, workspace_id: str) -> Notice | None:
    subject = f"{_UNPACKED}:{workspace_id}"
    if core.catalog.workspaces.get(workspace_id):
        workspace = workspaces.by_id(workspace_id)
        try:
            await compact(core, workspace)
        except (TakebackError, OSError) as failure:
            told = notice(
                "contents-stay",
                "The store of {workspace} still holds files from purged sessions. The next clean-up tries "
                "again. {cause}",
                workspace=workspace.name,
                cause=explain(failure).notice,
            )
            core.problems.report(subject, told)
            return told
    core.catalog.change_members(_UNPACKED, remove=[workspace_id])
    core.problems.resolve(subject)
    return None
