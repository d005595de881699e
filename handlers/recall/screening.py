"""Which differences between the present and a checkpoint a recall may touch at all.

In every `Difference` here, `before` is the present and `after` is what the recall would leave.
"""

import stat
from collections.abc import Callable

from dsh_takeback.handlers.scan.ignore import Layer, is_on_ignored_way
from dsh_takeback.handlers.scan.policy import Policy
from dsh_takeback.handlers.scan.tree import prefix_length
from dsh_takeback.handlers.store.compare import Comparison
from dsh_takeback.handlers.store.entries import Difference, Entry, is_folder
from dsh_takeback.handlers.store.paths import ROOT, ancestors, folders_of, is_outside, parent, way_to

Differences = dict[bytes, Difference]
Reasons = dict[bytes, str]

IGNORED, ELSEWHERE, BEING_WRITTEN = "ignored", "elsewhere", "being-written"
PICKABLE = (IGNORED, ELSEWHERE, BEING_WRITTEN)
"""Such a path goes back if it is named."""
_PUBLIC_REASONS = {"rebuildable": "excluded", "build-output": "ignored-folder"}


def left_out_of(comparison: Comparison) -> Reasons:
    present, target = comparison.before, comparison.after
    uncovered: Reasons = {**present.left_out, **target.left_out}
    for path in present.left_out.keys() & target.left_out.keys():
        # That a repository's own `.git` stays as it is goes without saying.
        if path.rpartition(b"/")[2] == b".git":
            del uncovered[path]
    return {path: _PUBLIC_REASONS.get(reason, reason) for path, reason in uncovered.items()}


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
    for path in comparison.after.deferred:
        uncovered[path] = "changed-often"
        candidates.pop(path, None)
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

    def layers_in(folder: bytes) -> tuple[Layer, ...]:
        return tuple(
            Layer(rules[each], prefix_length(each))
            for each in (folder, *ancestors(folder), ROOT)
            if each in rules
        )

    def unrecorded(path: bytes, entry: Entry) -> bool:
        if not nested.isdisjoint(way_to(path)) or is_on_ignored_way(path, is_folder(entry), layers_in):
            return True
        return present.is_ignored(path) or (path in present.bare if is_folder(entry) else is_large(path))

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
    """Such a change is left alone unless the agent made it. An ignored file that is missing returns.

    All that lies outside the workspace is treated so, missing or not.
    """
    if is_outside(difference.path):
        return bool(difference.before) or not is_folder(difference.after)
    if not difference.before or difference.path in comparison.after.seen:
        return False
    return (comparison.after if difference.after else comparison.before).is_ignored(difference.path)
