"""Finds new files that may be all that is left of unstored data which has gone, such as an archive."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from dsh_takeback.handlers.recall.screening import Differences
from dsh_takeback.handlers.store.entries import is_folder
from dsh_takeback.handlers.store.manifest import OVER_BUDGET, Manifest
from dsh_takeback.handlers.store.paths import absolute, at_or_below

_ARCHIVE = re.compile(
    rb".*\.(gz|tgz|bz2|xz|zst|zip|7z|tar|lz4|rar|bak|dump|parquet)", re.IGNORECASE | re.DOTALL
)
_MANY_FILES, _MANY_BYTES = 100, 1 << 20


def possible_copies(root: bytes, target: Manifest, candidates: Differences) -> Iterator[bytes]:
    """Archives, and each new file or folder that is named like what has gone, or is large."""
    new = [path for path, each in candidates.items() if not each.after]
    unstored = (
        path for path, why in target.left_out.items() if why in (*OVER_BUDGET, "too-large", "excluded")
    )
    if not (new and (gone := [path for path in unstored if not os.path.lexists(absolute(root, path))])):
        return
    names = tuple(path.rpartition(b"/")[2].lstrip(b".").partition(b".")[0] for path in gone)
    groups: dict[bytes, list[bytes]] = {}
    for path, top in at_or_below(new, new).items():
        if not is_folder(candidates[path].before):
            groups.setdefault(top, []).append(path)
    for top, files in groups.items():
        is_like = top.rpartition(b"/")[2].startswith(names)
        if is_like or len(files) >= _MANY_FILES or sum(_size(root, path) for path in files) >= _MANY_BYTES:
            yield from files
        else:
            yield from filter(_ARCHIVE.fullmatch, files)


def _size(root: bytes, path: bytes) -> int:
    with suppress(OSError):
        return os.lstat(absolute(root, path)).st_size
    return 0
