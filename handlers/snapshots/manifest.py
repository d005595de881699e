"""What a git tree cannot hold: permission bits, empty folders, and what was left out and why."""

import stat
from functools import cache
from typing import Literal

import msgspec

from dsh_takeback.handlers.core.errors import Unavailable
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.core.state import FORMAT
from dsh_takeback.handlers.snapshots.entries import Difference
from dsh_takeback.handlers.snapshots.paths import parent

LeftOut = Literal[
    "excluded",
    "repository",
    "too-large",
    "unreadable",
    "special",
    "unstable",
    "ignored-folder",
    "ignored-large",
    "not-recorded",
]

HIDDEN_BY_IGNORE_RULES = ("ignored-folder", "ignored-large")

GIT_FILE, GIT_EXECUTABLE, GIT_LINK, GIT_FOLDER = 0o100644, 0o100755, 0o120000, 0o40000


def git_mode(mode: int) -> int:
    if stat.S_ISREG(mode):
        return GIT_EXECUTABLE if mode & stat.S_IXUSR else GIT_FILE
    return stat.S_IFMT(mode)


def usual_mode(stored: int, umask: int) -> int:
    """The mode of what git stores as `stored`, unless the manifest says otherwise."""
    if stored == GIT_LINK:
        return stored
    return stat.S_IFMT(stored) | (0o666 if stored == GIT_FILE else 0o777) & ~umask


@cache
def _usual_modes(umask: int) -> frozenset[int]:
    return frozenset(usual_mode(stored, umask) for stored in (GIT_FILE, GIT_EXECUTABLE, GIT_LINK, GIT_FOLDER))


class Manifest(msgspec.Struct, kw_only=True):
    version: int = FORMAT
    identity: str | None
    """Of the workspace folder. None if it was gone, or is not known."""
    umask: int
    """The same throughout a store."""
    modes: dict[bytes, int] = {}
    """Of the files and folders whose mode is not the usual one."""
    bare: set[bytes] = set()
    """Folders with no file of their own, which git may not have."""
    left_out: dict[bytes, LeftOut] = {}
    ignored: set[bytes] = set()
    """Stored, although git ignores them."""
    seen: set[bytes] = set()
    """Known, as stored or as absent, whatever the ignore rules hide."""
    foreign_rules: dict[bytes, bytes] | None = None
    """Set if it was imported from a tool that left paths out without saying which, and kept no permissions.

    Holds the ignore and exclude rules that the tool went by, for each folder that had any.
    """

    def mode(self, path: bytes, stored: int) -> int:
        return self.modes.get(path) or usual_mode(stored, self.umask)

    def has_unusual(self, modes: set[int]) -> bool:
        return not modes <= _usual_modes(self.umask)

    def set_mode(self, path: bytes, mode: int) -> None:
        if mode not in _usual_modes(self.umask):
            self.modes[path] = mode

    def hides(self, path: bytes) -> LeftOut | None:
        """Why this snapshot does not know what was at `path`."""
        if path in self.seen:
            return None
        while path and self.left_out:
            if reason := self.left_out.get(path):
                return reason
            path = parent(path)
        return None

    def encode(self) -> bytes:
        """In order, so that snapshots which hold the same have the same tree."""
        fields = msgspec.structs.asdict(self)
        fields |= {name: dict(sorted(fields[name].items())) for name in ("modes", "left_out")}
        fields |= {name: sorted(fields[name]) for name in ("bare", "ignored", "seen")}
        return msgspec.msgpack.encode(fields)

    @classmethod
    def decode(cls, content: bytes) -> "Manifest":
        version = msgspec.msgpack.decode(content, type=_Versioned).version
        if version > FORMAT:
            raise Unavailable(
                "This checkpoint has the newer format {found}. Upgrade dsh-takeback.", found=version
            )
        return msgspec.msgpack.decode(content, type=cls)


class _Versioned(msgspec.Struct):
    version: int


class Snapshot(msgspec.Struct, frozen=True):
    id: SnapshotId
    tree: str
    """Git's id of the top tree, which is equal for snapshots that hold the same."""
    manifest: Manifest
    unstored: tuple[Difference, ...] | None = None
    """Set for a mere glance, which has no tree: these changes lie on top of the stored snapshot `id`."""
