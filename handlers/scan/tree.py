"""Every folder of a workspace as the latest snapshot saw it, and the ignore rules that hold in each."""

import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from dsh_takeback.handlers.scan.databases import main_file
from dsh_takeback.handlers.scan.files import DISTRUSTED
from dsh_takeback.handlers.scan.ignore import Layer, is_on_ignored_way
from dsh_takeback.handlers.scan.policy import Load, Pool
from dsh_takeback.handlers.scan.projects import Project
from dsh_takeback.handlers.store.entries import NO_OBJECT, Entry, Inode, ObjectId
from dsh_takeback.handlers.store.git_state import GitState
from dsh_takeback.handlers.store.manifest import LeftOut, Manifest, Snapshot
from dsh_takeback.handlers.store.paths import ROOT, child, is_outside, way_to


class Standing(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """On what terms a name is stored. A folder hands them down."""

    is_ignored: bool = False
    pool: Pool | None = None
    is_built: bool = False
    """It can be rebuilt, and is entered only for the tracked or covered files in it."""

    @property
    def is_data(self) -> bool:
        """Ignored, and so is all that is in it. Another ignored folder holds something that git tracks."""
        return self.is_ignored and self.pool is not None


class Refusal(NamedTuple):
    """Of a folder that did not fit."""

    inode: Inode
    changed_ns: int
    time: int


class Folder(msgspec.Struct, array_like=True, gc=False):
    """Never changed once it is in a `Tree`, so a scan can read it without the workspace's lock."""

    stamp: int = DISTRUSTED
    mode: int = stat.S_IFDIR
    closed: LeftOut | None = None
    """Why nothing in it is captured. It is still watched, for the reason may go away."""
    stamps: dict[bytes, int] = {}
    """Of each name whose change would matter, stored or not."""
    files: dict[bytes, Entry] = {}
    subfolders: tuple[bytes, ...] = ()
    left_out: tuple[tuple[bytes, LeftOut], ...] = ()
    ignored: tuple[bytes, ...] = ()
    size: int = 0
    unsettled: int = 0
    """The earliest change time of the files that were read soon after it, or 0."""
    gitignore: bytes = b""
    project: Project | None = None
    standing: Standing = Standing()
    spent: dict[Pool, Load] = {}
    """By the names in it that `size` and `count` leave out."""
    asks_index: bool = False
    inode: Inode | None = None
    """Noted only if it is closed or a mount point."""
    inodes: dict[bytes, Inode] = {}
    """Of the names that are left out."""
    is_database: bool = False
    database_files: frozenset[bytes] = frozenset()
    deferred: tuple[bytes, ...] = ()

    @property
    def is_distrusted(self) -> bool:
        return self.stamp == DISTRUSTED or DISTRUSTED in self.stamps.values()

    @property
    def count(self) -> int:
        return len(self.stamps) + len(self.subfolders) - sum(load.files for load in self.spent.values())


class Recorded(msgspec.Struct):
    """A git repository, as the latest snapshot has it."""

    state: GitState
    oid: ObjectId = NO_OBJECT
    stamps: dict[bytes, int] = {}
    """Of its files."""
    probes: dict[bytes, int] = {}
    """The stamps of the few files and folders of which one changes whenever it does, by location."""
    modules: list[bytes] = []


class Tree(msgspec.Struct):
    snapshot: Snapshot | None = None
    policy: bytes = b""
    """A digest of the settings by which the names were judged."""
    folders: dict[bytes, Folder] = {}
    sources: dict[bytes, dict[bytes, int]] = {}
    """For some folders, the stamps of the files elsewhere on which their rules depend."""
    count: int = 0
    size: int = 0
    spent: dict[Pool, Load] = {}
    room: dict[Pool, Load] = {}
    refused: dict[bytes, Refusal] = {}
    roots: set[bytes] = set()
    repositories: dict[bytes, Recorded] = {}
    generation: bytes = b""
    packs: dict[str, tuple[int, int]] = {}
    """With `generation`, the state of the store in which the object ids above were known to exist."""
    mounts: set[bytes] = set()
    """The mount points that a snapshot has been allowed to enter."""

    def subtree(self, path: bytes) -> Iterator[bytes]:
        pending = [path]
        while pending:
            if folder := self.folders.get(path := pending.pop()):
                yield path
                pending += [child(path, name) for name in folder.subfolders]


def note_folder(manifest: Manifest, path: bytes, folder: Folder) -> None:
    """Add all that the manifest says of one folder and of the names directly in it."""
    if folder.closed:
        manifest.left_out[path] = folder.closed
        if folder.inode:
            manifest.inodes[path] = folder.inode
        return
    if folder.inode:
        manifest.mounts[path] = folder.inode
    if folder.is_database:
        manifest.databases.add(path)
    for name in folder.database_files:
        manifest.databases.add(child(path, main_file(name) or name))
    for name, inode in folder.inodes.items():
        manifest.inodes[child(path, name)] = inode
    if path != ROOT:
        manifest.set_mode(path, folder.mode)
        if not folder.files:
            manifest.bare.add(path)
    if manifest.has_unusual({entry.mode for entry in folder.files.values()}):
        for name, entry in folder.files.items():
            manifest.set_mode(child(path, name), entry.mode)
    for name, reason in folder.left_out:
        manifest.left_out[child(path, name)] = reason
    manifest.deferred.update(child(path, name) for name in folder.deferred)
    for name in folder.ignored:
        if name in folder.files or name in folder.subfolders:
            manifest.ignored.add(child(path, name))


@dataclass
class Suspects:
    folders: set[bytes] = field(default_factory=set)
    """To be listed again."""
    subtrees: set[bytes] = field(default_factory=set)
    """To be listed again with all below them."""
    files: set[bytes] = field(default_factory=set)
    """To be read again whatever their stamps say."""
    settling: set[bytes] = field(default_factory=set)
    """Folders all of whose unsettled files are among those."""

    def absorb(self, other: "Suspects") -> None:
        self.folders |= other.folders
        self.subtrees |= other.subtrees
        self.files |= other.files
        self.settling |= other.settling


class Rules(NamedTuple):
    """All that decides whether a name in one folder is ignored."""

    layers: tuple[Layer, ...] = ()
    projects: tuple[Project, ...] = ()

    def within(self, path: bytes, folder: Folder) -> "Rules":
        layers, projects = self
        if folder.project:
            layers += tuple(layer for layer in folder.project.layers if layer.text)
            projects += (folder.project,)
        if folder.gitignore:
            layers = (Layer(folder.gitignore, prefix_length(path)), *layers)
        return Rules(layers, projects)


def prefix_length(path: bytes) -> int:
    return len(path) + 1 if path else 0


def may_be_ignored(tree: Tree, path: bytes) -> bool:
    """By the rules of the latest snapshot, for a file that need not exist."""
    if is_outside(path):
        return False

    def rules_in(folder: bytes) -> Rules:
        rules = Rules()
        for step in dict.fromkeys([ROOT, *way_to(folder)]):
            rules = rules.within(step, tree.folders[step]) if step in tree.folders else rules
        return rules

    return is_on_ignored_way(path, False, lambda folder: rules_in(folder).layers)
