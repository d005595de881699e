"""What is mounted where, and what kind of file system a folder lies on."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_OCTAL = re.compile(rb"\\(\d{3})")
_NETWORK = frozenset(
    b"9p afpfs afs ceph cifs fuse.glusterfs fuse.sshfs lustre nfs nfs4 smb3 smbfs webdav".split()
)
_FAT = frozenset(b"exfat fat fat32 fuseblk msdos vfat".split())


class Mount(NamedTuple):
    kind: bytes
    id: bytes


def mounts() -> dict[bytes, Mount]:
    """By place. Windows mounts a volume as a junction, which no snapshot follows."""
    table: dict[bytes, Mount] = {}
    if sys.platform == "linux":
        with suppress(OSError):
            for line in Path("/proc/self/mountinfo").read_bytes().splitlines():
                number, _, device, _, place, rest = line.split(b" ", 5)
                place = _OCTAL.sub(lambda match: bytes([int(match[1], 8)]), place)
                table[place] = Mount(rest.partition(b" - ")[2].partition(b" ")[0], number + b" " + device)
    elif sys.platform != "win32":
        import psutil

        for each in psutil.disk_partitions(all=True):
            table[os.fsencode(each.mountpoint)] = Mount(os.fsencode(each.fstype), os.fsencode(each.device))
    return table


def kind_at(folder: bytes) -> bytes:
    """`folder` is a real path, which on Windows names a mapped drive by its share."""
    if sys.platform == "win32":
        from dsh_takeback.adapters.system.locations import literal, plain
        from dsh_takeback.adapters.system.windows import file_system_of

        return (
            b"smbfs"
            if plain(folder).startswith(b"\\\\")
            else file_system_of(literal(folder)).lower().encode()
        )
    else:
        table = mounts()
        around = [place for place in table if (folder + b"/").startswith(os.path.join(place, b""))]
        return table[max(around, key=len)].kind if around else b""


def is_on_network(folder: bytes) -> bool:
    return kind_at(folder) in _NETWORK


def is_on_fat(folder: bytes) -> bool:
    """For a folder whose times are rounded: FUSE has one name for exFAT and NTFS, which does not round."""
    return kind_at(folder) in _FAT
