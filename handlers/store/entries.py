"""What a snapshot holds at a path."""

import hashlib
import stat
from typing import Literal, NewType

import msgspec

ObjectId = NewType("ObjectId", bytes)
NO_OBJECT = ObjectId(b"")
CHUNK_BYTES = 1 << 20

Kind = Literal["file", "link", "folder"]


class Entry(msgspec.Struct, frozen=True, array_like=True, gc=False):
    mode: int
    """Type and permission bits, as in `st_mode`. A link has no permission bits."""
    oid: ObjectId = NO_OBJECT

    @property
    def kind(self) -> Kind:
        return "folder" if stat.S_ISDIR(self.mode) else "link" if stat.S_ISLNK(self.mode) else "file"


def is_folder(entry: Entry | None) -> bool:
    return entry is not None and stat.S_ISDIR(entry.mode)


class Difference(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """None stands for a path at which there is nothing."""

    path: bytes
    before: Entry | None
    after: Entry | None


class Hasher:
    """Computes git's id for content of a known size."""

    def __init__(self, size: int, kind: bytes = b"blob") -> None:
        self._hash = hashlib.sha1(b"%s %d\0" % (kind, size), usedforsecurity=False)
        self.update = self._hash.update

    def oid(self) -> ObjectId:
        return ObjectId(self._hash.digest())


def object_id(content: bytes) -> ObjectId:
    hasher = Hasher(len(content))
    hasher.update(content)
    return hasher.oid()


Inode = tuple[int, int]
"""Its number, and its birth, which tells it from a later one that is given the same number."""
