"""What the disk knows and the snapshots do not: the places where to follow a comparison would do harm."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from dsh_takeback.handlers.recall.groups import Group, groups_of
from dsh_takeback.handlers.recall.open_files import any_is_open, being_written
from dsh_takeback.handlers.recall.plan import BEING_WRITTEN, Differences, Reasons, mounted_since
from dsh_takeback.handlers.recall.spelling import Respelled, folded, twins_among
from dsh_takeback.handlers.scan.identity import born_at, inode_of
from dsh_takeback.handlers.scan.projects import read_small
from dsh_takeback.handlers.store.compare import Comparison
from dsh_takeback.handlers.store.entries import is_folder
from dsh_takeback.handlers.store.paths import absolute, ancestors, at_or_below, folders_of, parent

_CLOCK_TICK_NS = 10_000_000
"""The clock that dates files can lag this far behind the one that dates checkpoints."""


@dataclass(frozen=True)
class Hazards:
    spared: Reasons
    """Files and whole folders that are left as they are."""
    candidates: Differences
    """All the other differences."""
    groups: list[Group]
    respelled: Respelled


def find_hazards(
    root: bytes, comparison: Comparison, candidates: Differences, taken_at_ms: int | None
) -> Hazards:
    """In a worker thread. `taken_at_ms` is the checkpoint's time, or None for the undo of our own writing."""
    spared = dict.fromkeys(mounted_since(comparison, candidates), "mounted")
    spared |= dict.fromkeys(_new_checkouts(root, comparison, candidates), "worktree")
    candidates = _without(candidates, spared)
    restored = (path for path, each in candidates.items() if not each.before)
    occupied = _occupied(root, set(restored))
    respelled = twins_among(candidates.values(), occupied)
    last_copies = {*_renamed(root, comparison, candidates, respelled)}
    if taken_at_ms is not None:
        last_copies.update(_moved_in(root, candidates, taken_at_ms * 1_000_000))
    # What is missing may still return into a folder that has taken another's name.
    staying = at_or_below(last_copies, (path for path, each in candidates.items() if each.before))
    spared |= dict.fromkeys(staying.values(), "moved")
    candidates = {path: each for path, each in candidates.items() if path not in staying}
    respelled = {old: new for old, new in respelled.items() if old in candidates}
    in_the_way = dict.fromkeys(occupied - set(respelled.values()), "in-the-way")
    spared, candidates = spared | in_the_way, _without(candidates, in_the_way)
    return Hazards(spared, candidates, groups_of(comparison, candidates, respelled), respelled)


def in_use(root: bytes, hazards: Hazards) -> Reasons:
    """In a worker thread. It changes without a trace on the disk, so it is asked again before writing."""
    files = [path for path, each in hazards.candidates.items() if each.before and each.before.kind == "file"]
    found = dict.fromkeys(being_written(root, files), BEING_WRITTEN)
    for group in hazards.groups:
        if is_database_open(root, group):
            found |= dict.fromkeys(group.paths, "in-use")
    return found


def is_database_open(root: bytes, group: Group) -> bool:
    files = list(group.files)
    for folder in group.folders:
        for place, _, names in os.walk(absolute(root, folder)):
            files += [os.path.join(place, name) for name in names]
    return any_is_open(root, [path for path in files if os.path.isfile(absolute(root, path))])


def _without(candidates: Differences, tops: Reasons) -> Differences:
    spared = at_or_below(tops, candidates) if tops else {}
    return {path: each for path, each in candidates.items() if path not in spared}


def _occupied(root: bytes, restored: set[bytes]) -> set[bytes]:
    """Below a link or a file that is to make way there is nothing, whatever a lookup finds."""
    found: set[bytes] = set()
    folders: set[bytes] = set()
    for path in sorted(restored | folders_of(restored)):
        if not parent(path) or parent(path) in folders:
            with suppress(OSError):
                if stat.S_ISDIR(os.lstat(absolute(root, path)).st_mode):
                    folders.add(path)
                found.add(path)
    return found & restored


def _new_checkouts(root: bytes, comparison: Comparison, candidates: Differences) -> Iterator[bytes]:
    """A linked worktree or a submodule is registered in its repository, which a recall does not change."""
    new = comparison.before.left_out.keys() - comparison.after.left_out.keys()
    links = [path for path in new if path.endswith(b"/.git")]
    had_files = folders_of(path for path, each in candidates.items() if each.after) if links else set()
    for path in links:
        if parent(path) not in had_files and read_small(absolute(root, path)).startswith(b"gitdir:"):
            yield parent(path)


def _renamed(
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
            status = os.lstat(location := absolute(root, path))
            if status.st_ino in numbers and _is_only_name(status) and path not in target.inodes:
                yield from [path] * (inode_of(location, status) in inodes)


def _moved_in(root: bytes, candidates: Differences, taken_at: int) -> Iterator[bytes]:
    """Files that are older than the checkpoint and not in it: from a folder left out, or from outside."""
    stored = {each.after.oid for each in candidates.values() if each.after}
    for path, each in candidates.items():
        is_removed = not each.after or is_folder(each.after)
        if is_removed and each.before and not is_folder(each.before) and each.before.oid not in stored:
            with suppress(OSError):
                status = os.lstat(location := absolute(root, path))
                if status.st_mtime_ns < (earlier := taken_at - _CLOCK_TICK_NS) and _is_only_name(status):
                    is_older = 0 < born_at(location, status) < earlier
                    yield from [path] * (is_older and _was_moved_since(root, path, earlier))


def _was_moved_since(root: bytes, path: bytes, moment: int) -> bool:
    """A new file seems old too if the clock has been set back, but then so does its last change."""
    places = (absolute(root, each) for each in (path, *ancestors(path)))
    return sys.platform == "win32" or any(os.lstat(place).st_ctime_ns >= moment for place in places)


def _is_only_name(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) or status.st_nlink <= 1
