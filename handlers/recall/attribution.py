"""Tells when each path changed: during this conversation's work, during another's, or between turns.

A workspace's timeline has a mark at the start and at the end of all work.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import msgspec

from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.catalog.records import Checkpoint, Mark
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.recall.wire import By
from dsh_takeback.handlers.store.compare import compare
from dsh_takeback.handlers.store.entries import Difference, Entry
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.manifest import Snapshot
from dsh_takeback.handlers.store.repository import Store

_decode = msgspec.msgpack.Decoder(list[Difference]).decode


class Interval(NamedTuple):
    workers: Sequence[str] | None
    """None if work began or ended in it with no mark, as after a crash or a failed snapshot."""
    changes: Sequence[Difference]


class Edit(NamedTuple):
    before: Entry | None
    after: Entry | None
    by: By


async def intervals_between(catalog: Catalog, store: Store, marks: Sequence[Mark]) -> list[Interval]:
    """The one that ends at each mark but the first."""
    return [await _between(catalog, store, earlier, later) for earlier, later in pairwise(marks)]


async def catch_up(catalog: Catalog, store: Store, workspace_id: str) -> None:
    """Work out the latest differences while nobody waits, so that a preview finds them ready."""
    await intervals_between(catalog, store, catalog.marks.recent(workspace_id, 3))


async def intervals_until_now(
    catalog: Catalog,
    store: Store,
    checkpoint: Checkpoint,
    present: Snapshot,
    differences: Mapping[bytes, Difference],
    working: Sequence[str],
) -> list[Interval]:
    """`differences` lead from the present to the checkpoint."""
    if not differences or checkpoint.mark is None:
        return []
    marks = catalog.marks.since(checkpoint.workspace_id, checkpoint.mark)
    intervals = await intervals_between(catalog, store, marks)
    if marks and marks[0].seq == checkpoint.mark and (last := marks[-1]).tree != present.tree:
        if last.tree == marks[0].tree:
            changes = [Difference(path, each.after, each.before) for path, each in differences.items()]
        else:
            changes = await _changes_between(store, last.snapshot_id, present.id) or []
            changes += present.unstored or ()
        intervals.append(Interval(working if working == last.after else None, changes))
    return intervals


async def _between(catalog: Catalog, store: Store, earlier: Mark, later: Mark) -> Interval:
    """Where marks were dropped or cannot be read, attribution notices the changes that are missing."""
    if later.previous != earlier.seq:
        return Interval(None, [])
    workers = earlier.after if earlier.after == later.before else None
    if earlier.tree == later.tree:
        return Interval(workers, [])
    if later.changes is not None:
        return Interval(workers, _decode(later.changes))
    changes = await _changes_between(store, earlier.snapshot_id, later.snapshot_id)
    if changes is None:
        return Interval(None, [])
    with catalog.transaction(durable=False):
        catalog.marks.update({"seq": later.seq}, changes=msgspec.msgpack.encode(changes))
    return Interval(workers, changes)


async def _changes_between(store: Store, earlier: SnapshotId, later: SnapshotId) -> list[Difference] | None:
    """None if git fails. A mark that cannot be read is no reason to refuse a checkpoint that can."""
    with suppress(GitFailed):
        return list((await compare(store, earlier, later)).known())
    return None


def _by(workers: Sequence[str] | None, ours: Container[str] | None) -> By:
    if workers is None:
        return "unknown"
    if not workers:
        return "outside"
    kinds = {ours is None or worker in ours for worker in workers}
    return "mixed" if len(kinds) > 1 else "agent" if True in kinds else "other-session"


def trace(
    wanted: Mapping[bytes, Difference], intervals: Iterable[Interval], ours: Container[str] | None
) -> dict[bytes, list[Edit]]:
    """For each path, the edits from the checkpoint's entry (`after`) to the present one (`before`).

    `ours` are this conversation's workers. None counts all work as ours.
    """
    histories: dict[bytes, list[Edit]] = {path: [] for path in wanted}
    taken_back: dict[tuple[bytes, Entry | None], tuple[list[Edit], int]] = {}
    passed: set[tuple[bytes, Entry | None]] = set()

    def reach(path: bytes, entry: Entry | None, by: By) -> None:
        edits = histories[path]
        current = edits[-1].after if edits else wanted[path].after
        if entry == current:
            return
        # Changes that were taken back since, by a recall or by hand, are not in the file any more.
        passed.add((path, current))
        for index, edit in enumerate(edits if (path, entry) in passed else ()):
            if edit.before == entry:
                for count, dropped in enumerate(edits[index:], index + 1):
                    taken_back[path, dropped.after] = edits, count
                histories[path] = edits[:index]
                return
        # An undo brings them back with their history: it does not make a person's edits the agent's.
        if by == "agent" and (path, entry) in taken_back:
            earlier, count = taken_back[path, entry]
            histories[path] = earlier[:count]
        else:
            edits.append(Edit(current, entry, by))

    for workers, changes in intervals:
        by = _by(workers, ours)
        for change in changes:
            if change.path in histories:
                reach(change.path, change.before, "unknown")
                reach(change.path, change.after, by)
    for path, difference in wanted.items():
        reach(path, difference.before, "unknown")
    return histories


def summarise(edits: Iterable[Edit]) -> By:
    kinds = {edit.by for edit in edits}
    if "mixed" in kinds or ("agent" in kinds and len(kinds) > 1):
        return "mixed"
    order: tuple[By, ...] = ("agent", "unknown", "other-session", "outside")
    return next(by for by in order if by in kinds)
