"""How recalls relate sessions: each makes a fork, which is another version of the same conversation."""

from collections.abc import Sequence

from dsh_takeback.handlers.core.catalog import AMONG, Catalog, among
from dsh_takeback.handlers.core.records import PURGED, Operation
from dsh_takeback.handlers.recall.wire import Versions


def trashed(catalog: Catalog) -> set[str]:
    return {session_id for (session_id,) in catalog.execute("SELECT id FROM trash")}


def operations_of(catalog: Catalog, session_id: str) -> list[Operation]:
    """Those of all its versions, oldest first."""
    members = among(catalog.operations.family(session_id))
    where = f"state = 'done' AND (session_id {AMONG} OR result_session_id {AMONG}) ORDER BY rowid"
    return catalog.operations.select(where, members, members)


def workers_of(catalog: Catalog, session_id: str) -> set[str]:
    """The messages and operations of all its versions."""
    query = f"""
        SELECT message_id FROM checkpoints WHERE session_id {AMONG}
        UNION SELECT id FROM operations WHERE session_id {AMONG} OR result_session_id {AMONG}
    """
    return {
        worker for (worker,) in catalog.execute(query, *[among(catalog.operations.family(session_id))] * 3)
    }


def versions_of(catalog: Catalog, session_id: str, message_ids: Sequence[str]) -> list[Versions]:
    recalls = {
        operation.result_session_id: operation
        for operation in operations_of(catalog, session_id)
        if operation.kind == "recall" and operation.result_session_id
    }
    hidden = {PURGED, *trashed(catalog)}
    # A fork that was undone before anything was said in it is no version worth going to.
    hidden.update(
        fork
        for fork, recall in recalls.items()
        if recall.undone
        and fork != session_id
        and not catalog.checkpoints.first("session_id = ? AND kind = 'message'", fork)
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
