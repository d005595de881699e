"""The inotify hint: which folders changed, at no cost for those that did not. It can miss a change."""

import os
from pathlib import Path
from typing import Any, ClassVar

from dsh_takeback.handlers.scan.tree import Suspects
from dsh_takeback.handlers.store.paths import absolute, child


def watch_allowance() -> int:
    """Half of the user's watches are left to their editor and build tools."""
    return int(Path("/proc/sys/fs/inotify/max_user_watches").read_bytes()) // 2


class Watcher:
    """Events wait in the kernel until a snapshot asks, so nothing wakes for them."""

    _open: ClassVar[set["Watcher"]] = set()
    """All of them share the allowance."""

    def __init__(self, root: bytes) -> None:
        from inotify_simple import INotify, flags

        self._root = root
        self._allowance = watch_allowance()
        self._inotify: Any = INotify(nonblocking=True)  # type: ignore[no-untyped-call]
        self._flags = flags
        self._mask = int(
            flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB | flags.CREATE | flags.DELETE
            | flags.MOVED_FROM | flags.MOVED_TO | flags.ONLYDIR | flags.DONT_FOLLOW | flags.EXCL_UNLINK
        )  # fmt: skip
        self._paths: dict[int, bytes] = {}
        self.exhausted = False
        self._open.add(self)

    def watch(self, path: bytes) -> None:
        if self.exhausted:
            return
        try:
            self._paths[self._inotify.add_watch(os.fsdecode(absolute(self._root, path)), self._mask)] = path
            self.exhausted = sum(len(each._paths) for each in list(self._open)) > self._allowance
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            pass  # Its parent's watch reports when that changes.
        except OSError:
            self.exhausted = True

    def drain(self) -> Suspects | None:
        """All that was reported since the last call, or None if events were lost."""
        flags, suspects, lost = self._flags, Suspects(), False
        failed, is_folder = int(flags.Q_OVERFLOW | flags.UNMOUNT), int(flags.ISDIR)
        gone, attributes = int(flags.IGNORED), int(flags.ATTRIB)
        for watch, mask, _, name in self._inotify.read(timeout=0):
            if mask & failed:
                lost = True
            elif mask & gone:
                self._paths.pop(watch, None)
            elif (folder := self._paths.get(watch)) is not None:
                suspects.folders.add(folder)
                if name:
                    changed = suspects.folders if mask & attributes else suspects.subtrees
                    (changed if mask & is_folder else suspects.files).add(child(folder, os.fsencode(name)))
        return None if lost else suspects

    def close(self) -> None:
        self._open.discard(self)
        self._inotify.close()
