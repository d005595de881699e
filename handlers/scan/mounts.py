"""The file systems that are mounted in and around a workspace."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dsh_takeback.handlers.store.paths import absolute, path_of, relative

_LOCAL_FILE_SYSTEMS = frozenset(b"bcachefs btrfs ext2 ext3 ext4 f2fs overlay tmpfs xfs zfs".split())
_OCTAL = re.compile(rb"\\(\d{3})")


class _Mount(NamedTuple):
    kind: bytes
    id: bytes


def _table() -> dict[bytes, _Mount]:
    """By place. Windows mounts a volume as a junction, which no snapshot follows."""
    table: dict[bytes, _Mount] = {}
    if sys.platform == "linux":
        with suppress(OSError):
            for line in Path("/proc/self/mountinfo").read_bytes().splitlines():
                number, _, device, _, place, rest = line.split(b" ", 5)
                place = _OCTAL.sub(lambda match: bytes([int(match[1], 8)]), place)
                table[place] = _Mount(rest.partition(b" - ")[2].partition(b" ")[0], number + b" " + device)
    elif sys.platform != "win32":
        import psutil

        for each in psutil.disk_partitions(all=True):
            table[os.fsencode(each.mountpoint)] = _Mount(os.fsencode(each.fstype), os.fsencode(each.device))
    return table


def mounts_in(root: bytes, others: Sequence[bytes] = ()) -> dict[bytes, bytes]:
    """The paths in the workspace, or in those other folders, on which something is mounted, with its id."""
    folders = [root, *(absolute(root, each) for each in others)]
    inside = (item for item in _table().items() if any(relative(folder, item[0]) for folder in folders))
    return {path_of(root, place): mount.id for place, mount in inside if place != root}


def is_local(root: bytes) -> bool:
    """Whether Linux alone keeps all of it. Others can write to a network or FUSE mount unheard."""
    table = _table() if sys.platform == "linux" else {}
    around = sorted((place for place in table if place == root or relative(place, root)), key=len)
    relevant = around[-1:] + [place for place in table if relative(root, place)]
    return bool(relevant) and all(table[place].kind in _LOCAL_FILE_SYSTEMS for place in relevant)
