"""Lists the folders that may have changed and decides what becomes of each name. No file is read yet."""

import heapq
import os
import stat
import time
from collections import Counter
from collections.abc import Callable

import anyio.from_thread

from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.scan.databases import is_database_folder
from dsh_takeback.handlers.scan.files import DISTRUSTED, inode_of, is_plain_folder, trusted_stamp
from dsh_takeback.handlers.scan.ignore import is_ignored
from dsh_takeback.handlers.scan.policy import (
    MAX_IGNORED_BYTES,
    Policy,
    is_bare_repository,
    is_temporary,
    rebuildable_names,
)
from dsh_takeback.handlers.scan.projects import (
    Sources,
    TrackedFiles,
    project_around,
    project_at,
    read_small,
    source_stamp,
)
from dsh_takeback.handlers.scan.stamps import stamp
from dsh_takeback.handlers.scan.tree import Folder, Rules, Suspects, Tree, prefix_length
from dsh_takeback.handlers.store.entries import Difference, Entry
from dsh_takeback.handlers.store.manifest import LeftOut
from dsh_takeback.handlers.store.paths import ROOT, absolute, child, parent, shown, way_to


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
        self._shadowed: dict[bytes, bool] = {}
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
        while self._queue:
            path = heapq.heappop(self._queue)
            if path not in self.listed and path not in self.removed:
                anyio.from_thread.check_cancelled()
                self._visit(path)
        self._check_limits(*self._totals())

    def commit(self) -> None:
        tree = self.tree
        tree.count, tree.size = self._totals()
        for path in self.removed | self.listed.keys():
            tree.sources.pop(path, None)
        for path in self.removed:
            del tree.folders[path]
        tree.folders |= self.listed
        tree.sources |= self._sources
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
            if path != ROOT and (above := self.listed.get(parent(path))):
                above.stamp = DISTRUSTED
            return
        self.listed[path] = new
        deep = path in self._deep or (new.gitignore, new.project) != (old.gitignore, old.project)
        for name in set(old.subfolders).difference(new.subfolders):
            self.removed.update(self.tree.subtree(child(path, name)))
        for name in new.subfolders:
            below = child(path, name)
            known = self.tree.folders.get(below)
            if deep or known is None or known.shadowed != self._shadowed[below]:
                self._deep.add(below)
                heapq.heappush(self._queue, below)

    def _list(self, path: bytes, old: Folder) -> Folder | None:
        location = absolute(self.root, path)
        # Watch first: a change during the listing is then reported, at the worst twice.
        self._watch(path)
        folder = Folder(shadowed=self._shadowed.get(path, old.shadowed))
        try:
            status = os.lstat(location)
            if not is_plain_folder(status):
                return None
            folder.mode, folder.stamp = status.st_mode, trusted_stamp(status)
            names = set(os.listdir(location))
            # A folder may be listable, and yet refuse all access to what is in it.
            os.lstat(os.path.join(location, b"."))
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
            self._judge_names(path, os.path.join(location, b""), names, rules, folder, old)
        return folder

    def _why_closed(
        self, path: bytes, names: set[bytes], rules: Rules, folder: Folder, old: Folder
    ) -> LeftOut | None:
        """A marker hides nothing that git tracks, and one of a rebuildable folder nothing that is stored."""
        is_bare = is_bare_repository(names)
        if not (is_bare or rebuildable_names(names)):
            return None
        folder.asks_index = True
        if folder.project or self._is_tracked(rules, path):
            return None
        return "repository" if is_bare else None if old.files or old.subfolders else "rebuildable"

    def _is_tracked(self, rules: Rules, path: bytes) -> bool:
        return any(self._tracked.holds(project, path) for project in rules.projects)

    def _read_rules(self, path: bytes, location: bytes, names: set[bytes], folder: Folder) -> None:
        if b".gitignore" in names:
            folder.gitignore = read_small(os.path.join(location, b".gitignore"))
        if b".git" in names or path == ROOT:
            sources = self._sources[path] = Sources()
            folder.project = project_at(location, prefix_length(path), b"", sources)
            if path == ROOT and not folder.project:
                folder.project = project_around(location, sources)

    def _rules_of(self, path: bytes, folder: Folder) -> Rules:
        if path != ROOT and parent(path) not in self._rules:
            for step in [ROOT, *way_to(path)[:-1]]:
                if step not in self._rules:
                    self._rules_of(step, self.tree.folders[step])
        above = Rules() if path == ROOT else self._rules[parent(path)]
        rules = self._rules[path] = above.within(path, folder)
        return rules

    def _judge_names(
        self, path: bytes, prefix: bytes, names: set[bytes], rules: Rules, folder: Folder, old: Folder
    ) -> None:
        is_rebuildable = rebuildable_names(names) if path != ROOT else None
        left_out: list[tuple[bytes, LeftOut]] = []
        subfolders, ignored_files = [], []
        # A file that was stored, and not ignored, under these same rules needs no second verdict.
        plain = {} if path in self._deep or old.asks_index or old.gitignore != folder.gitignore else old.files
        plain = plain if old.project == folder.project else {}
        now, forced = time.time_ns(), self._forced.get(path, ())
        if self._glancing and forced:
            folder.files = {name: plain[name] for name in names if name in plain and name not in forced}
            names = names - folder.files.keys()

        def leave_out(name: bytes, status: os.stat_result, reason: LeftOut) -> None:
            left_out.append((name, reason))
            if reason not in ("repository", "special"):
                folder.inodes[name] = inode_of(prefix + name, status)

        for name in sorted(names):
            try:
                status = os.lstat(prefix + name)
            except (FileNotFoundError, NotADirectoryError):
                folder.stamp = DISTRUSTED
                continue
            except OSError:
                folder.stamp = DISTRUSTED
                left_out.append((name, "unreadable"))
                continue
            if name in plain and old.stamps[name] == (same := stamp(status)) and name not in forced:
                folder.stamps[name], folder.files[name] = same, plain[name]
                folder.size += status.st_size
                continue
            full, is_folder, ignored = child(path, name), is_plain_folder(status), False
            if is_folder or name not in plain:
                reason = self.policy.forbids(full, name, is_folder)
                if not reason and is_rebuildable and is_rebuildable(name):
                    is_stored = name in old.files or name in old.subfolders
                    reason = None if is_stored or self._is_tracked(rules, full) else "rebuildable"
                if reason:
                    if not is_temporary(name):
                        leave_out(name, status, reason)
                    if name == b".gitignore":
                        folder.stamps[name] = trusted_stamp(status, now)
                    continue
                ignored = folder.shadowed or is_ignored(rules.layers, full, name, is_folder)
            if ignored:
                folder.asks_index = True
                if is_folder:
                    self._shadowed[full] = True
                ignored = not self._is_tracked(rules, full)
            elif is_folder:
                self._shadowed[full] = False
            if ignored and (is_folder or folder.shadowed):
                leave_out(name, status, "ignored-folder")
            elif is_folder:
                subfolders.append(name)
                self._count += 1
            elif reason := self._unfit(name, status, ignored):
                leave_out(name, status, reason)
                folder.stamps[name] = trusted_stamp(status, now)
            else:
                if ignored:
                    ignored_files.append(name)
                folder.stamps[name] = known = old.stamps.get(name, DISTRUSTED)
                if entry := old.files.get(name):
                    folder.files[name] = entry
                if not entry or known != stamp(status) or name in forced:
                    if self.policy.churn and self.policy.churn.defers(full, status) and entry:
                        folder.stamps[name], folder.deferred = DISTRUSTED, (*folder.deferred, name)
                    else:
                        self.unread.setdefault(path, []).append((name, stat.S_IFMT(status.st_mode)))
                folder.size += status.st_size
                self._size += status.st_size
                self._count += 1
            if self._count > self.policy.max_files or self._size > self.policy.max_bytes:
                self.listed[path] = folder
                self._check_limits(self._count, self._size)
        folder.subfolders, folder.left_out, folder.ignored = (
            tuple(subfolders),
            tuple(left_out),
            tuple(ignored_files),
        )
        folder.database_files = frozenset(name for name in old.database_files if name in folder.files)
        folder.unsettled = 0 if path in self._settling else old.unsettled

    def _unfit(self, name: bytes, status: os.stat_result, ignored: bool) -> LeftOut | None:
        if reason := self.policy.cannot_store(name, status):
            return reason
        return "ignored-large" if ignored and status.st_size > MAX_IGNORED_BYTES else None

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
