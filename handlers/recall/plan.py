"""Deciding what a recall changes: pure functions over the comparison of the present with a checkpoint.

In every `Difference` here, `before` is the present and `after` is what the recall would leave.
"""

import stat
from collections.abc import Callable, Collection, Iterable, Mapping

from dsh_takeback.handlers.core.errors import BadRequest
from dsh_takeback.handlers.scan.ignore import Layer, is_ignored
from dsh_takeback.handlers.scan.policy import Policy
from dsh_takeback.handlers.store.compare import Comparison
from dsh_takeback.handlers.store.entries import Difference, Entry, is_folder
from dsh_takeback.handlers.store.paths import ROOT, at_or_below, folders_of, parent, shown, way_to

Differences = dict[bytes, Difference]
Reasons = dict[bytes, str]

IGNORED, BEING_WRITTEN = "ignored", "being-written"
PICKABLE = (IGNORED, BEING_WRITTEN)
"""Such a path goes back if it is named."""


def left_out_of(comparison: Comparison) -> Reasons:
    present, target = comparison.before, comparison.after
    uncovered: Reasons = {**present.left_out, **target.left_out}
    for path in present.left_out.keys() & target.left_out.keys():
        # That a repository's own `.git` stays as it is goes without saying.
        if path.rpartition(b"/")[2] == b".git":
            del uncovered[path]
    return {path: "excluded" if reason == "rebuildable" else reason for path, reason in uncovered.items()}


def mounted_since(comparison: Comparison, candidates: Differences) -> set[bytes]:
    """The folders that are on another file system now than at the checkpoint."""
    present, target = comparison.before, comparison.after
    if target.version == 1 or target.foreign_rules is not None:
        # It has no record of mounts. One on a folder in which it has files is taken to have been there.
        return present.mounts.keys() - folders_of(path for path, each in candidates.items() if each.after)
    return {path for path, _ in present.mounts.items() ^ target.mounts.items()}


def screen(comparison: Comparison, policy: Policy) -> tuple[Differences, Reasons]:
    """What both snapshots know and may be touched today, and what is not covered, with the reason."""
    uncovered = left_out_of(comparison)
    candidates = {difference.path: difference for difference in comparison.known()}
    # The present snapshot has judged all that exists, but a new rule may exclude what is missing.
    missing = {path for path, difference in candidates.items() if not difference.before}
    folders = folders_of(missing)
    forbidden: Reasons = {}
    for path in sorted(missing | folders):
        as_folder = path in folders or is_folder(candidates[path].after)
        if reason := forbidden.get(parent(path)) or policy.forbids(path, path.rpartition(b"/")[2], as_folder):
            forbidden[path] = reason
            if path in missing:
                uncovered[path] = reason
                del candidates[path]
    return candidates, uncovered


def screen_imported(
    candidates: Differences, comparison: Comparison, is_large: Callable[[bytes], bool], is_empty: bool
) -> tuple[Differences, Reasons]:
    """An imported snapshot knows no permissions, and may lack a path that existed, or all of them."""
    present, rules = comparison.before, comparison.after.foreign_rules or {}
    nested = {parent(path) for path, reason in present.left_out.items() if reason == "repository"} - {ROOT}

    def unrecorded(path: bytes, entry: Entry) -> bool:
        layers: tuple[Layer, ...] = ()
        for step in way_to(path):
            if text := rules.get(folder := parent(step)):
                layers = (Layer(text, len(folder) + 1 if folder else 0), *layers)
            if step in nested or is_ignored(
                layers, step, step.rpartition(b"/")[2], step != path or is_folder(entry)
            ):
                return True
        return path in present.ignored or (path in present.bare if is_folder(entry) else is_large(path))

    kept: Differences = {}
    uncovered: Reasons = {}
    for path, difference in candidates.items():
        before, after = difference.before, difference.after
        if before and not after and (is_empty or unrecorded(path, before)):
            uncovered[path] = "not-recorded"
            continue
        if before and after and before.kind == after.kind:
            executable = before.kind == "file" and (before.mode ^ after.mode) & stat.S_IXUSR
            flipped = (
                before.mode & ~0o111
                if before.mode & stat.S_IXUSR
                else before.mode | (before.mode & 0o444) >> 2
            )
            after = Entry(flipped if executable else before.mode, after.oid)
        if before != after:
            kept[path] = Difference(path, before, after)
    return kept, uncovered


def is_ignored_change(comparison: Comparison, difference: Difference) -> bool:
    """Such a change is left alone unless the agent made it. An ignored file that is missing returns."""
    if not difference.before or difference.path in comparison.after.seen:
        return False
    return difference.path in (comparison.after if difference.after else comparison.before).ignored


def choose(candidates: Collection[bytes], names: Collection[str]) -> tuple[set[bytes], set[bytes]]:
    """The candidates at or below the named paths, and those of them that were named themselves."""
    wanted = {"" if name == "." else name.removeprefix("./").rstrip("/") for name in names}
    tops = {path for path in folders_of(candidates).union(candidates) if shown(path) in wanted}
    if unknown := wanted - set(map(shown, tops)) - {""}:
        raise BadRequest("{path} is not in the plan.", path=min(unknown))
    return set(candidates if "" in wanted else at_or_below(tops, candidates)), tops.intersection(candidates)


def complete(
    chosen: Collection[bytes],
    free: Mapping[bytes, Difference],
    comparison: Comparison,
    respelled: Mapping[bytes, bytes],
) -> tuple[Differences, Reasons]:
    """Make a choice of the `free` differences stand together, or leave out what cannot.

    A path needs its folders. A folder goes only with all that is in it, and a file in its place needs that.
    """
    # A folder that is only respelled takes along whatever is in it.
    renamed = {old for old, new in respelled.items() if new in free and is_folder(free[new].after)}
    stuck = _folders_that_stay(free, comparison) - renamed

    def possible(path: bytes) -> bool:
        difference = free.get(path)
        return difference is not None and (path not in stuck or is_folder(difference.after))

    def is_missing(folder: bytes) -> bool:
        return folder in comparison.differences and not is_folder(comparison.differences[folder].before)

    unreachable: set[bytes] = set()
    for folder in sorted(folders_of(chosen)):
        can_be_made = possible(folder) and is_folder(free[folder].after)
        if parent(folder) in unreachable or (is_missing(folder) and not can_be_made):
            unreachable.add(folder)
    changes: Differences = {}
    blocked: Reasons = {}
    for path in chosen:
        if possible(path) and not (free[path].after and parent(path) in unreachable):
            changes[path] = free[path]
        elif free[path].after:
            blocked[path] = "in-the-way"
    way = folders_of(path for path, change in changes.items() if change.after)
    changes.update((folder, free[folder]) for folder in way if is_missing(folder))
    removed = [path for path, change in changes.items() if _removes_folder(change)]
    changes.update((path, free[path]) for path in at_or_below(removed, free))
    # A folder that the choice leaves empty goes too, if the checkpoint had none.
    emptied = folders_of(changes)
    needed = folders_of(path for path in free if path not in changes and not is_folder(free[path].before))
    for path in sorted(free.keys() - changes.keys(), reverse=True):
        if path in emptied and path not in needed and possible(path) and not free[path].after:
            changes[path] = free[path]
        else:
            needed.add(parent(path))
    return changes, blocked


def _removes_folder(difference: Difference) -> bool:
    return is_folder(difference.before) and not is_folder(difference.after)


def _folders_that_stay(free: Mapping[bytes, Difference], comparison: Comparison) -> set[bytes]:
    """Of those that the checkpoint lacks, the ones that hold something which cannot go."""
    if not any(map(_removes_folder, free.values())):
        return set()
    staying = [
        path
        for path, difference in comparison.differences.items()
        if difference.before and (path not in free or (free[path].after and not difference.after))
    ]
    unknown = comparison.before.left_out.keys()
    return folders_of([*staying, *unknown]) | unknown


def listed(changes: Iterable[Difference]) -> list[Difference]:
    """Without the folders that come or go with a listed path."""
    ordered = sorted(changes, key=lambda change: change.path)
    holding = {parent(change.path) for change in ordered}
    return [
        change
        for change in ordered
        if change.before != change.after and (change.path not in holding or (change.before and change.after))
    ]
