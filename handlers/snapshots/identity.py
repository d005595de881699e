"""Whether the folder at a workspace's path is still the same one."""

import os
import sys
from contextlib import suppress

from dsh_takeback.handlers.core.errors import Refused

_FS_IOC_GETVERSION = 0x80087601


def identify(root: bytes) -> str | None:
    """Tells this folder from another that is put at its path. None if there is none."""
    if os.path.realpath(root) != root:
        raise Refused("{workspace} now leads elsewhere through a link.", workspace=os.fsdecode(root))
    if not os.path.isdir(root):
        return None
    status = os.stat(root)
    # A new folder often gets the inode of one just removed, so its birth or generation counts too.
    birth: object = getattr(status, "st_birthtime", "")
    if sys.platform == "linux":
        import fcntl

        descriptor = os.open(root, os.O_RDONLY)
        with suppress(OSError):
            birth = fcntl.ioctl(descriptor, _FS_IOC_GETVERSION, bytes(8))[:4].hex()
        os.close(descriptor)
    return f"{status.st_ino}-{birth}"
