"""A workspace's timeline: marks at the start and end of all work, and what changed between them."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import msgspec

from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.core.records import Mark
from dsh_takeback.handlers.store.compare import compare
from dsh_takeback.handlers.store.entries import Difference
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.manifest import Snapshot
from dsh_takeback.handlers.store.repository import Store

_decode = msgspec.msgpack.Decoder(list[Difference]).decode


class Interval(NamedTuple):
    workers: Sequence[str] | None
    """None if work began or ended in it with no mark, as after a crash or a failed snapshot."""
    changes: Sequence[Difference]


def workers_between(earlier: Sequence[str], later: Sequence[str]) -> Sequence[str] | None:
    return earlier if earlier == later else None


async def changes_between(store: Store, earlier: SnapshotId, later: SnapshotId) -> list[Difference] | None:
    """None if git fails. A mark that cannot be read is no reason to refuse a checkpoint that can."""
    with suppress(GitFailed):
        return list((await compare(store, earlier, later)).known())
    return None


class Timeline:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def latest(self, workspace_id: str) -> Mark | None:
        return self._catalog.marks.first("workspace_id = ? ORDER BY seq DESC", workspace_id)

    def add(
        self,
        workspace_id: str,
        snapshot: Snapshot,
        before: list[str],
        after: list[str],
        checkpoint_id: str | None = None,
    ) -> int:
        """For the holder of the workspace's lock."""
        latest = self.latest(workspace_id)
        mark = Mark(
            workspace_id=workspace_id,
            snapshot_id=snapshot.id,
            tree=snapshot.tree,
            previous=latest.seq if latest else None,
            checkpoint_id=checkpoint_id or (latest.checkpoint_id if latest else None),
            before=before,
            after=after,
        )
        return self._catalog.marks.put(mark)

    async def catch_up(self, store: Store, workspace_id: str) -> None:
        """Work out the latest differences while nobody waits, so that a preview finds them ready."""
        if recent := self._catalog.marks.select("workspace_id = ? ORDER BY seq DESC LIMIT 3", workspace_id):
            await self.since(store, workspace_id, recent[-1].seq or 0)

    async def since(self, store: Store, workspace_id: str, seq: int) -> tuple[list[Mark], list[Interval]]:
        """The marks from `seq` on, and the interval that ends at each but the first."""
        marks = self._catalog.marks.select("workspace_id = ? AND seq >= ? ORDER BY seq", workspace_id, seq)
        return marks, [await self._between(store, earlier, later) for earlier, later in pairwise(marks)]

    async def _between(self, store: Store, earlier: Mark, later: Mark) -> Interval:
        """Where marks were dropped or cannot be read, attribution notices the changes that are missing."""
        if later.previous != earlier.seq:
            return Interval(None, [])
        workers = workers_between(earlier.after, later.before)
        if earlier.tree == later.tree:
            return Interval(workers, [])
        if later.changes is not None:
            return Interval(workers, _decode(later.changes))
        changes = await changes_between(store, earlier.snapshot_id, later.snapshot_id)
        if changes is None:
            return Interval(None, [])
        with self._catalog.transaction(durable=False):
            self._catalog.marks.update("seq = ?", later.seq, changes=msgspec.msgpack.encode(changes))
        return Interval(workers, changes)
