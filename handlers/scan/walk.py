"""Lists the folders that may have changed and decides what becomes of each name. No file is read yet."""

import heapq
import os
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

import anyio.from_thread

from dsh_takeback.adapters.system.locations import is_real
from dsh_takeback.adapters.system.statuses import lstat
from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.scan.budget import Budget
from dsh_takeback.handlers.scan.databases import is_database_folder
from dsh_takeback.handlers.scan.files import DISTRUSTED, inode_of, is_plain_folder, trusted_stamp
from dsh_takeback.handlers.scan.listing import FolderListing
from dsh_takeback.handlers.scan.policy import (
    Load,
    Policy,
    Pool,
    is_bare_repository,
    rebuildable_names,
)
from dsh_takeback.handlers.scan.projects import (
    Project,
    Sources,
    TrackedFiles,
    project_around,
    project_at,
    read_small,
    source_stamp,
)
from dsh_takeback.handlers.scan.tree import Folder, Rules, Standing, Suspects, Tree, prefix_length
from dsh_takeback.handlers.store.entries import Difference, Entry
from dsh_takeback.handlers.store.manifest import LeftOut
from dsh_takeback.handlers.store.paths import ROOT, absolute, child, is_outside, parent, shown, way_to

_WIDEST = 5


class TooLarge(Refused):
    """The workspace is past a limit."""


class Walk:
    """The difference between a `Tree` and the disk. The tree is left alone until `commit`."""

    def __init__(
        self, root: bytes, tree: Tree, policy: Policy, tracked: TrackedFiles, watch: Callable[[bytes], None]
    ) -> None:
        self.root = root
        self.tree = tree
        self.policy = policy
        self._tracked = tracked
        self._watch = watch
        self.listed: dict[bytes, Folder] = {}
        self.removed: set[bytes] = set()
        self.unread: dict[bytes, list[tuple[bytes, int]]] = {}
        """By folder, outermost first: the name and type of each file or link that has to be read."""
        self.change_times: dict[bytes, int] = {}
        """Of the files that were read and had changed."""
        self._sources: dict[bytes, Sources] = {}
        self._rules: dict[bytes, Rules] = {}
        self._standings: dict[bytes, Standing] = {}
        self._budget = Budget(root, tree, policy)
        self._admitted: dict[bytes, Pool] = {}
        """Folders that are new, and were weighed with all in them."""
        self.roots: set[bytes] = set()
        self._forced: dict[bytes, set[bytes]] = {}
        self._count = self._size = 0

    def run(self, suspects: Suspects, *, glancing: bool = False) -> None:
        """In a worker thread. A `glancing` one believes which files the hint names, and is never kept."""
        self._glancing = glancing
        self._tracked.begin_walk()
        self._settling = suspects.settling
        for file in suspects.files:
            folder, _, name = file.rpartition(b"/")
            self._forced.setdefault(folder, set()).add(name)
        self._deep = set(suspects.subtrees)
        if self.tree.policy != self.policy.digest or ROOT not in self.tree.folders:
            self._deep.add(ROOT)
        wanted = suspects.folders | self._deep | self._with_changed_sources()
        # In this order a folder comes after its ancestors, whose rules it needs.
        self._queue = sorted(path for path in wanted if path in self.tree.folders or path == ROOT)
        self._enter_roots()
        while self._queue:
            while self._queue:
                path = heapq.heappop(self._queue)
                if path not in self.listed and path not in self.removed:
                    anyio.from_thread.check_cancelled()
                    self._visit(path)
            self._budget.spent = self._spent()
            # The folders in which something has been admitted are listed once more.
            for path in set(map(parent, self._budget.decide())):
                again = self.listed.pop(path)
                self._budget.spend(again.spent, -1)
                self._budget.spend(self.tree.folders.get(path, Folder()).spent)
                self._count, self._size = self._count - again.count, self._size - again.size
                self.unread.pop(path, None)
                heapq.heappush(self._queue, path)
        # A file that has become a folder must be removed before that is filled.
        self.listed = dict(sorted(self.listed.items()))
        self._check_limits(*self._totals())

    def _enter_roots(self) -> None:
        """Nothing watches the folder that holds one, so each is listed every time."""
        for path in self.policy.roots:
            if path not in self.tree.folders:
                with suppress(OSError):
                    status = lstat(absolute(self.root, path))
                    if not self._budget.admits(path, "covered", status, at_once=True):
                        continue
                    self._admitted[path] = "covered"
            self._deep.update([path] if ROOT in self._deep else [])
            self._standings[path] = Standing(pool="covered")
            self.roots.add(path)
            heapq.heappush(self._queue, path)
        for path in self.tree.roots - self.roots:
            self.removed.update(self.tree.subtree(path))

    def commit(self) -> None:
        tree = self.tree
        tree.count, tree.size = self._totals()
        tree.spent, tree.room, tree.roots = self._spent(), dict(self.policy.room), self.roots
        for path in self.removed | self.listed.keys():
            tree.sources.pop(path, None)
        for path in self.removed:
            del tree.folders[path]
        tree.folders |= self.listed
        tree.sources |= self._sources
        refused = self._budget.refused.items()
        tree.refused = {path: each for path, each in refused if os.path.lexists(absolute(self.root, path))}
        tree.policy = self.policy.digest
        tree.mounts |= self.policy.mounts.keys() - self.policy.skipped.keys()

    def differences(self) -> tuple[Difference, ...]:
        """From the tree to the disk, once the files have been read."""
        before: dict[bytes, Entry] = {}
        after: dict[bytes, Entry] = {}
        for path in self.removed | self.listed.keys():
            old, new = (folders.get(path) for folders in (self.tree.folders, self.listed))
            for entries, folder, other in ((before, old, new), (after, new, old)):
                if folder and not folder.closed:
                    own = folder.files.items() - (other.files.items() if other else ())
                    entries.update({child(path, name): entry for name, entry in own})
                    entries[path] = Entry(folder.mode)
        paths = (before.keys() | after.keys()) - {ROOT}
        pairs = (Difference(path, before.get(path), after.get(path)) for path in paths)
        return tuple(pair for pair in pairs if pair.before != pair.after)

    def _with_changed_sources(self) -> set[bytes]:
        found = set()
        for path, sources in self.tree.sources.items():
            if any(known == DISTRUSTED or source_stamp(file) != known for file, known in sources.items()):
                found.add(path)
                found.update(
                    below for below in self.tree.subtree(path) if self.tree.folders[below].asks_index
                )
        return found

    def _visit(self, path: bytes) -> None:
        old = self.tree.folders.get(path) or Folder()
        new = self._list(path, old)
        if new is None:
            self.removed.update(self.tree.subtree(path))
            if not self._is_top(path) and (above := self.listed.get(parent(path))):
                above.stamp = DISTRUSTED
            return
        self.listed[path] = new
        deep = path in self._deep or (new.gitignore, new.project) != (old.gitignore, old.project)
        for name in set(old.subfolders).difference(new.subfolders):
            self.removed.update(self.tree.subtree(child(path, name)))
        for name in new.subfolders:
            below = child(path, name)
            known = self.tree.folders.get(below)
            if deep or known is None or known.standing != self._standings[below]:
                self._deep.add(below)
                heapq.heappush(self._queue, below)

    def _list(self, path: bytes, old: Folder) -> Folder | None:
        location = absolute(self.root, path)
        # Watch first: a change during the listing is then reported, at the worst twice.
        self._watch(path)
        folder = Folder(standing=self._standings.get(path, old.standing))
        try:
            status = lstat(location)
            if not is_plain_folder(status):
                return None
            if path in self.roots and not is_real(location):
                raise PermissionError  # A folder above it has become a link.
            folder.mode, folder.stamp = status.st_mode, trusted_stamp(status)
            names = set(os.listdir(location))
            if sys.platform != "win32":
                # A folder may be listable, and yet refuse all access to what is in it.
                lstat(os.path.join(location, b"."))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:
            if path == ROOT:
                raise
            folder.closed, folder.stamp = "unreadable", DISTRUSTED
            return folder
        self._read_rules(path, location, names, folder)
        rules = self._rules_of(path, folder)
        if path != ROOT:
            folder.closed = self._why_closed(path, names, rules, folder, old)
            folder.is_database = is_database_folder(names)
        if folder.closed or path in self.policy.mounts:
            folder.inode = inode_of(location, status)
        if not folder.closed:
            self._judge_names(path, names, rules, folder, old)
        return folder

    def _judge_names(self, path: bytes, names: set[bytes], rules: Rules, folder: Folder, old: Folder) -> None:
        listing = FolderListing(self.root, path, folder, old, self.policy, rules, self._tracked, self._budget)
        # A file that was stored, and not ignored, under these same rules needs no second verdict.
        is_as_before = (old.gitignore, old.project) == (folder.gitignore, folder.project)
        listing.plain = old.files if is_as_before and path not in self._deep and not old.asks_index else {}
        listing.forced, listing.admitted = self._forced.get(path, set()), self._admitted.get(path)
        listing.pooled_before = {
            name: below.standing.pool
            for name in old.subfolders
            if (below := self.tree.folders.get(child(path, name)))
        }
        room = Load(self.policy.max_files - self._count, self.policy.max_bytes - self._size)
        self._budget.spend(old.spent, -1)
        is_whole = listing.judge(names, room, glancing=self._glancing)
        self._count, self._size = self._count + folder.count, self._size + folder.size
        if not is_whole:
            self.listed[path] = folder
            self._check_limits(self._count, self._size)
        self._standings |= listing.standings
        self._admitted |= listing.new_folders
        if listing.unread:
            self.unread[path] = listing.unread
        folder.unsettled = 0 if path in self._settling else old.unsettled

    def projects(self) -> dict[bytes, Project]:
        """By folder, once it has run."""
        paths = (self.tree.sources.keys() - self.removed - self.listed.keys()) | self._sources.keys()
        folders = {path: self.listed.get(path) or self.tree.folders.get(path) for path in paths}
        return {path: each.project for path, each in folders.items() if each and each.project}

    def has_other_projects(self) -> bool:
        known = {path: each.project for path in self.tree.sources if (each := self.tree.folders.get(path))}
        return self.projects() != {path: project for path, project in known.items() if project}

    def _is_top(self, path: bytes) -> bool:
        return path == ROOT or path in self.roots

    def _spent(self) -> dict[Pool, Load]:
        spent = {pool: self.tree.spent.get(pool, Load()) for pool in self.policy.room}
        for path in self.removed | self.listed.keys():
            for folder, times in ((self.tree.folders.get(path), -1), (self.listed.get(path), 1)):
                for pool, load in folder.spent.items() if folder else ():
                    spent[pool] = spent[pool].plus(load, times)
        return spent

    def _why_closed(
        self, path: bytes, names: set[bytes], rules: Rules, folder: Folder, old: Folder
    ) -> LeftOut | None:
        """A marker hides nothing that git tracks, and one of a rebuildable folder nothing that is stored."""
        is_bare = is_bare_repository(names)
        if (pool := folder.standing.pool) and _is_too_wide(len(names), self.policy.room[pool].files, old):
            return "ignored-folder"
        if not (is_bare or rebuildable_names(names)):
            return None
        folder.asks_index = True
        if folder.project or self._tracked.any_holds(rules.projects, path):
            return None
        return "repository" if is_bare else None if old.files or old.subfolders else "rebuildable"

    def _read_rules(self, path: bytes, location: bytes, names: set[bytes], folder: Folder) -> None:
        if b".gitignore" in names:
            folder.gitignore = read_small(os.path.join(location, b".gitignore"))
        if b".git" in names or self._is_top(path):
            sources = self._sources[path] = Sources()
            folder.project = project_at(location, prefix_length(path), b"", sources)
            if self._is_top(path) and not folder.project:
                folder.project = project_around(location, prefix_length(path), sources)

    def _rules_of(self, path: bytes, folder: Folder) -> Rules:
        if not self._is_top(path) and parent(path) not in self._rules:
            for step in way_to(path)[:-1] if is_outside(path) else [ROOT, *way_to(path)[:-1]]:
                if step not in self._rules and step in self.tree.folders:
                    self._rules_of(step, self.tree.folders[step])
        above = Rules() if self._is_top(path) else self._rules[parent(path)]
        rules = self._rules[path] = above.within(path, folder)
        return rules

    def _totals(self) -> tuple[int, int]:
        replaced = [old for path in self.removed | self.listed.keys() if (old := self.tree.folders.get(path))]
        listed = self.listed.values()
        count = self.tree.count - sum(old.count for old in replaced)
        size = self.tree.size - sum(old.size for old in replaced)
        return count + sum(new.count for new in listed), size + sum(new.size for new in listed)

    def _check_limits(self, count: int, size: int) -> None:
        if count <= self.policy.max_files and size <= self.policy.max_bytes:
            return
        by_count = count > self.policy.max_files
        weights: Counter[bytes] = Counter()
        for path, folder in (self.tree.folders | self.listed).items():
            if path not in self.removed:
                weights[path.partition(b"/")[0]] += folder.count if by_count else folder.size
        raise TooLarge(
            "{workspace} is past the limit {setting} ({limit}), so it gets no checkpoints. "
            "Exclude what is large in exclude.txt, such as {largest}, or open a smaller folder.",
            workspace=os.fsdecode(self.root),
            setting="maxWorkspaceFiles" if by_count else "maxWorkspaceBytes",
            limit=f"{self.policy.max_files if by_count else self.policy.max_bytes:,}",
            largest=", ".join(f"/{shown(name)}/" if name else "/*.*" for name, _ in weights.most_common(3)),
        )


def _is_too_wide(names: int, room: int, old: Folder) -> bool:
    """To list each name that is left out has a cost, which is borne for the sake of files already stored."""
    if old.closed == "ignored-folder":
        return 2 * names > room
    return names > room * (_WIDEST if old.files or old.subfolders else 1)
