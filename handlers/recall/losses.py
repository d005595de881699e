"""Tells what has become of the paths that a plan leaves alone, and which of those changes cannot come back.

A change time later than the checkpoint shows a change, so nothing has to be recorded for this beforehand.
"""

import os
import stat
from collections import deque
from collections.abc import Collection, Container, Mapping
from contextlib import closing, suppress
from itertools import islice
from typing import NamedTuple, get_args

import anyio.from_thread

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.adapters.system.statuses import lstat, statuses_in
from dsh_takeback.handlers.core.settings import CACHE_FOLDERS
from dsh_takeback.handlers.recall.plan import Plan
from dsh_takeback.handlers.recall.wire import Since
from dsh_takeback.handlers.scan.files import is_plain_folder
from dsh_takeback.handlers.store.manifest import OVER_BUDGET, REBUILDABLE, LeftOut
from dsh_takeback.handlers.store.paths import absolute, child, is_outside, some_of

_MOST_LOOKED_AT = {True: 1_000_000, False: 500}
"""Names in one plan: in data that is over the budget, and in all other folders that are not stored."""
_NOT_STORED = {*get_args(LeftOut), "incomplete", "changed-often"}
_CACHES = tuple(map(os.fsencode, CACHE_FOLDERS))


class Fate(NamedTuple):
    since: Since
    is_rebuildable: bool
    is_routine: bool
    """Nobody needs to be shown it."""
    is_lost: bool


class Fates:
    """For one plan, in a worker thread."""

    def __init__(self, root: bytes, plan: Plan, protected: Collection[bytes]) -> None:
        self._root = root
        self._plan = plan
        self._protected = protected
        self._present, self._target = plan.comparison.before, plan.comparison.after
        self._moment = (plan.checkpoint.time + 1) * 1_000_000
        self._left = dict(_MOST_LOOKED_AT)
        # What a tool named is stored, also within a folder that is not.
        self._stored = self._present.seen | self._target.seen

    def besides(self, known: Container[bytes]) -> dict[bytes, Fate]:
        uncovered = self._plan.uncovered
        moved = {self._inode(path) for path, reason in uncovered.items() if reason == "moved"}
        return {
            path: self._fate(path, uncovered[path], moved)
            for path in sorted(uncovered, key=_is_cache)
            if path not in known
        }

    def _fate(self, path: bytes, reason: str, moved: Collection[int | None]) -> Fate:
        then, now = self._target.left_out.get(path), self._present.left_out.get(path)
        is_cache = _is_cache(path) and (now or then) in (*REBUILDABLE, "ignored-folder", "excluded")
        is_rebuildable = (now or then) in REBUILDABLE or is_cache
        since = (
            "unknown" if path in self._protected or reason == "not-recorded" else self._since(path, reason)
        )
        is_unremarkable = since == "unknown" and (is_rebuildable or reason in ("excluded", "repository"))
        is_routine = since == "same" or is_unremarkable or is_cache or reason == "special"
        is_lost = reason in _NOT_STORED and not is_routine and since in ("deleted", "changed")
        if since == "changed":
            is_lost &= not is_rebuildable and reason != "repository" and (reason != "unstable" or bool(then))
        elif inode := self._target.inodes.get(path):
            is_lost &= inode[0] not in moved
        return Fate(since, is_rebuildable, is_routine, is_lost)

    def _since(self, path: bytes, reason: str) -> Since:
        difference = self._plan.comparison.differences.get(path)
        hidden_then, hidden_now = self._target.hides(path), self._present.hides(path)
        if difference and not (hidden_then or hidden_now):
            return "added" if not difference.after else "changed" if difference.before else "deleted"
        is_visited = reason == "over-limit" and is_outside(path)
        existed = (
            is_visited
            or path in self._target.left_out
            or (difference.after if difference else not (hidden_then or hidden_now))
        )
        try:
            status = lstat(absolute(self._root, path))
        except (FileNotFoundError, NotADirectoryError):
            return "deleted" if existed else "unknown" if hidden_then else "same"
        except OSError:
            return "unknown"
        if not (existed or hidden_then):
            return "added"
        if reason in ("changed-early", "changed-often") or self._is_newer(path, status):
            return "changed"
        if reason == "mounted":
            return "unknown"
        return (
            self._within(path, is_visited or hidden_now in OVER_BUDGET) if is_plain_folder(status) else "same"
        )

    def _within(self, top: bytes, is_data: bool) -> Since:
        """A name that comes or goes changes its folder's time."""
        pending, moment = deque([top]), self._moment
        while pending:
            anyio.from_thread.check_cancelled()
            try:
                with closing(statuses_in(absolute(self._root, folder := pending.popleft()))) as listing:
                    entries = list(islice(listing, self._left[is_data] + 1))
            except OSError:
                return "unknown"
            for name, status in entries:
                if status.st_ctime_ns > moment or stat.S_ISDIR(status.st_mode):
                    path = child(folder, name)
                    if path not in self._protected and name != b"__pycache__":
                        if self._is_newer(path, status):
                            return "changed"
                        pending += [path] * is_plain_folder(status)
            if len(entries) > self._left[is_data]:
                self._left[is_data] = 0
                return "unknown"
            self._left[is_data] -= len(entries)
        return "same"

    def _is_newer(self, path: bytes, status: os.stat_result) -> bool:
        return status.st_ctime_ns > self._moment and path not in self._stored

    def _inode(self, path: bytes) -> int | None:
        with suppress(OSError):
            return lstat(absolute(self._root, path)).st_ino
        return None


def _is_cache(path: bytes) -> bool:
    return path.rpartition(b"/")[2] in _CACHES


def warnings_of_losses(fates: Mapping[bytes, Fate]) -> list[Notice]:
    def lost(since: Since, is_rebuildable: bool) -> str:
        found = [path for path, fate in fates.items() if fate.is_lost and fate[:2] == (since, is_rebuildable)]
        return some_of(sorted(found))

    found = []
    if paths := lost("deleted", False):
        found.append(
            notice("lost", "Deleted, and cannot come back because it was not stored: {paths}", paths=paths)
        )
    if paths := lost("changed", False):
        found.append(
            notice("lost", "Changed, and cannot come back because it was not stored: {paths}", paths=paths)
        )
    if paths := lost("deleted", True):
        found.append(notice("lost", "Deleted, and has to be built or installed again: {paths}", paths=paths))
    return found
