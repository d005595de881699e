"""Paths that go back together or not at all: the files of a database, and two spellings of one name."""

from collections.abc import Iterator

import msgspec

from dsh_takeback.handlers.recall.plan import Differences
from dsh_takeback.handlers.recall.spelling import Respelled
from dsh_takeback.handlers.scan.databases import is_named_like_a_companion, main_file, members
from dsh_takeback.handlers.store.compare import Comparison
from dsh_takeback.handlers.store.paths import at_or_below, folders_of


class Group(msgspec.Struct, array_like=True):
    paths: set[bytes]
    """The members that differ."""
    files: set[bytes] = set()
    """All that its databases can have, differing or not."""
    folders: set[bytes] = set()
    """Those that are databases."""


def databases_of(comparison: Comparison) -> set[bytes]:
    """Names count too, for snapshots of format 1 and imported ones have not looked at the content."""
    before, after = comparison.before, comparison.after
    names = (*comparison.differences, *before.left_out, *after.left_out)
    return (
        before.databases
        | after.databases
        | {main_file(path) for path in names if is_named_like_a_companion(path)}
    )


def groups_of(comparison: Comparison, candidates: Differences, respelled: Respelled) -> list[Group]:
    """No path is in two of them."""
    groups: dict[bytes, Group] = {}
    for group in (*_databases(comparison, candidates), *_twins(candidates, respelled)):
        for other in {id(groups[path]): groups[path] for path in group.paths & groups.keys()}.values():
            group = Group(group.paths | other.paths, group.files | other.files, group.folders | other.folders)
        groups |= dict.fromkeys(group.paths, group)
    return list({id(group): group for group in groups.values()}.values())


def _databases(comparison: Comparison, candidates: Differences) -> Iterator[Group]:
    databases = databases_of(comparison)
    if not databases:
        return
    inside: dict[bytes, set[bytes]] = {}
    marked = (comparison.before.databases | comparison.after.databases) & folders_of(candidates)
    for path, folder in at_or_below(marked, candidates).items():
        inside.setdefault(folder, set()).add(path)
    for folder, paths in inside.items():
        yield Group(paths, folders={folder})
    for database in databases - marked:
        files = set(members(database))
        if paths := files & candidates.keys():
            yield Group(paths, files=files)


def _twins(candidates: Differences, respelled: Respelled) -> Iterator[Group]:
    paths: dict[bytes, set[bytes]] = {}
    for path, top in at_or_below([*respelled, *respelled.values()], candidates).items():
        paths.setdefault(respelled.get(top, top), set()).add(path)
    return map(Group, paths.values())


def incomplete(group: Group, comparison: Comparison, uncovered: dict[bytes, str]) -> str | None:
    """Why the checkpoint or the present does not hold all of a database, as of one moment."""
    before, after = comparison.before, comparison.after
    if not after.torn.isdisjoint(group.files | group.folders):
        return "unstable"
    if any(path in uncovered or before.hides(path) or after.hides(path) for path in group.files):
        return "incomplete"
    # A server's socket is no part of its data.
    lacking = (path for path, reason in uncovered.items() if reason != "special")
    return "incomplete" if group.folders and at_or_below(group.folders, lacking) else None
