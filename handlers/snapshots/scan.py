"""The stat scan: which folders differ from the cache. It is most of the cost of a small checkpoint."""

import os
from collections.abc import Iterable

import anyio.from_thread

from dsh_takeback.handlers.snapshots.entries import changed_at, stamp, stamp_fields
from dsh_takeback.handlers.snapshots.paths import absolute, child, parent
from dsh_takeback.handlers.snapshots.survey import Suspects
from dsh_takeback.handlers.snapshots.tree import Folder


def scan(root: bytes, folders: Iterable[tuple[bytes, Folder]]) -> Suspects:
    """In a worker thread. A new or removed name shows in its folder's stamp, so nothing is listed."""
    suspects = Suspects()
    for number, (path, folder) in enumerate(folders):
        if not number % 256:
            anyio.from_thread.check_cancelled()
        location = absolute(root, path)
        try:
            statuses = map(os.lstat, map(os.path.join(location, b"").__add__, folder.stamps))
            if stamp(os.lstat(location)) != folder.stamp or (
                list(map(hash, map(stamp_fields, statuses))) != list(folder.stamps.values())
            ):
                suspects.folders.add(path)
        except OSError:
            suspects.folders.update((path, parent(path)))
    return suspects


def unsettled_files(root: bytes, folders: Iterable[tuple[bytes, Folder]]) -> Suspects:
    """Files read soon after a change: a write through a memory map may have followed and left no stamp."""
    suspects = Suspects()
    for path, folder in folders:
        suspects.folders.add(path)
        suspects.settling.add(path)
        for name in folder.files:
            try:
                if changed_at(os.lstat(absolute(root, child(path, name)))) >= folder.unsettled:
                    suspects.files.add(child(path, name))
            except OSError:
                continue
    return suspects
