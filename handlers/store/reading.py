"""Reads what git says about a store: content, listings and differences."""

import re
from binascii import unhexlify
from collections.abc import Iterator

from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.store.entries import CHUNK_BYTES, Hasher, ObjectId
from dsh_takeback.handlers.store.git import GitFailed, Pipe
from dsh_takeback.handlers.store.manifest import Manifest
from dsh_takeback.handlers.store.paths import is_outside

REFS = "refs/snapshots/"
_INSIDE, _OUTSIDE = b"files/", b"outside/"
"""Where a snapshot's tree has the workspace, and what it holds from elsewhere."""
InGit = tuple[int, ObjectId]
"""Git's mode, 0 for nothing, and its object id."""
_CHANGE = re.compile(rb"\w+ (\w+)\n|:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]*)\0")


def name_in_tree(path: bytes) -> bytes:
    return _OUTSIDE + path[1:] if is_outside(path) else _INSIDE + path


def path_at(name: bytes) -> bytes | None:
    """None for a name in a snapshot's tree that stands for no path."""
    if name.startswith(_INSIDE):
        return name[len(_INSIDE) :]
    return name[len(_OUTSIDE) - 1 :] if name.startswith(_OUTSIDE) else None


def in_git(mode: bytes, oid: bytes) -> InGit:
    return int(mode, 8), ObjectId(unhexlify(oid))


def changes_in(output: bytes) -> Iterator[tuple[str, bytes, InGit, InGit]]:
    """Reads `diff-tree -z`: each path with its two sides, after the later tree's id if that was given."""
    tree = ""
    for named, old_mode, new_mode, old, new, path in map(re.Match.groups, _CHANGE.finditer(output)):
        if named:
            tree = named.decode()
        else:
            yield tree, path, in_git(old_mode, old), in_git(new_mode, new)


def ref(snapshot_id: SnapshotId) -> str:
    return REFS + snapshot_id


def lost(name: str) -> GitFailed:
    return GitFailed("The store has lost {name}, so nothing was changed.", name=name)


class Objects:
    """Reads stored content in a worker thread, and checks it against its id."""

    def __init__(self, pipe: Pipe) -> None:
        self._pipe = pipe

    def size(self, oid: ObjectId) -> int:
        return self._ask(b"info", oid.hex())[1]

    def chunks(self, name: ObjectId | str, kind: bytes = b"blob") -> Iterator[bytes]:
        """Must be read to the end. Raises there if the content is damaged."""
        oid, size = self._ask(b"contents", name if isinstance(name, str) else name.hex(), kind)
        hasher = Hasher(size, kind)
        while size:
            chunk = self._pipe.read(min(size, CHUNK_BYTES))
            hasher.update(chunk)
            size -= len(chunk)
            yield chunk
        self._pipe.read_line()
        if hasher.oid().hex() != oid:
            raise lost(oid)

    def read(self, name: ObjectId | str, kind: bytes = b"blob") -> bytes:
        return b"".join(self.chunks(name, kind))

    def manifest(self, snapshot_id: SnapshotId) -> Manifest:
        return Manifest.decode(self.read(f"{ref(snapshot_id)}:manifest"))

    def _ask(self, command: bytes, name: str, kind: bytes = b"blob") -> tuple[str, int]:
        self._pipe.write(b"%s %s\n" % (command, name.encode()))
        match self._pipe.read_line().split():
            case [oid, found, size] if found == kind:
                return oid.decode(), int(size)
        raise lost(name)
