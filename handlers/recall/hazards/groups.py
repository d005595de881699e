"""Paths that go back together or not at all: the files of a database, and two spellings of one name."""

import os
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from dsh_takeback.handlers.recall.hazards.names import Respelled
from dsh_takeback.handlers.recall.screening import Differences
from dsh_takeback.handlers.scan.databases import (
    SERVER_LOGS,
    is_named_like_a_companion,
    main_file,
    members,
    parts_among,
)
from dsh_takeback.handlers.store.compare import Comparison
from dsh_takeback.handlers.store.paths import absolute, at_or_below, child, folders_of, relative


class Group(msgspec.Struct, array_like=True):
    paths: set[bytes]
    """The members that differ."""
    files: set[bytes] = set()
    """All that its databases can have, differing or not."""
    folders: set[bytes] = set()
    """Those that belong to them with all that is in them."""
    reaches_out: bool = False
    """A link leads to a part outside the workspace."""


def databases_of(comparison: Comparison) -> set[bytes]:
    """Names count too, for snapshots of format 1 and imported ones have not looked at the content."""
    before, after = comparison.before, comparison.after
    names = (*comparison.differences, *before.left_out, *after.left_out)
    return (
        before.databases
        | after.databases
        | {main_file(path) for path in names if is_named_like_a_companion(path)}
    )


def groups_of(
    root: bytes, comparison: Comparison, candidates: Differences, respelled: Respelled
) -> list[Group]:
    """No path is in two of them."""
    groups: dict[bytes, Group] = {}
    for group in (*_databases(root, comparison, candidates), *_twins(candidates, respelled)):
        for other in {id(groups[path]): groups[path] for path in group.paths & groups.keys()}.values():
            group = Group(
                group.paths | other.paths,
                group.files | other.files,
                group.folders | other.folders,
                group.reaches_out or other.reaches_out,
            )
        groups |= dict.fromkeys(group.paths, group)
    return list({id(group): group for group in groups.values()}.values())


def _databases(root: bytes, comparison: Comparison, candidates: Differences) -> Iterator[Group]:
    databases = databases_of(comparison)
    if not databases:
        return
    inside: dict[bytes, set[bytes]] = {}
    marked = (comparison.before.databases | comparison.after.databases) & folders_of(candidates)
    for path, folder in at_or_below(marked, candidates).items():
        inside.setdefault(folder, set()).add(path)
    for folder, paths in inside.items():
        if (group := _database_in(root, folder, paths, comparison, candidates)).paths:
            yield group
    for database in databases - marked:
        files = set(members(database))
        if paths := files & candidates.keys():
            yield Group(paths, files=files)


def _database_in(
    root: bytes, folder: bytes, differing: set[bytes], comparison: Comparison, candidates: Differences
) -> Group:
    known = {*differing, *at_or_below([folder], comparison.after.left_out)}
    names = {path[len(folder) + 1 :].partition(b"/")[0] for path in known}
    with suppress(OSError):
        names.update(os.listdir(absolute(root, folder)))
    if (parts := parts_among(names)) is not None:
        tops = {child(folder, name) for name in parts}
        folders = {top for top in tops if os.path.isdir(absolute(root, top))} | (tops & folders_of(differing))
        return Group(set(at_or_below(tops, differing)), {folder, *tops}, folders)
    # As PostgreSQL's tablespaces and its log of writes may be.
    linked = {
        relative(root, os.path.realpath(location))
        for place, subfolders, _ in os.walk(absolute(root, folder))
        for name in subfolders
        if os.path.islink(location := os.path.join(place, name))
    }
    folders = {folder, *filter(None, linked)}
    paths = set(at_or_below(folders, candidates)) if linked else differing
    return Group(paths, folders=folders, reaches_out=None in linked)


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
    hidden = (
        path in uncovered or before.hides(path) or after.hides(path) for path in group.files | group.folders
    )
    if group.reaches_out or any(hidden):
        return "incomplete"
    # A server's socket and its messages are no part of its data.
    logs = {child(folder, name) for folder in group.folders for name in SERVER_LOGS}
    lacking = (path for path, reason in uncovered.items() if reason != "special" and path not in logs)
    return "incomplete" if group.folders and at_or_below(group.folders, lacking) else None
