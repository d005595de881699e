"""File names that the catalog and the stat cache would keep after their snapshots have gone."""

from collections.abc import Callable

import msgspec

from dsh_takeback.handlers.core.catalog import VISITED, Catalog
from dsh_takeback.handlers.store.entries import Difference
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.workspaces.locked import Locked


def clear_traces(catalog: Catalog, locked: Locked, store: Store) -> None:
    """What is still needed of these is worked out again."""
    with catalog.transaction():
        catalog.marks.update({"workspace_id": locked.id}, changes=None)
        catalog.set_fact(VISITED, (catalog.fact(VISITED) or {}) | {locked.id: {}})
        # Without its safety checkpoint, a recall's files cannot be undone anyway.
        catalog.operations.update(
            {"workspace_id": locked.id, "state": "done", "safety_id": None}, journal=b""
        )
    (store.path / "stat-cache").unlink(missing_ok=True)
    catalog.scrub()


def strike_from_journals(catalog: Catalog, workspace_id: str, is_struck: Callable[[bytes], object]) -> None:
    """Of finished recalls, whose other paths can then still be undone."""
    with catalog.transaction():
        for operation in catalog.operations.all(workspace_id=workspace_id, state="done"):
            if operation.journal:
                journal = msgspec.msgpack.decode(operation.journal)
                changes = msgspec.convert(journal["changes"], list[Difference])
                # The other fields serve only until the recall has finished.
                journal = {
                    "changes": [change for change in changes if not is_struck(change.path)],
                    "identity": journal["identity"],
                    "removed": {
                        path: each for path, each in journal.get("removed", {}).items() if not is_struck(path)
                    },
                }
                catalog.operations.update({"id": operation.id}, journal=msgspec.msgpack.encode(journal))
