"""A workspace's bare git repository. Each snapshot is a commit with no parent, under a ref of its own."""

import os
from collections.abc import Callable, Collection, Container, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import anyio.from_thread
import anyio.to_thread
import msgspec

from dsh_takeback.adapters.durable import sync_folder, write_durably
from dsh_takeback.adapters.system.changes import remove, remove_tree, rename
from dsh_takeback.handlers.core.ids import SnapshotId, new_id, new_snapshot_id, now
from dsh_takeback.handlers.store.entries import ObjectId
from dsh_takeback.handlers.store.git import Argument, Git, GitFailed, Pipe
from dsh_takeback.handlers.store.git_state import GitState, decode_git_state
from dsh_takeback.handlers.store.manifest import GIT_FOLDER, Manifest, Snapshot
from dsh_takeback.handlers.store.reading import REFS, InGit, Objects, in_git, lost, name_in_tree, path_at, ref

_CACHED_MANIFESTS = 8
_ID_LENGTH = 40
_FIXED_FILES = {
    "HEAD": b"ref: refs/heads/unused\n",
    "config": b"[core]\n\trepositoryformatversion = 0\n\tbare = true\n",
}


_MOST_PATH_BYTES_AS_ARGUMENTS = 16_000


class StoreInfo(msgspec.Struct):
    """`takeback.json`, by which a store explains itself when the catalog is lost."""

    root: bytes
    umask: int


class Store:
    """Anyone may read it. Writers get it from `Locked`."""

    def __init__(self, git: Git, path: Path) -> None:
        self.git = git
        self.path = path
        self.packs = path / "objects" / "pack"
        self._manifests: dict[SnapshotId, Manifest] = {}
        self._trees: dict[SnapshotId, str] = {}
        self._scaffolds: list[str] = []
        self._git_states: dict[ObjectId, GitState] = {}

    def info(self) -> StoreInfo:
        return msgspec.json.decode((self.path / "takeback.json").read_bytes(), type=StoreInfo)

    async def create(self, root: bytes) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        staging = self.path.with_suffix(".new")
        remove_tree(staging, if_possible=True)
        await Store(self.git, staging).lay_out(root)
        rename(staging, self.path)
        sync_folder(self.path.parent)

    async def lay_out(self, root: bytes) -> bool:
        """Make all but the snapshots as it should be, and say whether anything was not.

        By hand, as gitrepository-layout(5) describes, which saves the first snapshot a process.
        """
        folders = [self.path / name for name in ("objects/pack", "objects/info", REFS)]
        missing = [folder for folder in folders if not folder.is_dir()]
        for folder in missing:
            folder.mkdir(parents=True, exist_ok=True)
        files = {name: content for name, content in _FIXED_FILES.items() if not self._holds(name, content)}
        for name, content in files.items():
            write_durably(self.path / name, content)
        self.generation()
        try:
            self.info()
        except (FileNotFoundError, msgspec.DecodeError, UnicodeError):
            write_durably(
                self.path / "takeback.json", msgspec.json.encode(StoreInfo(root, await self._umask()))
            )
            return True
        return bool(missing or files)

    def _holds(self, name: str, content: bytes) -> bool:
        return (self.path / name).exists() and (self.path / name).read_bytes() == content

    async def _umask(self) -> int:
        """That of the snapshots already there, since their modes are compared with those to come."""
        for snapshot_id in self.snapshot_ids():
            with suppress(GitFailed):
                return (await self.manifest(snapshot_id)).umask
        return 0o777 & ~self.path.stat().st_mode

    async def run(
        self,
        *arguments: Argument,
        feed: bytes | None = None,
        succeeds: Container[int] = (0,),
        long: bool = False,
    ) -> bytes:
        return await self.git.run("--git-dir", self.path, *arguments, feed=feed, succeeds=succeeds, long=long)

    async def read[T](self, reader: Callable[[Objects], T]) -> T:
        """Run `reader` in a worker thread."""
        return await self.git.converse(
            "--git-dir", self.path, "cat-file", "--batch-command", talk=lambda pipe: reader(Objects(pipe))
        )

    async def manifest(self, snapshot_id: SnapshotId) -> Manifest:
        manifest = self._manifests.get(snapshot_id)
        if manifest is None:
            manifest = await self.read(lambda objects: objects.manifest(snapshot_id))
        self._remember(snapshot_id, manifest)
        return manifest

    async def git_state(self, oid: ObjectId | None) -> GitState | None:
        if oid is None:
            return None
        state = self._git_states.get(oid) or decode_git_state(
            await self.read(lambda objects: objects.read(oid))
        )
        self.remember_git_state(oid, state)
        return state

    def remember_git_state(self, oid: ObjectId, state: GitState) -> None:
        self._git_states = dict([*self._git_states.items(), (oid, state)][-_CACHED_MANIFESTS:])

    async def write(
        self,
        base: Snapshot | None,
        commands: Iterable[bytes],
        manifest: Callable[[], Manifest],
        description: bytes = b"",
    ) -> Snapshot:
        """Store `base` as `commands` alter it, durably. These and then `manifest` run in a worker thread."""
        snapshot_id = new_snapshot_id(base.id if base else max(self.snapshot_ids(), default=None))

        def talk(pipe: Pipe) -> Snapshot:
            pipe.write(b"commit %s\n" % ref(snapshot_id).encode())
            pipe.write(b"committer dsh-takeback <> %d +0000\n" % (now() // 1000))
            pipe.write(b"data %d\n%s\n" % (len(description), description))
            if base:
                pipe.write(b'M 040000 %s ""\n' % base.tree.encode())
            for command in commands:
                pipe.write(command)
            final = manifest()
            if not base or final is not base.manifest:
                content = final.encode()
                pipe.write(b"M 100644 inline manifest\ndata %d\n%s\n" % (len(content), content))
            pipe.write(b'ls ""\n\ndone\n')
            return Snapshot(snapshot_id, pipe.read_line().split()[2].decode(), final)

        before = set(os.listdir(self.packs))
        try:
            # Compression and deltas are left to the clean-up, which nobody waits for.
            options = ("-c", "pack.compression=0", "fast-import", "--quiet", "--done", "--depth=0")
            snapshot = await self.git.converse("--git-dir", self.path, *options, talk=talk)
            await anyio.to_thread.run_sync(self._sync)
        except BaseException:
            with suppress(OSError):
                (self.path / ref(snapshot_id)).unlink(missing_ok=True)
                self.sweep(set(os.listdir(self.packs)) - before)
            raise
        finally:
            while self._scaffolds:
                oid = self._scaffolds.pop()
                with suppress(OSError):
                    remove(self.path / "objects" / oid[:2] / oid[2:])
        self._trees[snapshot_id] = snapshot.tree
        self._remember(snapshot_id, snapshot.manifest)
        return snapshot

    def scaffold(self, listing: bytes) -> bytes:
        """From the thread of a `write`: the id of a tree that lasts until that write has ended."""
        oid = anyio.from_thread.run(partial(self.run, "mktree", "-z", "--missing", feed=listing)).strip()
        self._scaffolds.append(oid.decode())
        return oid

    def _sync(self) -> None:
        """Git syncs its files, but not the folders into which it renames them."""
        sync_folder(self.packs)
        sync_folder(self.path / REFS)

    def _remember(self, snapshot_id: SnapshotId, manifest: Manifest) -> None:
        self._manifests.pop(snapshot_id, None)
        self._manifests[snapshot_id] = manifest
        if len(self._manifests) > _CACHED_MANIFESTS:
            del self._manifests[oldest := next(iter(self._manifests))]
            self._trees.pop(oldest, None)

    def known_alike(self, one: SnapshotId, other: SnapshotId) -> bool:
        """Whether both exist and are known, without asking git, to hold the same."""
        return (
            self._trees.get(one, one) == self._trees.get(other, other) and self.has(one) and self.has(other)
        )

    def sweep(self, pack_files: Iterable[str] = ()) -> None:
        """Remove what a killed writer leaves, and `pack_files`."""
        patterns = (
            "objects/pack/tmp_*",
            "objects/pack/*.keep",
            "fast_import_crash_*",
            f"{REFS}*.lock",
            "packed-refs.*",
            "*.tmp",
        )
        leftovers = [path for pattern in patterns for path in self.path.glob(pattern)]
        # An index goes before its pack, so that git never sees one without the other.
        for path in leftovers + sorted(self.packs / name for name in pack_files):
            remove(path, missing_ok=True)

    async def descriptions(self) -> dict[SnapshotId, bytes]:
        """Of every snapshot, oldest first."""
        listing = await self.run("for-each-ref", "--format=%(refname:lstrip=2) %(subject)", REFS, long=True)
        pairs = (line.partition(b" ") for line in listing.split(b"\n") if line)
        return {SnapshotId(name.decode()): description for name, _, description in pairs}

    def snapshot_ids(self) -> set[SnapshotId]:
        return {*self._loose_refs(), *self._packed_refs()}

    def has(self, snapshot_id: SnapshotId) -> bool:
        return (self.path / ref(snapshot_id)).exists() or snapshot_id in self._packed_refs()

    async def keep_only(self, snapshot_ids: Collection[SnapshotId]) -> None:
        """Remove all other refs, and pack these: each loose one takes a whole block of the disk."""
        commits, loose = self.commits(), self._loose_refs()
        if broken := [each for each in snapshot_ids if len(commits[each]) != _ID_LENGTH]:
            raise lost(ref(broken[0]))
        # By hand, since git refuses to delete a ref that it cannot read.
        for each in set(loose).difference(snapshot_ids):
            (self.path / ref(each)).unlink()
        if unwanted := self.snapshot_ids().difference(snapshot_ids):
            await self.run(
                "update-ref",
                "--stdin",
                feed="".join(f"delete {ref(each)}\n" for each in unwanted).encode(),
                long=True,
            )
        if self._loose_refs():
            await self.run("pack-refs", "--all", long=True)

    def commits(self) -> dict[SnapshotId, bytes]:
        """What each ref says, read without git, which stops at a broken one."""
        loose = {each: (self.path / ref(each)).read_bytes().strip() for each in self._loose_refs()}
        return self._packed_refs() | loose

    async def listing(self, snapshot_id: SnapshotId, paths: Collection[bytes] = ()) -> dict[bytes, InGit]:
        """What git holds of a snapshot: at least `paths`, or else all."""
        names = [name_in_tree(path) for path in paths]
        few = sum(map(len, names)) < _MOST_PATH_BYTES_AS_ARGUMENTS
        output = await self.run("ls-tree", "-r", "-t", "-z", ref(snapshot_id), "--", *(names if few else ()))
        found = {}
        for header, _, name in (line.partition(b"\t") for line in output.split(b"\0")):
            if path := path_at(name):
                mode, _, oid = header.split(b" ")
                found[path] = in_git(mode, oid)
        return found

    async def paths(self, snapshot_id: SnapshotId) -> tuple[set[bytes], set[bytes]]:
        """The files and the folders that git holds of a snapshot."""
        listing = await self.listing(snapshot_id)
        folders = {path for path, (mode, _) in listing.items() if mode == GIT_FOLDER}
        return listing.keys() - folders, folders

    def _loose_refs(self) -> list[SnapshotId]:
        return [SnapshotId(name) for name in os.listdir(self.path / REFS) if "." not in name]

    def _packed_refs(self) -> dict[SnapshotId, bytes]:
        with suppress(FileNotFoundError):
            lines = (self.path / "packed-refs").read_bytes().splitlines()
            fields = (line.partition(b" " + REFS.encode()) for line in lines)
            return {SnapshotId(os.fsdecode(name)): commit for commit, _, name in fields if name}
        return {}

    async def is_whole(self, snapshot: Snapshot) -> bool:
        """At the usual priority, since a message may be waiting."""
        return await self._passes("rev-list", "--objects", "--quiet", snapshot.tree, "--", long=False)

    async def is_sound(self) -> bool:
        """Reads every object. Not by fsck, which also judges people's files, such as `.gitmodules`."""
        return await self._passes("rev-list", "--objects", "--verify-objects", "--quiet", "--all")

    def generation(self) -> bytes:
        """A token that is lost is replaced, which costs each process one check of its cache."""
        if not (self.path / "generation").exists():
            self.raise_generation()
        return (self.path / "generation").read_bytes()

    def raise_generation(self) -> None:
        """Before objects are removed: it tells every process to check the ids that it has cached."""
        write_durably(self.path / "generation", new_id().encode())

    def pack_sizes(self) -> dict[str, tuple[int, int]]:
        """With their times of change."""
        with os.scandir(self.packs) as entries:
            statuses = (
                (entry.name, entry.stat()) for entry in entries if entry.name.endswith((".pack", ".idx"))
            )
            return {name: (status.st_size, status.st_mtime_ns) for name, status in statuses}

    async def _passes(self, *arguments: str, long: bool = True) -> bool:
        try:
            await self.run(*arguments, long=long)
        except GitFailed:
            # These raise if git cannot run, or may not read, which says nothing of what the store holds.
            await self.git.run("hash-object", "--stdin", feed=b"")
            for path in self.packs.glob("pack-*"):
                path.open("rb").close()
            return False
        return True
