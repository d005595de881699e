"""Finds what there is to import, and imports it."""

from dsh_takeback.handlers.core.context import Context
from dsh_takeback.handlers.core.processes import file_lock
from dsh_takeback.handlers.housekeeping.imports import exclude_list, recall_plugin, session_recycle
from dsh_takeback.handlers.housekeeping.imports.outcome import Outcome
from dsh_takeback.handlers.housekeeping.wire import IMPORT_ANSWERED, Importable, Imported
from dsh_takeback.handlers.workspaces.registry import Workspaces


async def scan(context: Context) -> Importable:
    home = context.state.home
    found = {
        recall_plugin.NAME: bool(recall_plugin.folders(home)),
        session_recycle.NAME: session_recycle.has_entries(home),
    }
    sources = [name for name, present in found.items() if present]
    offered = bool(sources) and not context.catalog.fact(IMPORT_ANSWERED)
    return Importable(sources, offered, exclude_list.offered(context))


async def import_all(context: Context, workspaces: Workspaces) -> Imported:
    """It may be cancelled or killed: the next run goes on where it stopped."""
    outcome = Outcome(context.publish)
    async with file_lock(context.state.locks / "import.lock"):
        with outcome.attempt(recall_plugin.NAME):
            await recall_plugin.import_snapshots(context, workspaces, outcome)
        with outcome.attempt(session_recycle.NAME):
            await session_recycle.import_trash(context, outcome)
    if (left := await scan(context)).offered:
        context.catalog.set_fact(IMPORT_ANSWERED, True)
    if left.excludes:
        outcome.result.excludes = left.excludes
    return outcome.result
