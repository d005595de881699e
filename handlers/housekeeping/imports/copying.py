"""Copies commits of another repository into a store, each as its difference from the one before."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import anyio.from_thread

from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.housekeeping.imports.omissions import Omissions
from dsh_takeback.handlers.housekeeping.redaction import EMPTY_TREE, Exclusion
from dsh_takeback.handlers.scan.capture import delete_command, put_command
from dsh_takeback.handlers.store.entries import ObjectId
from dsh_takeback.handlers.store.manifest import GIT_LINK, LeftOut, Manifest, Snapshot
from dsh_takeback.handlers.store.paths import ROOT, parent, shown
from dsh_takeback.handlers.store.reading import Objects, changes_in
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.workspaces.locked import Locked

_GITLINK = 0o160000


class _Change(NamedTuple):
    path: bytes
    mode: int
    """0 if the path has gone."""
    oid: ObjectId


class Original(NamedTuple):
    commit: str
    seconds: float
    """Files that were made before this time existed when it was taken."""
    skipped: Collection[bytes]
    """What git could not read then. The commit has nothing of it, or something older."""


class _Copied(NamedTuple):
    commit: str
    snapshot: Snapshot | None
    gitignores: dict[bytes, bytes]
    """By their folders."""
    nested: frozenset[bytes]
    """Repositories, of which the commit has only the name."""
    files: dict[bytes, ObjectId]
    excluded: frozenset[bytes]


_NOTHING = _Copied(EMPTY_TREE, None, {}, frozenset(), {}, frozenset())


class Copier:
    def __init__(self, source: Store, excludes: bytes, omissions: Omissions, ours: Exclusion) -> None:
        """`excludes` are the rules by which the commits left paths out, besides their `.gitignore` files."""
        self._omissions = omissions
        self._ours = ours
        self._source = source
        # A `!` line could only make a path seem recorded, and so let a recall delete it.
        self._excludes = b"\n".join(line for line in excludes.split(b"\n") if not line.startswith(b"!"))
        self._last = _NOTHING

    async def copy(self, locked: Locked, original: Original, description: bytes) -> Snapshot:
        store = await locked.open_store()
        # A clean-up may have removed it while the lock was free.
        last = self._last if self._last.snapshot and store.has(self._last.snapshot.id) else _NOTHING
        changes = await self._changes(last.commit, original.commit)
        gitignores, nested = dict(last.gitignores), set(last.nested)
        files, excluded = dict(last.files), set(last.excluded)
        umask = store.info().umask

        def commands(objects: Objects) -> Iterator[bytes]:
            for path, mode, oid in changes:
                is_rules = path.rpartition(b"/")[2] == b".gitignore"
                nested.discard(path)
                files.pop(path, None)
                if is_rules:
                    gitignores.pop(parent(path), None)
                if mode in (0, _GITLINK):
                    yield delete_command(path)
                    nested.update([path] if mode else [])
                    continue
                files[path] = oid
                if outermost := self._ours(path):
                    excluded.add(outermost)
                else:
                    yield put_command(path, mode, objects.size(oid))
                    yield from objects.chunks(oid)
                if is_rules and mode != GIT_LINK and outermost in (None, path):
                    gitignores[parent(path)] = objects.read(oid)

        def manifest() -> Manifest:
            rules = gitignores | {ROOT: gitignores.get(ROOT, b"") + b"\n" + self._excludes}
            unknown = {*nested, *original.skipped, *self._omissions.in_snapshot(files, original.seconds)}
            left_out: dict[bytes, LeftOut] = {
                path: "not-recorded" for path in unknown if not self._ours(path)
            }
            left_out |= dict.fromkeys(excluded, "excluded")
            made = Manifest(identity=None, umask=umask, left_out=left_out, foreign_rules=rules)
            return last.snapshot.manifest if last.snapshot and last.snapshot.manifest == made else made

        def write(objects: Objects) -> Snapshot:
            return anyio.from_thread.run(store.write, last.snapshot, commands(objects), manifest, description)

        snapshot = await self._source.read(write)
        self._last = _Copied(
            original.commit, snapshot, gitignores, frozenset(nested), files, frozenset(excluded)
        )
        return snapshot

    async def _changes(self, before: str, after: str) -> list[_Change]:
        """Deletions first, since a file may take a folder's place."""
        options = ("-r", "-z", "--no-renames", "--ignore-submodules=none")
        changes = []
        for _, path, _, new in changes_in(await self._source.run("diff-tree", *options, before, after, "--")):
            if not {b"", b".", b"..", b".git"}.isdisjoint(path.lower().split(b"/")):
                raise Refused("It holds the path {path}, which no workspace has.", path=shown(path))
            changes.append(_Change(path, *new))
        return sorted(changes, key=lambda change: change.mode != 0)
