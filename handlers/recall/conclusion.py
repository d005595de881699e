"""The last steps of an operation, which recovery takes too if a crash came before them."""

from dsh_takeback.adapters.host import Fork, Host
from dsh_takeback.adapters.notice import HostError, Notice
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.context import Context
from dsh_takeback.handlers.core.records import Operation


async def show_fork(context: Context, operation: Operation, fork: Fork, *, archive: bool) -> list[Notice]:
    operation.result_session_id = fork.session_id
    archive = archive and context.settings.current.archive_original
    try:
        return [*fork.warnings, *await hand_over(context.host, operation, archive=archive)]
    except HostError as failure:
        return [*fork.warnings, failure.notice]


async def hand_over(host: Host, operation: Operation, *, archive: bool) -> list[Notice]:
    assert operation.session_id and operation.result_session_id
    return list(await host.hand_over(operation.session_id, operation.result_session_id, archive=archive))


def complete(catalog: Catalog, operation: Operation, *, whole: bool) -> None:
    operation.state = "done"
    with catalog.transaction():
        catalog.operations.put(operation)
        # To undo an undo brings back what that one undid, and so on down the chain.
        undone, earlier = whole, catalog.operations.get(operation.undoes)
        while whole and earlier:
            catalog.operations.update("id = ?", earlier.id, undone=undone)
            undone, earlier = not undone, catalog.operations.get(earlier.undoes)
