"""What the settings keep out of every snapshot, whatever the project's own rules say."""

import hashlib
import os
import stat
from dataclasses import dataclass
from functools import cached_property

from dsh_takeback.handlers.snapshots.ignore import patterns_of
from dsh_takeback.handlers.snapshots.manifest import LeftOut
from dsh_takeback.handlers.snapshots.paths import lineage

CACHE_MARKERS = (b"CACHEDIR.TAG", b"pyvenv.cfg")
MAX_IGNORED_BYTES = 1 << 20


@dataclass(frozen=True)
class Policy:
    excludes: bytes
    protected: tuple[bytes, ...]
    """The DSH home and the stores, where they lie in the workspace."""
    max_file_bytes: int
    max_files: int
    max_bytes: int

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(repr(self).encode()).digest()

    def forbids(self, path: bytes, name: bytes, is_folder: bool) -> LeftOut | None:
        """Why `path` is never captured and never touched, given that its ancestors are."""
        if name.lower() == b".git":
            return "repository"
        if path in self.protected or patterns_of(self.excludes).verdict(path, name, is_folder):
            return "excluded"
        return None

    def cannot_store(self, name: bytes, status: os.stat_result) -> LeftOut | None:
        if stat.S_ISREG(status.st_mode):
            return "too-large" if status.st_size > self.max_file_bytes else None
        # Recent versions of git refuse a link by this name.
        return None if stat.S_ISLNK(status.st_mode) and name.lower() != b".gitmodules" else "special"

    def forbids_anywhere(self, path: bytes, is_folder: bool) -> LeftOut | None:
        for step in lineage(path):
            if reason := self.forbids(step, step.rpartition(b"/")[2], is_folder or step != path):
                return reason
        return None
