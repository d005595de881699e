"""What a plan has to do with paths outside the workspace.

A snapshot holds those of every session. A plan has only those that its own conversation went to.
"""

import os
from collections.abc import Collection, Container

from dsh_takeback.adapters.system.locations import is_real
from dsh_takeback.handlers.recall.screening import Differences, Reasons
from dsh_takeback.handlers.scan.files import is_plain_folder
from dsh_takeback.handlers.store.entries import is_folder
from dsh_takeback.handlers.store.paths import (
    absolute,
    ancestors,
    at_or_below,
    child,
    folders_of,
    is_outside,
    parent,
)


def screen_elsewhere(
    root: bytes,
    candidates: Differences,
    uncovered: Reasons,
    roots: Collection[bytes],
    ours: Collection[bytes],
) -> tuple[Differences, Reasons]:
    """`roots` are the folders covered in full. `ours` are the paths that the agent changed or moved to."""
    outside = {path for path in (*candidates, *uncovered) if is_outside(path)}
    if not outside:
        return candidates, uncovered
    ours = set(filter(is_outside, ours))
    within = at_or_below(at_or_below(roots, ours).values(), outside).keys()
    named = (ours | folders_of(ours)) & outside - within
    for path in sorted(named & candidates.keys(), reverse=True):
        # Above a file that a tool named, a folder is only made again, or removed if it holds nothing else.
        before, after = candidates[path].before, candidates[path].after
        if (is_folder(after) and before) or (is_folder(before) and (after or _holds_more(root, path, named))):
            named.remove(path)
    candidates = {
        path: each
        for path, each in candidates.items()
        if path not in outside or path in within or path in named
    }
    # What a tool named, and could not be stored, has no change to tell whose it is.
    named |= {path for path in outside & uncovered.keys() if not at_or_below(roots, [path])}
    uncovered = {
        path: why for path, why in uncovered.items() if path not in outside or path in within or path in named
    }
    reachable: dict[bytes, bool] = {}
    for path in sorted(outside & candidates.keys()):
        if (folder := parent(path)) not in reachable:
            reachable[folder] = _is_reachable(root, folder, candidates)
        if not reachable[folder]:
            del candidates[path]
            uncovered[path] = "in-the-way"
    return candidates, uncovered


def _is_reachable(root: bytes, folder: bytes, changing: Container[bytes]) -> bool:
    """Whether it is a folder, by no link, or can be made one by the plan."""
    for step in (folder, *ancestors(folder)) if folder else ():
        if step not in changing:
            location = absolute(root, step)
            try:
                return is_plain_folder(os.lstat(location)) and is_real(location)
            except OSError:
                return False
    return False


def _holds_more(root: bytes, folder: bytes, known: Container[bytes]) -> bool:
    try:
        return any(child(folder, name) not in known for name in os.listdir(absolute(root, folder)))
    except OSError:
        return True
