"""Finds excluded files in stored snapshots, and writes snapshots anew without them."""

from collections import Counter
from collections.abc import Callable, Collection, Container
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import anyio.to_thread
import msgspec

from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.scan.capture import delete_command
from dsh_takeback.handlers.scan.policy import Policy
from dsh_takeback.handlers.store.manifest import LeftOut, Manifest, Snapshot
from dsh_takeback.handlers.store.paths import ancestors, parent, way_to
from dsh_takeback.handlers.store.reading import InGit, changes_in, path_at, ref
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.workspaces.locked import Locked

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

Exclusion = Callable[[bytes], bytes | None]


def exclusion_by(policy: Policy) -> Exclusion:
    """Gives for a file the outermost path that is excluded: the file itself, one of its folders, or None."""

    @cache
    def outermost(path: bytes) -> bytes | None:
        if policy.forbids_anywhere(path, is_folder=False) != "excluded":
            return None
        return next((folder for folder in way_to(path)[:-1] if policy.forbids_anywhere(folder, True)), path)

    return outermost


class Held(NamedTuple):
    """What some snapshots hold of what is excluded."""

    trees: dict[SnapshotId, str]
    """Of the snapshots that hold any."""
    paths: dict[SnapshotId, frozenset[bytes]]
    """For each of them, the outermost paths."""
    files: set[bytes]
    blobs: set[bytes]


async def find_held(
    store: Store,
    snapshot_ids: Collection[SnapshotId],
    exclusion: Exclusion,
    except_blobs: Container[bytes] = (),
) -> Held:
    """Each snapshot is read as its difference from the one before. The caller holds the clean-up lock."""
    held, ordered = Held({}, {}, set(), set()), sorted(snapshot_ids)
    if not ordered:
        return held
    names = "".join(f"{ref(each)}^{{tree}}\n" for each in ordered).encode()
    listing = await store.run("cat-file", "--batch-check=%(objectname)", feed=names, long=True)
    trees = dict(zip(ordered, listing.decode().splitlines(), strict=True))
    pairs = "".join(
        f"{one} {other}\n" for one, other in pairwise(dict.fromkeys([EMPTY_TREE, *trees.values()]))
    )
    output = await store.run(
        "diff-tree", "--stdin", "-r", "-z", "--no-renames", feed=pairs.encode(), long=True
    )

    def follow() -> dict[str, frozenset[bytes]]:
        changes: dict[str, list[tuple[bytes, bytes, InGit]]] = {}
        for tree, name, _, new in changes_in(output):
            if (path := path_at(name)) and (top := exclusion(path)):
                changes.setdefault(tree, []).append((path, top, new))
        by_tree: dict[str, frozenset[bytes]] = {}
        files: set[bytes] = set()
        counts: Counter[bytes] = Counter()
        for tree in dict.fromkeys(trees.values()):
            for path, top, (mode, blob) in changes.get(tree, ()):
                counts[top] -= path in files
                files.discard(path)
                if mode and blob not in except_blobs:
                    counts[top] += 1
                    files.add(path)
                    held.files.add(path)
                    held.blobs.add(blob)
            by_tree[tree] = frozenset(+counts)
        return by_tree

    by_tree = await anyio.to_thread.run_sync(follow)
    for snapshot_id, tree in trees.items():
        if paths := by_tree.get(tree):
            held.trees[snapshot_id], held.paths[snapshot_id] = tree, paths
    return held


async def redact(locked: Locked, snapshot_id: SnapshotId, held: Held, description: bytes) -> Snapshot:
    """The copy has a new id, since other processes remember manifests by id."""
    store, paths = await locked.open_store(), held.paths[snapshot_id]
    old = Snapshot(snapshot_id, held.trees[snapshot_id], await store.manifest(snapshot_id))
    return await store.write(
        old, map(delete_command, paths), lambda: _without(old.manifest, paths), description
    )


def _without(manifest: Manifest, paths: frozenset[bytes]) -> Manifest:
    def stays(path: bytes) -> bool:
        return paths.isdisjoint((path, *ancestors(path)))

    excluded: dict[bytes, LeftOut] = dict.fromkeys(paths, "excluded")
    fields = msgspec.structs.asdict(manifest)
    # Every map and set of a manifest is one of paths.
    for name, value in fields.items():
        if isinstance(value, dict):
            fields[name] = {path: each for path, each in value.items() if stays(path)}
        elif isinstance(value, set):
            fields[name] = set(filter(stays, value))
    redacted = Manifest(**fields)
    redacted.left_out |= excluded
    # Git drops a folder with its last file, and the folder did exist.
    redacted.bare.update(filter(None, map(parent, paths)))
    return redacted
