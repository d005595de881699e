"""Counts what a folder holds, without reading a file, and stops once that is too much."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import anyio.from_thread

from dsh_takeback.handlers.scan.files import is_plain_folder
from dsh_takeback.handlers.scan.policy import Load, Policy, rebuildable_names
from dsh_takeback.handlers.store.paths import absolute, child


class Found(NamedTuple):
    path: bytes
    is_folder: bool
    size: int


def weigh(
    root: bytes,
    policy: Policy,
    top: Found,
    room: Load,
    skips: Callable[[Found], bool] = lambda _: False,
    *,
    markers: bool = True,
) -> Load:
    """In a worker thread. Folders count as files. With `markers`, environments and caches do not count."""
    files, size, pending = 1, top.size, [top.path] * top.is_folder
    while pending:
        for found in storable_in(root, policy, pending.pop(), markers=markers):
            if files > room.files or size > room.size:
                return Load(files, size)
            if not skips(found):
                files, size = files + 1, size + found.size
                pending += [found.path] * found.is_folder
    return Load(files, size)


def share_of(load: Load, room: Load) -> float:
    return max(load.files / max(room.files, 1), load.size / max(room.size, 1))


def storable_in(root: bytes, policy: Policy, folder: bytes, *, markers: bool = True) -> Iterator[Found]:
    anyio.from_thread.check_cancelled()
    # The snapshot that follows records what cannot be read.
    with suppress(OSError):
        names = os.listdir(location := absolute(root, folder))
        is_rebuildable = rebuildable_names(names) if folder and markers else None
        for name in names:
            path = child(folder, name)
            if (is_rebuildable and is_rebuildable(name)) or policy.is_packages(path, name):
                continue
            with suppress(OSError):
                is_folder = is_plain_folder(status := os.lstat(os.path.join(location, name)))
                if not policy.forbids(path, name, is_folder) and (
                    is_folder or not policy.cannot_store(path, status)
                ):
                    yield Found(path, is_folder, 0 if is_folder else status.st_size)
