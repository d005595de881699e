"""What is kept out of snapshots whatever the project's ignore rules say: by the settings, or by its name."""

import hashlib
import os
import re
import stat
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from dsh_takeback.handlers.scan.churn import Churn
from dsh_takeback.handlers.scan.databases import is_named_like_a_companion, main_file
from dsh_takeback.handlers.scan.ignore import patterns_of
from dsh_takeback.handlers.store.manifest import LeftOut
from dsh_takeback.handlers.store.paths import folders_of, is_outside, way_to

_REPOSITORIES = frozenset(b".git .hg .svn .jj .sl .bzr .pijul _darcs .fslckout _fossil_".split())
_BARE_GIT = (b"HEAD", b"objects", b"refs")
_SUBVERSION_SERVER = (b"README.txt", b"format", b"conf", b"db", b"hooks", b"locks")
_ENVIRONMENT_PARTS = frozenset(b"pyvenv.cfg cachedir.tag bin etc include lib lib64 scripts share".split())


def is_repository_name(name: bytes) -> bool:
    return name.lower() in _REPOSITORIES


def is_bare_repository(names: Collection[bytes]) -> bool:
    return any(all(sign in names for sign in signs) for signs in (_BARE_GIT, _SUBVERSION_SERVER))


def rebuildable_names(names: Collection[bytes]) -> Callable[[bytes], bool] | None:
    """For a virtual environment or a cache folder, the test of which names in it its tool has made."""
    if b"pyvenv.cfg" in names:
        return lambda name: name.lower() in _ENVIRONMENT_PARTS
    return (lambda name: True) if b"CACHEDIR.TAG" in names else None


PACKAGES = b"node_modules"
TEMPORARY_PREFIX = b".takeback-"
_TEMPORARY = re.compile(re.escape(TEMPORARY_PREFIX) + rb"[0-9a-f]{16}-([a-z]+-)?\d+")


def is_temporary(name: bytes) -> bool:
    """Whether a recall has put it there for a moment, in this workspace or in one that overlaps it."""
    return name.startswith(TEMPORARY_PREFIX) and bool(_TEMPORARY.fullmatch(name))


class Load(NamedTuple):
    files: int = 0
    size: int = 0

    def plus(self, other: "Load", times: int = 1) -> "Load":
        return Load(self.files + times * other.files, self.size + times * other.size)

    def fits(self, room: "Load") -> bool:
        return self.files <= room.files and self.size <= room.size


Pool = Literal["data", "covered"]
"""What does not count towards the workspace's limits has room of its own: ignored data, and what is covered
because the person asked or a session moved there."""


@dataclass(frozen=True)
class Policy:
    excludes: bytes
    protected: tuple[bytes, ...]
    """The DSH home and the stores, in the workspace and outside it."""
    max_file_bytes: int
    max_files: int = field(repr=False)
    max_bytes: int = field(repr=False)
    mounts: Mapping[bytes, bytes] = field(default_factory=dict)
    """A mount changes what is at a path and tells no watch, so it counts as a change of policy."""
    skipped: Mapping[bytes, LeftOut] = field(default_factory=dict)
    """Left out of this snapshot only."""
    room: Mapping[Pool, Load] = field(default_factory=dict)
    build_folders: tuple[bytes, ...] = ()
    """Names of folders that can be rebuilt, if git ignores them."""
    leaves_packages: bool = False
    """`node_modules` can be rebuilt, ignored or not."""
    covered: tuple[bytes, ...] = ()
    roots: tuple[bytes, ...] = field(default=(), repr=False)
    """Folders outside the workspace that are covered like it."""
    max_repository_bytes: int = field(default=0, repr=False)
    churn: Churn | None = field(default=None, repr=False)

    @cached_property
    def digest(self) -> bytes:
        """Of all that decides what becomes of a name."""
        return hashlib.sha256(repr(self).encode()).digest()

    @cached_property
    def ways_to_covered(self) -> set[bytes]:
        return folders_of(self.covered)

    @cached_property
    def _exclude_verdict(self) -> Callable[[bytes, bytes, bool], bool | None]:
        if sys.platform == "win32":
            verdict = patterns_of(self.excludes.lower()).verdict
            return lambda path, name, is_folder: verdict(path.lower(), name.lower(), is_folder)
        else:
            return patterns_of(self.excludes).verdict

    def max_bytes_at(self, path: bytes) -> int:
        is_covered = self.covered and any((path + b"/").startswith(each + b"/") for each in self.covered)
        return max(self.room["covered"].size, self.max_file_bytes) if is_covered else self.max_file_bytes

    def is_packages(self, path: bytes, name: bytes) -> bool:
        """Of a folder. `!node_modules/` in the exclude list says that it is not."""
        return name == PACKAGES and self.leaves_packages and self._exclude_verdict(path, name, True) is None

    def skipping(self, paths: Iterable[bytes], reason: LeftOut) -> "Policy":
        return replace(self, skipped={**self.skipped, **dict.fromkeys(sorted(paths), reason)})

    def unlimited(self) -> "Policy":
        return replace(self, max_files=sys.maxsize, max_bytes=sys.maxsize)

    def forbids(self, path: bytes, name: bytes, is_folder: bool) -> LeftOut | None:
        """Why `path` is never captured and never touched, given that its ancestors are."""
        if is_repository_name(name):
            return "repository"
        if path in self.protected or is_temporary(name) or self._is_excluded(path, name, is_folder):
            return "excluded"
        # A file that is mounted cannot be replaced.
        return "mounted" if path in self.mounts and not is_folder else self.skipped.get(path)

    def _is_excluded(self, path: bytes, name: bytes, is_folder: bool) -> bool:
        if is_outside(path):
            # A pattern such as `config/prod.yml` may mean any folder there, such as a worktree.
            tails = (path[match.end() :] for match in re.finditer(b"/", path))
            return any(self._is_excluded(tail, name, is_folder) for tail in tails)
        verdict = self._exclude_verdict
        # The log of an excluded database holds its rows too.
        is_companion = not is_folder and is_named_like_a_companion(name)
        return bool(
            verdict(path, name, is_folder)
            or (is_companion and verdict(main_file(path), main_file(name), False))
        )

    def cannot_store(self, path: bytes, status: os.stat_result) -> LeftOut | None:
        if stat.S_ISREG(status.st_mode):
            is_too_large = status.st_size > self.max_file_bytes and status.st_size > self.max_bytes_at(path)
            return "too-large" if is_too_large else None
        name = path.rpartition(b"/")[2]
        # Recent versions of git refuse a link by this name.
        return None if stat.S_ISLNK(status.st_mode) and name.lower() != b".gitmodules" else "special"

    def forbids_anywhere(self, path: bytes, is_folder: bool) -> LeftOut | None:
        for step in way_to(path):
            if reason := self.forbids(step, step.rpartition(b"/")[2], is_folder or step != path):
                return reason
        return None
