"""What the disk knows and the snapshots do not: the places where to follow a comparison would do harm."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass

from dsh_takeback.handlers.recall.hazards.copies import possible_copies
from dsh_takeback.handlers.recall.hazards.groups import Group, groups_of
from dsh_takeback.handlers.recall.hazards.moves import (
    Checkpointed,
    carried_along,
    is_older,
    moved_in,
    renamed,
)
from dsh_takeback.handlers.recall.hazards.names import Respelled, folded, twins_among
from dsh_takeback.handlers.recall.hazards.open_files import any_is_open, being_written
from dsh_takeback.handlers.recall.screening import BEING_WRITTEN, Differences, Reasons, mounted_since
from dsh_takeback.handlers.scan.policy import is_repository_name
from dsh_takeback.handlers.scan.projects import read_small
from dsh_takeback.handlers.store.compare import Comparison
from dsh_takeback.handlers.store.entries import is_folder
from dsh_takeback.handlers.store.paths import (
    ROOT,
    absolute,
    ancestors,
    at_or_below,
    child,
    folders_of,
    parent,
    path_of,
)


@dataclass(frozen=True)
class Hazards:
    spared: Reasons
    """Files and whole folders that are left as they are."""
    candidates: Differences
    """All the other differences."""
    groups: list[Group]
    respelled: Respelled
    carried_along: dict[bytes, bytes]
    moved_in: set[bytes]
    """Files that seem never to have been stored. That is not certain, so they go if they are named."""
    moved_over: list[bytes]
    """Stored files in whose place one that was never stored has been moved."""

    def added_to(self, uncovered: Reasons) -> Reasons:
        """A folder that is spared stands for all in it, and what has moved is listed where it is now."""
        unlisted = {*self.carried_along, *at_or_below(self.spared, uncovered)}
        kept = {path: reason for path, reason in uncovered.items() if path not in unlisted}
        return kept | dict.fromkeys(self.carried_along.values(), "moved") | self.spared


def find_hazards(
    root: bytes,
    comparison: Comparison,
    candidates: Differences,
    checkpoint: Checkpointed | None,
    laid_out: set[bytes],
) -> Hazards:
    """In a worker thread. Without `checkpoint`, as for an undo, nothing is taken to have been moved in.

    `laid_out` has each `.git` that was made by the recall which is being undone.
    """
    spared = dict.fromkeys(mounted_since(comparison, candidates), "mounted")
    spared |= _new_checkouts(
        root, comparison, candidates, checkpoint.taken_at_ms if checkpoint else None, laid_out
    )
    candidates = _without(candidates, spared)
    restored = (path for path, each in candidates.items() if not each.before)
    occupied = _occupied(root, set(restored))
    respelled = twins_among(candidates.values(), occupied)
    arrived = moved_in(root, comparison, candidates, checkpoint) if checkpoint else []
    moved_over = [path for path in arrived if (after := candidates[path].after) and not is_folder(after)]
    arrived += possible_copies(root, comparison.after, candidates) if checkpoint else ()
    last_copies = set(renamed(root, comparison, candidates, respelled))
    # What is missing may still return into a folder that has taken another's name.
    staying = at_or_below(last_copies, (path for path, each in candidates.items() if each.before))
    spared |= dict.fromkeys(staying.values(), "moved")
    candidates = {path: each for path, each in candidates.items() if path not in staying}
    respelled = {old: new for old, new in respelled.items() if old in candidates}
    in_the_way = dict.fromkeys(occupied - set(respelled.values()), "in-the-way")
    spared, candidates = spared | in_the_way, _without(candidates, in_the_way)
    groups = groups_of(root, comparison, candidates, respelled)
    # What is in a folder that is only respelled goes back with it.
    carried = {
        old: new
        for old, new in carried_along(comparison).items()
        if not (respelled and folded(old) == folded(new))
    }
    return Hazards(
        spared,
        candidates,
        groups,
        respelled,
        carried,
        set(arrived).difference(moved_over) & candidates.keys(),
        moved_over,
    )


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
            files += [path_of(root, os.path.join(place, name)) for name in names]
    return any_is_open(root, [path for path in files if os.path.isfile(absolute(root, path))])


def _without(candidates: Differences, tops: Reasons) -> Differences:
    spared = at_or_below(tops, candidates)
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


def _new_checkouts(
    root: bytes,
    comparison: Comparison,
    candidates: Differences,
    taken_at_ms: int | None,
    laid_out: set[bytes],
) -> Reasons:
    """A repository's data stays. So do its files, if it was moved here or is registered in another."""
    left_out = comparison.before.left_out
    new = [
        path
        for path in left_out.keys() - comparison.after.left_out.keys() - laid_out
        if left_out[path] == "repository"
    ]
    had_files = folders_of(path for path, each in candidates.items() if each.after) if new else set()
    found: Reasons = {}
    for path in new:
        folder, _, name = path.rpartition(b"/")
        if not folder or folder in had_files or not is_repository_name(name):
            continue
        if (pointer := read_small(absolute(root, path))).startswith(b"gitdir:"):
            found[folder] = "worktree"
            lists = {child(above, b".gitmodules") for above in (ROOT, *ancestors(folder))}
            found |= dict.fromkeys(lists & candidates.keys() if b"/modules/" in pointer else (), "worktree")
            # DSH puts one beside its worktrees, without which the next `git add` would take them in.
            if (
                (rules := candidates.get(child(parent(folder), b".gitignore")))
                and parent(folder)
                and not rules.after
            ):
                found[rules.path] = "worktree"
        elif taken_at_ms and is_older(root, path, taken_at_ms):
            found[folder] = "moved"
    return found
