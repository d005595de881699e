"""What a recall does to a repository, as its journal has it. Each part can be run in either direction."""

import msgspec

from dsh_takeback.handlers.store.entries import Entry, ObjectId
from dsh_takeback.handlers.store.git_state import Stash

Settings = list[tuple[bytes, bytes]]


class Part[T](msgspec.Struct, array_like=True):
    name: bytes
    before: T
    after: T
    own: bytes = b""
    """The checkout that it belongs to."""

    def reversed(self) -> "Part[T]":
        return Part(self.name, self.after, self.before, self.own)


class Index(msgspec.Struct, array_like=True):
    digest: bytes
    file: Entry | None
    time: int


class Whole(msgspec.Struct, array_like=True):
    """A repository's folder is made, removed or replaced."""

    states: dict[bytes, ObjectId]
    """To be laid out, by their folders within it. Submodules have one each."""
    earlier: dict[bytes, ObjectId]
    """Likewise, those that go."""
    since: int
    empties: bytes | None = None
    """A folder that was there for it alone."""


class Move(msgspec.Struct):
    key: bytes
    written: dict[bytes, bytes | None] = {}
    """The value that each item is given, by its path."""
    whole: Whole | None = None
    refs: list[Part[bytes | None]] = []
    """Also each `HEAD`, which may be symbolic."""
    settings: list[Part[Settings]] = []
    """Of the branches that come or go."""
    stash: Part[list[Stash]] | None = None
    indexes: list[Part[Index]] = []
    files: list[Part[Entry | None]] = []
    pointers: list[Part[bytes]] = []
    """The `.git` files of checkouts, by their paths."""
    locks: list[bytes] = []
    """The checkouts whose index is locked meanwhile."""
    origins: list[str] = []
    """Those whose kept objects may be needed."""
    tips: list[bytes] = []

    @property
    def paths(self) -> list[bytes]:
        """Those that come or go in the workspace's folders."""
        return [*(each.name for each in self.pointers), *[self.key] * bool(self.whole)]
