"""Finds what was never stored and has a new name now, so that a recall does not delete its last copy."""

import os
import re
import stat
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import anyio
import anyio.from_thread

from dsh_takeback.adapters.system.statuses import lstat
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.recall.hazards.names import Respelled, folded
from dsh_takeback.handlers.recall.screening import Differences
from dsh_takeback.handlers.scan.files import born_at, inode_of, open_to_read
from dsh_takeback.handlers.store.compare import Comparison
from dsh_takeback.handlers.store.entries import ObjectId, is_folder
from dsh_takeback.handlers.store.paths import absolute, ancestors, folders_of, parent
from dsh_takeback.handlers.store.reading import Objects
from dsh_takeback.handlers.store.repository import Store

_COMPARED_BYTES = 16 << 10
_LARGEST_COMPARED_BYTES = 8 << 20
_MOST_COMPARED = 1000
_PIECE = re.compile(rb"[^\n\0]{1,64}")
_CLOCK_TICK_NS = 10_000_000
"""The clock that dates files can lag this far behind the one that dates checkpoints."""


def carried_along(comparison: Comparison) -> dict[bytes, bytes]:
    """What both snapshots left out, at different paths, as in a renamed folder: where each is now."""
    present, target = comparison.before.inodes, comparison.after.inodes
    now_at = {present[path]: path for path in present.keys() - target.keys() if present[path][1]}
    return {path: now_at[target[path]] for path in target.keys() - present.keys() if target[path] in now_at}


class Checkpointed(NamedTuple):
    """What the checkpoint holds, to be asked from a worker thread."""

    store: Store
    snapshot_id: SnapshotId
    taken_at_ms: int

    def object_ids(self) -> set[ObjectId]:
        return {oid for _, oid in anyio.from_thread.run(self.store.listing, self.snapshot_id).values()}

    def beginnings(self, oids: Collection[ObjectId]) -> list[bytes]:
        def read(objects: Objects) -> list[bytes]:
            small = (
                oid for oid in islice(oids, _MOST_COMPARED) if objects.size(oid) <= _LARGEST_COMPARED_BYTES
            )
            return [objects.read(oid)[:_COMPARED_BYTES] for oid in small]

        return anyio.from_thread.run(self.store.read, read)


def moved_in(
    root: bytes, comparison: Comparison, candidates: Differences, checkpoint: Checkpointed
) -> list[bytes]:
    """Files that are older than the checkpoint and not in it: from a folder left out, or from outside."""
    moment = checkpoint.taken_at_ms * 1_000_000 - _CLOCK_TICK_NS
    wanted = {each.after.oid for each in candidates.values() if each.after}
    suspects: dict[bytes, ObjectId] = {}
    edited = []
    for path, each in candidates.items():
        if not each.before or is_folder(each.before) or each.before.oid in wanted:
            continue
        replaces = bool(each.after) and not is_folder(each.after)
        with suppress(OSError):
            status = lstat(absolute(root, path))
            is_edited = status.st_mtime_ns >= moment
            if (
                (replaces and is_edited)
                or not _is_only_name(status)
                or not is_older(root, path, checkpoint.taken_at_ms)
            ):
                continue
            # `cp -p` dates a file back too, but leaves its folder's time alone.
            if replaces and not _has_changed_names(root, parent(path), status.st_ctime_ns - _CLOCK_TICK_NS):
                continue
            if _was_moved_since(root, path, moment):
                suspects[path] = each.before.oid
                edited += [path] * is_edited
    if edited:
        has_source = any(
            _has_changed_names(root, path, moment)
            for path, why in comparison.after.left_out.items()
            if why in ("ignored-folder", "build-output")
        )
        for path in _renamed_and_edited(root, edited, candidates, checkpoint, has_source=has_source):
            del suspects[path]
    known = checkpoint.object_ids() if suspects else ()
    return [path for path, oid in suspects.items() if oid not in known]


def _renamed_and_edited(
    root: bytes, paths: list[bytes], candidates: Differences, checkpoint: Checkpointed, *, has_source: bool
) -> Iterator[bytes]:
    """Those that resemble a stored file which has gone or been replaced: by name, or else by content.

    If no ignored folder has lost a name, and so `has_source` is false, a like extension will do.
    """
    lost = {path: each.after.oid for path, each in candidates.items() if each.after and each.after.oid}
    stems = set(map(_stem, lost))
    gone = (path for path in lost if not (before := candidates[path].before) or is_folder(before))
    suffixes = set() if has_source else {os.path.splitext(path)[1] for path in gone}
    unlike = {
        path for path in paths if _stem(path) not in stems and os.path.splitext(path)[1] not in suffixes
    }
    yield from set(paths) - unlike
    beginnings = tuple(filter(None, checkpoint.beginnings(set(lost.values())))) if unlike else ()
    pieces = {piece for each in beginnings for piece in _PIECE.findall(each)}
    for path in unlike if beginnings else ():
        with suppress(OSError), open_to_read(absolute(root, path)) as file:
            own = _PIECE.findall(content := file.read(_COMPARED_BYTES))
            shared = sum(len(piece) for piece in own if piece in pieces)
            if content.startswith(beginnings) or 2 * shared > sum(map(len, own)):
                yield path


def _has_changed_names(root: bytes, folder: bytes, since: int) -> bool:
    with suppress(OSError):
        return lstat(absolute(root, folder)).st_mtime_ns >= since
    return False


def is_older(root: bytes, path: bytes, taken_at_ms: int) -> bool:
    with suppress(OSError):
        location = absolute(root, path)
        return 0 < born_at(location, lstat(location)) < taken_at_ms * 1_000_000 - _CLOCK_TICK_NS
    return False


def _stem(path: bytes) -> bytes:
    return path.rpartition(b"/")[2].lstrip(b".").partition(b".")[0]


def renamed(
    root: bytes, comparison: Comparison, candidates: Differences, respelled: Respelled
) -> Iterator[bytes]:
    """What the checkpoint left out under another name. Nothing else holds its content."""
    target = comparison.after
    if respelled:
        left_out = set(map(folded, target.left_out))
        yield from (path for path, each in candidates.items() if not each.after and folded(path) in left_out)
    inodes = set(target.inodes.values())
    numbers = {number for number, _ in inodes}
    present = [path for path, each in candidates.items() if each.before] if inodes else []
    for path in folders_of(present).union(present):
        with suppress(OSError):
            status = lstat(location := absolute(root, path))
            if status.st_ino in numbers and _is_only_name(status) and path not in target.inodes:
                yield from [path] * (inode_of(location, status) in inodes)


def _was_moved_since(root: bytes, path: bytes, moment: int) -> bool:
    """A new file seems old too if the clock has been set back, but then so does its last change."""
    places = (absolute(root, each) for each in (path, *ancestors(path)))
    return sys.platform == "win32" or any(lstat(place).st_ctime_ns >= moment for place in places)


def _is_only_name(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) or status.st_nlink <= 1
