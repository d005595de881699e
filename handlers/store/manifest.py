"""What a git tree cannot hold: permission bits, empty folders, and what was left out and why."""

import re
import stat
import zlib
from collections.abc import Collection
from functools import cache
from typing import Annotated, Any, Literal

import msgspec

from dsh_takeback.handlers.core.errors import NoCheckpoint, Unavailable
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.core.state import FORMAT
from dsh_takeback.handlers.store.entries import Difference, Inode, ObjectId
from dsh_takeback.handlers.store.paths import ancestors, folders_of, is_outside, parent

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
    "rebuildable",
    "build-output",
    "outside",
    "mounted",
    "over-limit",
    "changed-early",
]

OVER_BUDGET = ("ignored-folder", "ignored-large")
"""In format 1, any ignored folder and any ignored file over 1 MiB."""
REBUILDABLE = ("rebuildable", "build-output")
STORED_ON_DEMAND = (*OVER_BUDGET, *REBUILDABLE, "outside")
"""Such a path is left out to save room, and is stored all the same when a tool or a recall is to write it."""

NOTED_BY_FOLDER = ("modes", "left_out", "bare", "ignored", "inodes", "mounts", "databases", "deferred")

_NO_PATH = re.compile(rb"/\.{0,2}/|\0")

GIT_FILE, GIT_EXECUTABLE, GIT_LINK, GIT_FOLDER = 0o100644, 0o100755, 0o120000, 0o40000


def git_mode(mode: int) -> int:
    if stat.S_ISREG(mode):
        return GIT_EXECUTABLE if mode & stat.S_IXUSR else GIT_FILE
    return stat.S_IFMT(mode)


def name_hash(name: bytes) -> int:
    """Enough to show that a folder lacked a name, without keeping the names of what is not stored."""
    return zlib.crc32(name.lower())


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
    umask: Annotated[int, msgspec.Meta(ge=0, le=0o777)]
    """The same throughout a store."""
    modes: dict[bytes, Annotated[int, msgspec.Meta(ge=0, le=0o177777)]] = {}
    """Of the files and folders whose mode is not the usual one."""
    bare: set[bytes] = set()
    """Folders with no file of their own, which git may not have."""
    left_out: dict[bytes, LeftOut] = {}
    ignored: set[bytes] = set()
    """Stored, although git ignores them. A folder stands for all in it."""
    roots: set[bytes] = set()
    """Folders that a session moved to. They are known in full, whatever lies around them."""
    seen: set[bytes] = set()
    """Known, as stored or as absent, whatever the ignore rules hide."""
    unchanged_since: dict[bytes, int] = {}
    """Of the `seen` paths that were added for a tool: since when they had been so, in milliseconds."""
    listings: dict[bytes, tuple[int, list[int]]] = {}
    """Of the folders on the way to those: since when each had had its names, and the `name_hash` of each."""
    inodes: dict[bytes, Inode] = {}
    """Of what is left out, so that it is recognised if it is renamed."""
    mounts: dict[bytes, Inode] = {}
    """The stored folders on which a file system was mounted."""
    databases: set[bytes] = set()
    """Their main files and folders."""
    torn: set[bytes] = set()
    """The databases that were written to while they were read, and so cannot be put back."""
    deferred: set[bytes] = set()
    """Large files that had changed again, and of which this step's snapshot holds an earlier content."""
    repositories: dict[bytes, ObjectId] | None = None
    """The `GitState` of each. None if they were not recorded."""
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
        otherwise: LeftOut | None = "outside" if is_outside(path) else None
        while path and (self.left_out or self.roots):
            if (reason := self.left_out.get(path)) or path in self.roots:
                return reason
            path = parent(path)
        return otherwise

    def hidden_among(self, paths: Collection[bytes]) -> dict[bytes, LeftOut]:
        """As `hides`, for many paths at once."""
        reasons: dict[bytes, LeftOut] = {}
        for path in (
            sorted(folders_of(paths).union(paths)) if self.left_out or any(map(is_outside, paths)) else ()
        ):
            above: LeftOut | None = (
                reasons.get(folder) if (folder := parent(path)) else "outside" if is_outside(path) else None
            )
            if reason := self.left_out.get(path) or (None if path in self.roots else above):
                reasons[path] = reason
        return {path: why for path, why in reasons.items() if path in paths and path not in self.seen}

    def is_ignored(self, path: bytes) -> bool:
        return bool(self.ignored) and (path in self.ignored or not self.ignored.isdisjoint(ancestors(path)))

    def with_folder(self, top: bytes, source: "Manifest") -> "Manifest":
        """It knows that folder as `source` does, but for single paths in it that it had seen before."""

        def is_taken(path: bytes) -> bool:
            return (path + b"/").startswith(top + b"/") and (path == top or path not in self.seen)

        fields: dict[str, Any] = {"roots": self.roots | {top}}
        for name in (*NOTED_BY_FOLDER, "torn"):
            own, theirs = getattr(self, name), getattr(source, name)
            paths = [
                *((own, path) for path in own if not is_taken(path)),
                *((theirs, path) for path in theirs if is_taken(path)),
            ]
            fields[name] = (
                {path for _, path in paths}
                if isinstance(own, set)
                else {path: each[path] for each, path in paths}
            )
        return msgspec.structs.replace(self, **fields)

    def encode(self) -> bytes:
        """In order, so that snapshots which hold the same have the same tree."""
        fields = msgspec.structs.asdict(self)
        for name, value in fields.items():
            if isinstance(value, dict | set):
                fields[name] = dict(sorted(value.items())) if isinstance(value, dict) else sorted(value)
        return msgspec.msgpack.encode(fields)

    @classmethod
    def decode(cls, content: bytes) -> "Manifest":
        version = _decode(content, _Versioned).version
        if version > FORMAT:
            raise Unavailable(
                "This checkpoint has the newer format {found}. Upgrade dsh-takeback.", found=version
            )
        manifest = _decode(content, cls)
        # These are the paths that a recall takes from here and not from git, and writes to.
        for path in (*manifest.bare, *manifest.modes, *manifest.seen, *manifest.roots):
            is_no_folder = path in manifest.bare and not stat.S_ISDIR(manifest.mode(path, GIT_FOLDER))
            is_unknown = is_outside(path) and path not in manifest.seen and manifest.hides(path) == "outside"
            if is_no_folder or is_unknown or _NO_PATH.search(b"/%s/" % path.removeprefix(b"/")):
                raise _unreadable(repr(path))
        return manifest


class _Versioned(msgspec.Struct):
    version: int


def _decode[T](content: bytes, kind: type[T]) -> T:
    try:
        return msgspec.msgpack.decode(content, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as failure:
        raise _unreadable(failure) from None


def _unreadable(cause: object) -> NoCheckpoint:
    return NoCheckpoint("The checkpoint cannot be read from the store: {cause}", cause=cause)


class Snapshot(msgspec.Struct, frozen=True):
    id: SnapshotId
    tree: str
    """Git's id of the top tree, which is equal for snapshots that hold the same."""
    manifest: Manifest
    unstored: tuple[Difference, ...] | None = None
    """Set for a mere glance, which has no tree: these changes lie on top of the stored snapshot `id`."""
