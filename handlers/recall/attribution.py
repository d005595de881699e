"""Tells whose each change is: this conversation's agent's, another's, a job's, or made outside all of these.

A workspace's timeline has a mark before each step and at the end of each turn, with who can have made the
changes since the one before.
"""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import msgspec

from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.catalog.records import RELEASED, Checkpoint, Mark
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.core.processes import Lease
from dsh_takeback.handlers.recall.authors import NO_TOOL, UNKNOWN, Author, Authors, authors_among
from dsh_takeback.handlers.recall.wire import By
from dsh_takeback.handlers.store.compare import compare, git_differences, listed
from dsh_takeback.handlers.store.entries import Difference, Entry
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.manifest import Snapshot
from dsh_takeback.handlers.store.repository import Store

_decode = msgspec.msgpack.Decoder(list[Difference]).decode
_decode_authors = msgspec.msgpack.Decoder(Authors).decode
_NOT_KNOWN = Authors([Author(UNKNOWN)])
"""Where work began or ended with no mark, as after a crash or a failed snapshot."""


class Interval(NamedTuple):
    authors: Authors
    changes: Sequence[Difference]
    of_git: Sequence[Difference] = ()
    start: SnapshotId = RELEASED

    @classmethod
    def of(cls, authors: Authors, changes: Sequence[Difference], start: SnapshotId) -> "Interval":
        files = [each for each in changes if not each.path.startswith(b"\0")]
        return cls(authors, files, [each for each in changes if each.path.startswith(b"\0")], start)


class Edit(NamedTuple):
    before: Entry | None
    after: Entry | None
    by: By
    authors: Sequence[Author] = ()
    start: SnapshotId = RELEASED
    """The snapshot before it."""


async def intervals_between(catalog: Catalog, store: Store, marks: Sequence[Mark]) -> list[Interval]:
    """The one that ends at each mark but the first."""
    return [await _between(catalog, store, earlier, later) for earlier, later in pairwise(marks)]


async def catch_up(catalog: Catalog, store: Store, workspace_id: str) -> None:
    """Work out the latest differences while nobody waits, so that a preview finds them ready."""
    await intervals_between(catalog, store, catalog.marks.recent(workspace_id, 4))


async def intervals_until_now(
    catalog: Catalog,
    store: Store,
    checkpoint: Checkpoint,
    present: Snapshot,
    differences: Mapping[bytes, Difference],
    leases: Sequence[Lease],
    root: bytes,
) -> list[Interval]:
    """`differences` lead from the present to the checkpoint."""
    if checkpoint.mark is None:
        return []
    marks = catalog.marks.since(checkpoint.workspace_id, checkpoint.mark)
    intervals = await intervals_between(catalog, store, marks)
    if marks and marks[0].seq == checkpoint.mark and (last := marks[-1]).tree != present.tree:
        if last.tree == marks[0].tree:
            changes = [Difference(path, each.after, each.before) for path, each in differences.items()]
            changes += await git_differences(
                store, await store.manifest(checkpoint.snapshot_id or last.snapshot_id), present.manifest
            )
        else:
            changes = await _changes_between(store, last.snapshot_id, present.id) or []
            changes += present.unstored or ()
        is_known = sorted(lease.worker for lease in leases if lease.worker) == last.after
        intervals.append(
            Interval.of(
                authors_among(leases, root, {}) if is_known else _NOT_KNOWN, changes, last.snapshot_id
            )
        )
    return intervals


async def _between(catalog: Catalog, store: Store, earlier: Mark, later: Mark) -> Interval:
    """Where marks were dropped or cannot be read, attribution notices the changes that are missing."""
    if later.previous != earlier.seq or earlier.tree == later.tree:
        return Interval(_NOT_KNOWN, [])
    if earlier.after != later.before:
        authors = _NOT_KNOWN
    else:
        authors = _decode_authors(later.authors) if later.authors else Authors([*map(Author, later.before)])
    if later.changes is not None:
        return Interval.of(authors, _decode(later.changes), earlier.snapshot_id)
    changes = await _changes_between(store, earlier.snapshot_id, later.snapshot_id)
    if changes is not None:
        with catalog.transaction(durable=False):
            catalog.marks.update({"seq": later.seq}, changes=msgspec.msgpack.encode(changes))
    return Interval.of(authors, changes or [], earlier.snapshot_id)


async def _changes_between(store: Store, earlier: SnapshotId, later: SnapshotId) -> list[Difference] | None:
    """None if git fails. A mark that cannot be read is no reason to refuse a checkpoint that can."""
    if RELEASED not in (earlier, later):
        with suppress(GitFailed):
            comparison = await compare(store, earlier, later)
            return [*comparison.known(), *await git_differences(store, comparison.before, comparison.after)]
    return None


def net_changes(intervals: Iterable[Interval], key: Callable[[Author], str]) -> dict[str, list[Difference]]:
    """What each worker or step changed, as it is listed."""
    found: dict[str, dict[bytes, Difference]] = {}
    for authors, changes, *_ in intervals:
        for change in changes:
            for author in authors.of(change.path):
                net = found.setdefault(key(author), {})
                net[change.path] = Difference(change.path, net.get(change.path, change).before, change.after)
    return {name: listed(net.values()) for name, net in found.items()}


def _by(authors: Sequence[Author], had_jobs: bool, ours: Container[str] | None) -> By:
    def kind(author: Author) -> By:
        if author == NO_TOOL:
            return "job" if had_jobs else "outside"
        if author.worker == UNKNOWN:
            return "unknown"
        return "agent" if ours is None or author.worker in ours else "other-session"

    return _sum_of(set(map(kind, authors or [NO_TOOL])))


def trace(
    wanted: Mapping[bytes, Difference], intervals: Iterable[Interval], ours: Container[str] | None
) -> dict[bytes, list[Edit]]:
    """For each path, the edits from the checkpoint's entry (`after`) to the present one (`before`).

    `ours` are this conversation's workers. None counts all work as ours.
    """
    histories: dict[bytes, list[Edit]] = {path: [] for path in wanted}
    taken_back: dict[tuple[bytes, Entry | None], tuple[list[Edit], int]] = {}
    passed: set[tuple[bytes, Entry | None]] = set()

    def reach(
        path: bytes, entry: Entry | None, by: By, authors: Sequence[Author] = (), start: SnapshotId = RELEASED
    ) -> None:
        edits = histories[path]
        current = edits[-1].after if edits else wanted[path].after
        if entry == current:
            return
        # Changes that were taken back since, by a recall or by hand, are not in the file any more.
        passed.add((path, current))
        for index, edit in enumerate(edits if (path, entry) in passed else ()):
            # A tool that wipes out the person's edit makes a change of its own, which can be taken back.
            if edit.before == entry and not (
                by == "agent"
                and any(each.is_tool for each in authors)
                and summarise(edits[index:]) != "agent"
            ):
                for count, dropped in enumerate(edits[index:], index + 1):
                    taken_back[path, dropped.after] = edits, count
                histories[path] = edits[:index]
                return
        # An undo brings them back with their history: it does not make a person's edits the agent's.
        if by == "agent" and (path, entry) in taken_back:
            earlier, count = taken_back[path, entry]
            histories[path] = earlier[:count]
        else:
            edits.append(Edit(current, entry, by, authors, start))

    for interval in intervals:
        authors = interval.authors
        for change in interval.changes:
            if change.path in histories:
                able = authors.of(change.path)
                reach(change.path, change.before, "unknown")
                reach(change.path, change.after, _by(able, authors.had_jobs, ours), able, interval.start)
    for path, difference in wanted.items():
        reach(path, difference.before, "unknown")
    return histories


def changed_by_several(intervals: Iterable[Interval], ours: Container[str] | None) -> set[bytes]:
    """The paths that both a tool of ours and somebody else have changed."""
    own: set[bytes] = set()
    others: set[bytes] = set()
    for authors, changes, *_ in intervals:
        for change in changes:
            able = authors.of(change.path)
            if _by(able, authors.had_jobs, ours) != "agent":
                others.add(change.path)
            elif any(each.is_tool for each in able):
                own.add(change.path)
    return own & others


def only_those_of(edits: Iterable[Edit], is_wanted: Callable[[Author], bool]) -> list[Edit]:
    """For taking back one turn or step: the agent's other edits are kept, like anybody else's."""

    def seen_so(edit: Edit) -> Edit:
        wanted = set(map(is_wanted, edit.authors))
        return edit._replace(by="outside" if True not in wanted else "mixed" if False in wanted else "agent")

    return list(map(seen_so, edits))


def summarise(edits: Iterable[Edit]) -> By:
    return _sum_of({edit.by for edit in edits})


def _sum_of(kinds: set[By]) -> By:
    if "mixed" in kinds or ("agent" in kinds and len(kinds) > 1):
        return "mixed"
    order: tuple[By, ...] = ("agent", "unknown", "other-session", "job", "outside")
    return next(by for by in order if by in kinds)
