"""Line diffs of many files at once. Git compares a batch of paths in one run."""

import re
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Literal, NamedTuple

from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.store.entries import NO_OBJECT, Difference, Entry, ObjectId
from dsh_takeback.handlers.store.repository import Store, ref

_MOST_PATH_BYTES_AS_ARGUMENTS = 16_000
_FILE_HEADER = re.compile(rb"^diff --git .*\n", re.MULTILINE)
_INDEX = re.compile(rb"^index (\w+)\.\.(\w+)", re.MULTILINE)

Sides = tuple[ObjectId, ObjectId]


class Patch(NamedTuple):
    difference: Difference
    lines: list[str] | Literal["binary"]
    """Hunks in unified form. A link's content is its target, and a very large file counts as binary."""


async def patches(
    store: Store, before_id: SnapshotId, after_id: SnapshotId, differences: Sequence[Difference]
) -> AsyncIterator[list[Patch]]:
    """In batches, in the order of `differences`, which are between those two snapshots."""
    for batch in _batches(differences):
        paths = [b"files/" + each.path for each in batch if _oid(each.before) != _oid(each.after)]
        command = ("diff-tree", "-p", "--full-index", "--no-renames", ref(before_id), ref(after_id), "--")
        bodies = dict(_bodies(await store.run(*command, *paths))) if paths else {}
        yield [Patch(each, _lines(each, bodies)) for each in batch]


def _batches(differences: Sequence[Difference]) -> Iterator[list[Difference]]:
    batch: list[Difference] = []
    size = 0
    for difference in differences:
        batch.append(difference)
        size += len(difference.path) + 8
        if size > _MOST_PATH_BYTES_AS_ARGUMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _oid(entry: Entry | None) -> ObjectId:
    return entry.oid if entry else NO_OBJECT


def _parse_oid(written: bytes) -> ObjectId:
    return ObjectId(bytes.fromhex(written.decode())) if written.strip(b"0") else NO_OBJECT


def _bodies(patch: bytes) -> Iterator[tuple[Sides, bytes]]:
    """By content, which spares reading the names back from git's quoting."""
    for part in _FILE_HEADER.split(patch):
        if index := _INDEX.search(part):
            old, new = map(_parse_oid, index.groups())
            yield (old, new), part[index.end() :].partition(b"\n")[2]


def _lines(difference: Difference, bodies: dict[Sides, bytes]) -> list[str] | Literal["binary"]:
    old, new = _oid(difference.before), _oid(difference.after)
    if old == new:
        return []
    # Git shows a file that became a link as one removed and one added.
    sides = [(old, new)] if (old, new) in bodies else [(old, NO_OBJECT), (NO_OBJECT, new)]
    parts = [bodies.get(each, b"") for each in sides]
    if any(part.startswith(b"Binary") for part in parts):
        return "binary"
    return [line for part in parts for line in part.decode(errors="backslashreplace").split("\n")[2:-1]]
