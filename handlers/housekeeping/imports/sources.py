"""Finds what there is to import, and imports it."""

from dsh_takeback.adapters.sessions.protocol import Sessions
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.processes import file_lock
from dsh_takeback.handlers.housekeeping.imports import exclude_list, recall_plugin, session_recycle
from dsh_takeback.handlers.housekeeping.imports.outcome import Outcome
from dsh_takeback.handlers.housekeeping.wire import IMPORT_ANSWERED, Importable, Imported
from dsh_takeback.handlers.workspaces.registry import Workspaces


async def scan(core: Core) -> Importable:
    home = core.state.home
    found = {
        recall_plugin.NAME: bool(recall_plugin.folders(home)),
        session_recycle.NAME: session_recycle.has_entries(home),
    }
    sources = [name for name, present in found.items() if present]
    offered = bool(sources) and not core.catalog.fact(IMPORT_ANSWERED)
    return Importable(sources, offered, exclude_list.offered(core))


async def import_all(core: Core, sessions: Sessions, workspaces: Workspaces) -> Imported:
    """It may be cancelled or killed: the next run goes on where it stopped."""
    outcome = Outcome(core.publish)
    async with file_lock(core.state.locks / "import.lock"):
        with outcome.attempt(recall_plugin.NAME):
            await recall_plugin.import_snapshots(core, workspaces, outcome)
        with outcome.attempt(session_recycle.NAME):
            await session_recycle.import_trash(core, sessions, outcome)
    if (left := await scan(core)).offered:
        core.catalog.set_fact(IMPORT_ANSWERED, True)
    if left.excludes:
        outcome.result.excludes = left.excludes
    return outcome.result
