"""When a file was made. Editing it in place or moving it does not change that."""

import ctypes
import os
import struct
import sys

_FROM_CURRENT_FOLDER, _NOT_FOLLOWING, _BIRTH_WANTED = -100, 0x100, 0x800
_MASK_AND_BIRTH = struct.Struct("=I76xq168x")
"""Of Linux's `struct statx`, which Python does not offer."""
_statx = getattr(ctypes.CDLL(None), "statx", None) if sys.platform == "linux" else None


def made_by(location: bytes) -> float:
    """In seconds. Where the file system keeps no time of birth, the last change is all there is to go by."""
    found = ctypes.create_string_buffer(_MASK_AND_BIRTH.size)
    if _statx and _statx(_FROM_CURRENT_FOLDER, location, _NOT_FOLLOWING, _BIRTH_WANTED, found) == 0:
        mask, seconds = _MASK_AND_BIRTH.unpack(found.raw)
        if mask & _BIRTH_WANTED:
            return float(seconds)
    status = os.lstat(location)
    return float(getattr(status, "st_birthtime", status.st_ctime))
