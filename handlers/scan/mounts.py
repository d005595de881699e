"""The file systems that are mounted in and around a workspace."""

import sys
from collections.abc import Sequence

from dsh_takeback.adapters.system.file_systems import mounts
from dsh_takeback.handlers.store.paths import absolute, path_of, relative

_LOCAL_FILE_SYSTEMS = frozenset(b"bcachefs btrfs ext2 ext3 ext4 f2fs overlay tmpfs xfs zfs".split())


def mounts_in(root: bytes, others: Sequence[bytes] = ()) -> dict[bytes, bytes]:
    """The paths in the workspace, or in those other folders, on which something is mounted, with its id."""
    folders = [root, *(absolute(root, each) for each in others)]
    inside = (item for item in mounts().items() if any(relative(folder, item[0]) for folder in folders))
    return {path_of(root, place): mount.id for place, mount in inside if place != root}


def is_local(root: bytes) -> bool:
    """Whether Linux alone keeps all of it. Others can write to a network or FUSE mount unheard."""
    table = mounts() if sys.platform == "linux" else {}
    around = sorted((place for place in table if place == root or relative(place, root)), key=len)
    relevant = around[-1:] + [place for place in table if relative(root, place)]
    return bool(relevant) and all(table[place].kind in _LOCAL_FILE_SYSTEMS for place in relevant)
