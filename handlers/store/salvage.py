"""Keeps the snapshots of a damaged store that are whole, and moves the damage out of it."""

import re
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from dsh_takeback.adapters.durable import sync_folder, write_durably
from dsh_takeback.adapters.system.changes import remove_tree, rename
from dsh_takeback.handlers.core.ids import SnapshotId, new_id
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.reading import Objects, ref
from dsh_takeback.handlers.store.repository import Store

_OBJECT_ID = re.compile(rb"[0-9a-f]{40}")
_TREE_ENTRY = re.compile(rb"(\d+) [^\0]+\0(.{20})", re.DOTALL)

_Object = tuple[bytes, str]
"""Its kind and its id."""


async def whole_snapshots(store: Store) -> set[SnapshotId]:
    """Reads each object once, however many snapshots share it. Git alone would stop at the first fault."""
    commits = {
        each: oid.decode()
        for each, oid in store.commits().items()
        if _OBJECT_ID.fullmatch(oid) and each.isalnum()
    }
    # One damaged line among the packed refs makes git refuse every command, so they are taken out of there.
    for each, oid in commits.items():
        write_durably(store.path / ref(each), oid.encode() + b"\n")
    (store.path / "packed-refs").unlink(missing_ok=True)
    is_whole: dict[_Object, bool] = {}
    parts: dict[_Object, list[_Object]] = {}
    pending: list[_Object] = [(b"commit", oid) for oid in commits.values()]

    def walk(objects: Objects) -> None:
        while pending:
            if (current := pending[-1]) in is_whole:
                pending.pop()
            elif current in parts:
                is_whole[current] = all(is_whole[part] for part in parts.pop(current))
            else:
                parts[current] = _read(objects, *current)
                pending.extend(part for part in parts[current] if part not in is_whole)

    while pending:
        with suppress(GitFailed):
            await store.read(walk)
        if pending:
            is_whole[pending.pop()] = False
    return {each for each, oid in commits.items() if is_whole[b"commit", oid]}


def _read(objects: Objects, kind: bytes, oid: str) -> list[_Object]:
    """The objects that this one names. Raises if it is damaged."""
    if kind == b"commit":
        return [(b"tree", objects.read(oid, kind).split(maxsplit=2)[1].decode())]
    if kind == b"tree":
        entries = _TREE_ENTRY.findall(objects.read(oid, kind))
        return [(b"tree" if mode == b"40000" else b"blob", part.hex()) for mode, part in entries]
    for _ in objects.chunks(oid):
        pass
    return []


async def keep_only_whole(store: Store, whole: Collection[SnapshotId], aside: Path) -> None:
    """`aside` becomes the store as it was. At every moment the snapshots `whole` can be read."""
    store.sweep()
    objects, commits = store.path / "objects", store.commits()
    old = sorted(path for path in objects.glob("*/*") if path.is_file())
    staging = store.path / "salvage.scratch"
    remove_tree(staging, if_possible=True)
    staging.mkdir()
    try:
        wanted = b"".join(commits[each] + b"\n" for each in whole)
        packing = ("pack-objects", "--revs", "--non-empty", "--quiet", "--delta-base-offset")
        await store.run(*packing, staging / "pack", feed=wanted, long=True)
        shutil.copytree(store.path, aside, ignore=shutil.ignore_patterns("objects", "*.scratch", "staging*"))
        store.raise_generation()
        # Under a name of its own, for it may equal that of the damaged pack. Git finds a pack by its index.
        mark = new_id()
        for path in sorted(staging.iterdir(), reverse=True):
            rename(path, store.packs / f"{path.stem}-{mark}{path.suffix}")
        sync_folder(store.packs)
    finally:
        remove_tree(staging, if_possible=True)
    await store.keep_only(whole)
    for path in old:
        (moved := aside / path.relative_to(store.path)).parent.mkdir(parents=True, exist_ok=True)
        rename(path, moved)
