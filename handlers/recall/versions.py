"""How recalls relate sessions: each makes a fork, which is another version of the same conversation.

A mark of the timeline names the version whose files it has.
"""

from collections.abc import Sequence

from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.catalog.records import PURGED, Operation
from dsh_takeback.handlers.recall.wire import Versions


def versions_of(catalog: Catalog, session_id: str, message_ids: Sequence[str]) -> list[Versions]:
    recalls = {
        operation.result_session_id: operation
        for operation in catalog.operations.of_conversation(session_id)
        if operation.kind == "recall" and operation.result_session_id
    }
    hidden = {PURGED, *(each.id for each in catalog.trash.all())}
    # A fork that was undone before anything was said in it is no version worth going to.
    hidden.update(
        fork
        for fork, recall in recalls.items()
        if recall.undone
        and fork != session_id
        and not catalog.checkpoints.last(session_id=fork, kind="message")
    )

    def origin(member: str, position: int, *, through_same: bool) -> str:
        """Where `member` got its message at `position` or, with `through_same`, the one before it."""
        while (recall := recalls.get(member)) and (recall.position or 0) >= position + (not through_same):
            member = recall.session_id or ""
        return member

    members = list(dict.fromkeys([*(recall.session_id or "" for recall in recalls.values()), *recalls]))
    members.sort(key=lambda member: recalls[member].rank if member in recalls else 0)
    found = []
    for position in sorted({recall.position or 0 for recall in recalls.values()}):
        trunk = origin(session_id, position, through_same=True)
        # Of the sessions that share a version of the message, the latest stands for it.
        latest = {
            origin(member, position, through_same=False): member
            for member in members
            if member not in hidden and origin(member, position, through_same=True) == trunk
        }
        latest[origin(session_id, position, through_same=False)] = session_id
        if len(latest) > 1 and position <= len(message_ids):
            ordered = [latest[key] for key in sorted(latest, key=members.index)]
            message_id = message_ids[position] if position < len(message_ids) else None
            found.append(Versions(message_id, ordered.index(session_id), ordered))
    return found


def versions_around(catalog: Catalog, session_id: str) -> set[str]:
    """All of its conversation, with `PURGED` if any has been."""
    operations = catalog.operations.of_conversation(session_id)
    related = (each for one in operations for each in (one.session_id, one.result_session_id))
    return {session_id, *(each for each in related if each is not None)}


def has_anothers_files(catalog: Catalog, workspace_id: str, session_id: str) -> bool:
    """Whether another version has worked last, and left the files otherwise than this one did."""
    latest = catalog.marks.last(workspace_id=workspace_id, version=versions_around(catalog, session_id))
    if not latest or latest.version == session_id:
        return False
    own = catalog.marks.last(workspace_id=workspace_id, version=session_id)
    return not own or own.tree != latest.tree


def version_after(catalog: Catalog, operation: Operation) -> str | None:
    """Whose the files are once it has written them."""
    undone = catalog.operations.get(operation.undoes)
    if not undone:
        return operation.shown_session_id
    if undone.scope != "files":
        return undone.session_id
    # They are whose they were, so what the undone one left no longer stands for any version.
    if safety := catalog.checkpoints.last(id=undone.safety_id, state="ready"):
        catalog.marks.update({"previous": safety.mark}, version=None)
    return operation.shown_session_id if undone.kind == "undo" else None
