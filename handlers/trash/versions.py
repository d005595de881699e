"""The earlier versions of a conversation: sessions that recalls have archived, which are easily forgotten."""

from collections.abc import Collection

from dsh_takeback.adapters.sessions.protocol import Records, Survey
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.trash_records import TrashRecords


def earlier_versions(
    catalog: Catalog, trash: TrashRecords, session_ids: Collection[str], survey: Survey, records: Records
) -> dict[str, str]:
    """The archived versions of these sessions that are not in the trash, each with the session it follows."""
    known = trash.all()

    def is_archived(session_id: str) -> bool:
        # The trash archives a session too, so its entry says what the person had done.
        return (
            known[session_id].placement if session_id in known else records.placement(session_id)
        ).archived

    others = survey.sessions.keys() - trash.hidden() - set(session_ids)
    found: dict[str, str] = {}
    for session_id in sorted(set(session_ids) & catalog.operations.versioned_sessions(), key=is_archived):
        family = [member for member in catalog.operations.family(session_id) if member in others]
        archived = list(filter(is_archived, family))
        # One old version is being removed from a conversation that goes on.
        if is_archived(session_id) and archived != family:
            continue
        found = dict.fromkeys(archived, session_id) | found
    return found
