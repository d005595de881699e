"""What to leave out of a workspace that has grown past a limit, so that the rest can still be recalled."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import anyio.from_thread

from dsh_takeback.handlers.scan.files import is_plain_folder
from dsh_takeback.handlers.scan.policy import Policy
from dsh_takeback.handlers.store.manifest import Manifest
from dsh_takeback.handlers.store.paths import ROOT, absolute, child


class Known(NamedTuple):
    """What the checkpoint to go back to holds. None of this is ever left out."""

    manifest: Manifest
    files: set[bytes]
    folders: set[bytes]


class _Found(NamedTuple):
    path: bytes
    is_folder: bool
    size: int


def excess(root: bytes, policy: Policy, known: Known) -> list[bytes]:
    """Of the files and folders that the checkpoint lacks, those that do not fit. The smallest fit first."""
    files, size = policy.max_files, policy.max_bytes
    new, left_out, pending = [], [], [ROOT]
    while pending:
        for found in _listing(root, policy, pending.pop()):
            if found.path in (known.folders if found.is_folder else known.files):
                files, size = files - 1, size - found.size
                pending += [found.path] * found.is_folder
            elif known.manifest.hides(found.path):
                left_out.append(found.path)  # The recall cannot change it anyway.
            else:
                new.append(found)
    weights = {each.path: _weigh(root, policy, each, files, size) for each in new}
    for path in sorted(weights, key=lambda path: (_share(policy, *weights[path]), path)):
        if weights[path][0] <= files and weights[path][1] <= size:
            files, size = files - weights[path][0], size - weights[path][1]
        else:
            left_out.append(path)
    return left_out


def _share(policy: Policy, files: int, size: int) -> float:
    return max(files / policy.max_files, size / policy.max_bytes)


def _weigh(root: bytes, policy: Policy, top: _Found, most_files: int, most_bytes: int) -> tuple[int, int]:
    """Its files and bytes. The count stops once it cannot fit."""
    files, size, pending = 1, top.size, [top.path] * top.is_folder
    while pending and files <= most_files and size <= most_bytes:
        for found in _listing(root, policy, pending.pop()):
            files, size = files + 1, size + found.size
            pending += [found.path] * found.is_folder
    return files, size


def _listing(root: bytes, policy: Policy, folder: bytes) -> Iterator[_Found]:
    anyio.from_thread.check_cancelled()
    # The snapshot that follows records what cannot be read.
    with suppress(OSError), os.scandir(absolute(root, folder)) as entries:
        for entry in entries:
            with suppress(OSError):
                path, status = child(folder, entry.name), entry.stat(follow_symlinks=False)
                is_folder = is_plain_folder(status)
                if policy.forbids(path, entry.name, is_folder):
                    continue
                if is_folder or not policy.cannot_store(entry.name, status):
                    yield _Found(path, is_folder, 0 if is_folder else status.st_size)
