"""Decides what becomes of each name in one folder: stored as it was, read again, or left out and why."""

import os
import stat
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from dsh_takeback.adapters.system.statuses import lstat
from dsh_takeback.handlers.scan.budget import Budget
from dsh_takeback.handlers.scan.files import DISTRUSTED, inode_of, is_plain_folder, trusted_stamp
from dsh_takeback.handlers.scan.ignore import is_ignored
from dsh_takeback.handlers.scan.policy import Load, Policy, Pool, is_temporary, rebuildable_names
from dsh_takeback.handlers.scan.projects import TrackedFiles
from dsh_takeback.handlers.scan.stamps import stamp
from dsh_takeback.handlers.scan.tree import Folder, Rules, Standing
from dsh_takeback.handlers.store.entries import Entry
from dsh_takeback.handlers.store.manifest import LeftOut
from dsh_takeback.handlers.store.paths import ROOT, absolute, child

SMALL_BYTES = 1 << 20
"""A lone ignored file up to this size, such as `.env`, needs no room in the budget."""

_ANY_NAME = b"\x01"


@dataclass
class FolderListing:
    root: bytes
    path: bytes
    folder: Folder
    """It is filled in."""
    old: Folder
    policy: Policy
    rules: Rules
    tracked: TrackedFiles
    budget: Budget
    plain: Mapping[bytes, Entry] = field(default_factory=dict)
    """Files whose standing is that of the folder, as before."""
    forced: Collection[bytes] = ()
    """To be read whatever their stamps say."""
    admitted: Pool | None = None
    """The pool that has just taken in this folder with all in it."""
    pooled_before: Mapping[bytes, Pool | None] = field(default_factory=dict)
    """Of the subfolders that are stored."""

    unread: list[tuple[bytes, int]] = field(default_factory=list)
    standings: dict[bytes, Standing] = field(default_factory=dict)
    """Of the subfolders, by path."""
    new_folders: dict[bytes, Pool] = field(default_factory=dict)

    def judge(self, names: set[bytes], room: Load, *, glancing: bool) -> bool:
        """False if it has stopped, at more than the `room` that the workspace's limits leave."""
        folder, old, plain, forced = self.folder, self.old, self.plain, self.forced
        self._prefix, self._now = os.path.join(absolute(self.root, self.path), b""), time.time_ns()
        self._is_rebuildable = rebuildable_names(names) if self.path != ROOT else None
        self._left_out: list[tuple[bytes, LeftOut]] = []
        self._subfolders: list[bytes] = []
        self._ignored: list[bytes] = []
        if glancing and forced:
            folder.files = {name: plain[name] for name in names if name in plain and name not in forced}
            names = names - folder.files.keys()
        unchanged = size = 0
        changed: list[tuple[bytes, os.stat_result]] = []
        for name in sorted(names):
            try:
                status = lstat(self._prefix + name)
            except OSError as failure:
                folder.stamp = DISTRUSTED
                if not isinstance(failure, FileNotFoundError | NotADirectoryError):
                    self._left_out.append((name, "unreadable"))
                continue
            if name in plain and old.stamps[name] == (same := stamp(status)) and name not in forced:
                folder.stamps[name], folder.files[name] = same, plain[name]
                unchanged, size = unchanged + 1, size + status.st_size
            else:
                changed.append((name, status))
        self._spend(folder.standing.pool, Load(unchanged, size))
        is_whole = True
        for name, status in changed:
            self._judge_one(name, status)
            if not (
                is_whole := folder.size <= room.size and folder.count + len(self._subfolders) <= room.files
            ):
                break
        folder.subfolders, folder.left_out = tuple(self._subfolders), tuple(self._left_out)
        folder.ignored = tuple(self._ignored)
        folder.database_files = frozenset(name for name in old.database_files if name in folder.files)
        return is_whole

    def _judge_one(self, name: bytes, status: os.stat_result) -> None:
        full, is_folder, folder = child(self.path, name), is_plain_folder(status), self.folder
        if name in self.plain and not is_folder:
            standing: Standing | None = folder.standing
        elif reason := self._why_never(name, full, is_folder):
            return (
                None
                if is_temporary(name)
                else self._leave_out(name, status, reason, is_watched=name == b".gitignore")
            )
        else:
            standing = self._standing(name, full, status)
        if standing is None:
            return self._leave_out(name, status, "build-output", is_watched=False)
        if reason := None if is_folder else self.policy.cannot_store(full, status):
            return self._leave_out(name, status, reason, is_watched=True)
        if standing.pool and not self._has_room(name, full, status, standing.pool):
            reason = "ignored-folder" if is_folder else "ignored-large"
            return self._leave_out(name, status, reason, is_watched=not is_folder)
        self._spend(standing.pool, Load(1, 0 if is_folder else status.st_size))
        if (standing.is_data or (standing.is_ignored and not is_folder)) and not folder.standing.is_data:
            self._ignored.append(name)
        if not is_folder:
            return self._store(name, full, status)
        self._subfolders.append(name)
        self.standings[full] = standing
        if standing.pool and name not in self.pooled_before:
            self.new_folders[full] = standing.pool
        return None

    def _why_never(self, name: bytes, full: bytes, is_folder: bool) -> LeftOut | None:
        if reason := self.policy.forbids(full, name, is_folder):
            return reason
        if self._is_rebuildable and self._is_rebuildable(name):
            is_stored = name in self.old.files or name in self.old.subfolders
            if not (is_stored or self.tracked.any_holds(self.rules.projects, full)):
                return "rebuildable"
        return "rebuildable" if is_folder and self.policy.is_packages(full, name) else None

    def _standing(self, name: bytes, full: bytes, status: os.stat_result) -> Standing | None:
        """None for build output."""
        above, is_folder = self.folder.standing, is_plain_folder(status)
        ignored = above.is_ignored or is_ignored(self.rules.layers, full, name, is_folder)
        if full in self.policy.covered:
            self.folder.asks_index = True  # So that its files do not pass for plain ones.
            return Standing(ignored, "covered")
        if not ignored:
            return Standing(pool=above.pool)
        is_built = above.is_built or (
            is_folder and name in self.policy.build_folders and self._is_ignored_by_name(name)
        )
        if above.is_data and not is_built:
            return above
        self.folder.asks_index = True
        if full in self.policy.ways_to_covered or self.tracked.any_holds(self.rules.projects, full):
            return Standing(is_folder, above.pool, is_folder and is_built)
        if is_built:
            return None
        is_small = not (is_folder or above.is_ignored) and status.st_size <= SMALL_BYTES
        return Standing(True, above.pool if is_small else "data")

    def _is_ignored_by_name(self, name: bytes) -> bool:
        """`data/target` is data, if the rule that hides it is `data/` or `data/*`."""
        named, any_other = (
            is_ignored(self.rules.layers, child(self.path, each), each, True) for each in (name, _ANY_NAME)
        )
        return named and not any_other

    def _has_room(self, name: bytes, full: bytes, status: os.stat_result, pool: Pool) -> bool:
        if is_plain_folder(status) and name in self.pooled_before:
            # If it is leaving the workspace's own files, it cannot wait: it is either kept or removed.
            return self.pooled_before[name] == pool or self.budget.admits(full, pool, status, at_once=True)
        if name in self.old.files and not is_plain_folder(status):
            is_as_before = self.old.stamps[name] == stamp(status) and self.old.spent.get(pool)
            return (
                bool(is_as_before)
                or status.st_size <= SMALL_BYTES
                or self.budget.lets_grow(pool, status.st_size)
            )
        # The weight of the folder above leaves out what is named like build output.
        is_weighed = self.admitted == pool and name not in self.policy.build_folders
        return is_weighed or self.budget.admits(full, pool, status)

    def _store(self, name: bytes, full: bytes, status: os.stat_result) -> None:
        folder, churn = self.folder, self.policy.churn
        folder.stamps[name] = known = self.old.stamps.get(name, DISTRUSTED)
        if entry := self.old.files.get(name):
            folder.files[name] = entry
        if not entry or known != stamp(status) or name in self.forced:
            if churn and churn.defers(full, status) and entry:
                folder.stamps[name], folder.deferred = DISTRUSTED, (*folder.deferred, name)
            else:
                self.unread.append((name, stat.S_IFMT(status.st_mode)))

    def _spend(self, pool: Pool | None, load: Load) -> None:
        if pool is None:
            self.folder.size += load.size
        elif load.files:
            self.folder.spent[pool] = self.folder.spent.get(pool, Load()).plus(load)
            self.budget.spend({pool: load})

    def _leave_out(self, name: bytes, status: os.stat_result, reason: LeftOut, *, is_watched: bool) -> None:
        """A file `is_watched` if a change to it could bring it in."""
        self._left_out.append((name, reason))
        if reason not in ("repository", "special"):
            self.folder.inodes[name] = inode_of(self._prefix + name, status)
        if is_watched:
            self.folder.stamps[name] = trusted_stamp(status, self._now)
