"""Deciding what a recall changes: pure functions over the comparison of the present with a checkpoint.

In every `Difference` here, `before` is the present and `after` is what the recall would leave.
"""

import stat
from collections.abc import Callable, Collection, Iterable, Mapping

from dsh_takeback.handlers.core.errors import BadRequest
from dsh_takeback.handlers.snapshots.compare import Comparison
from dsh_takeback.handlers.snapshots.entries import Difference, Entry, is_folder
from dsh_takeback.handlers.snapshots.ignore import Layer, is_ignored
from dsh_takeback.handlers.snapshots.paths import ROOT, ancestors, lineage, parent, shown
from dsh_takeback.handlers.snapshots.policy import Policy

Differences = dict[bytes, Difference]
Reasons = dict[bytes, str]

PICKABLE = "ignored"


def left_out_of(comparison: Comparison) -> Reasons:
    present, target = comparison.before, comparison.after
    uncovered: Reasons = {**present.left_out, **target.left_out}
    for path in present.left_out.keys() & target.left_out.keys():
        # That a repository's own `.git` stays as it is goes without saying.
        if uncovered[path] == "repository":
            del uncovered[path]
    return uncovered


def screen(comparison: Comparison, policy: Policy) -> tuple[Differences, Reasons]:
    """What both snapshots know and may be touched today, and what is not covered, with the reason."""
    uncovered = left_out_of(comparison)
    candidates = {}
    for difference in comparison.known():
        # The present snapshot has judged all that exists, but a new rule may exclude what is missing.
        reason = (
            None
            if difference.before
            else policy.forbids_anywhere(difference.path, is_folder(difference.after))
        )
        if reason:
            uncovered[difference.path] = reason
        else:
            candidates[difference.path] = difference
    return candidates, uncovered


def screen_imported(
    candidates: Differences, comparison: Comparison, is_large: Callable[[bytes], bool]
) -> tuple[Differences, Reasons]:
    """An imported snapshot knows no permissions, and may lack a path that existed."""
    present, rules = comparison.before, comparison.after.foreign_rules or {}
    nested = {parent(path) for path, reason in present.left_out.items() if reason == "repository"} - {ROOT}

    def unrecorded(path: bytes, entry: Entry) -> bool:
        layers: tuple[Layer, ...] = ()
        for step in lineage(path):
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
        if before and not after and unrecorded(path, before):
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


def choose(candidates: Iterable[bytes], names: Collection[str]) -> tuple[set[bytes], set[bytes]]:
    """The candidates at or below the named paths, and those of them that were named themselves."""
    wanted = {"" if name == "." else name.removeprefix("./").rstrip("/") for name in names}
    chosen, named, matched = set(), set(), set()
    for path in candidates:
        if hits := wanted.intersection(map(shown, (path, *ancestors(path), ROOT))):
            chosen.add(path)
            matched |= hits
            if shown(path) in hits:
                named.add(path)
    if unknown := wanted - matched - {""}:
        raise BadRequest("{path} is not in the plan.", path=min(unknown))
    return chosen, named


def complete(
    chosen: Collection[bytes], free: Mapping[bytes, Difference], comparison: Comparison
) -> tuple[Differences, Reasons]:
    """Make a choice of the `free` differences stand together, or leave out what cannot.

    A path needs its folders. A folder goes only with all that is in it, and a file in its place needs that.
    """
    stuck = _folders_that_stay(free, comparison)

    def possible(path: bytes) -> bool:
        difference = free.get(path)
        return difference is not None and (path not in stuck or is_folder(difference.after))

    changes: Differences = {}
    blocked: Reasons = {}
    for path in chosen:
        missing = [
            folder
            for folder in (ancestors(path) if free[path].after else ())
            if (difference := comparison.differences.get(folder)) and not is_folder(difference.before)
        ]
        if all(map(possible, (path, *missing))) and all(is_folder(free[folder].after) for folder in missing):
            changes.update((each, free[each]) for each in (path, *missing))
        elif free[path].after:
            blocked[path] = "in-the-way"
    removed = {path for path, change in changes.items() if _removes_folder(change)}
    changes.update((path, change) for path, change in free.items() if not removed.isdisjoint(ancestors(path)))
    # A folder that the choice leaves empty goes too, if the checkpoint had none.
    needed = {
        folder
        for path, change in free.items()
        if path not in changes and not is_folder(change.before)
        for folder in ancestors(path)
    }
    emptied = {folder for path in changes for folder in ancestors(path)}
    for path in sorted(free.keys() - changes.keys(), reverse=True):
        if path in emptied and path not in needed and possible(path) and not free[path].after:
            changes[path] = free[path]
        else:
            needed.update(ancestors(path))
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
    return {folder for path in (*staying, *unknown) for folder in ancestors(path)} | unknown


def listed(changes: Iterable[Difference]) -> list[Difference]:
    """Without the folders that come or go with a listed path."""
    ordered = sorted(changes, key=lambda change: change.path)
    holding = {parent(change.path) for change in ordered}
    return [
        change
        for change in ordered
        if change.before != change.after and (change.path not in holding or (change.before and change.after))
    ]
