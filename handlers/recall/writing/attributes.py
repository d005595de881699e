"""What a snapshot does not hold of a file, and a recall must not lose: owner, extended attributes and ACL."""

import errno
import os
import sys
from contextlib import suppress

import msgspec

_ACL = "system.posix_acl_access"
_OF_THE_CONTENT = ("security.capability", "security.ima", "security.evm")
"""These vouch for the bytes that are being replaced."""


class Attributes(msgspec.Struct, array_like=True, frozen=True):
    owner: tuple[int, int]
    extended: dict[bytes, bytes] = {}


def attributes_of(location: bytes) -> Attributes:
    status = os.lstat(location)
    extended: dict[bytes, bytes] = {}
    if sys.platform == "linux":
        with suppress(OSError):
            for name in os.listxattr(location, follow_symlinks=False):
                if name not in _OF_THE_CONTENT:
                    with suppress(OSError):
                        extended[os.fsencode(name)] = os.getxattr(location, name, follow_symlinks=False)
    return Attributes((status.st_uid, status.st_gid), extended)


def give_attributes(location: bytes, attributes: Attributes) -> None:
    """As far as this user and this file system allow. The mode is set afterwards, and adjusts the ACL."""
    if sys.platform != "win32":
        status = os.lstat(location)
        if (status.st_uid, status.st_gid) != attributes.owner:
            user, group = attributes.owner
            with suppress(OSError):
                os.chown(location, user if os.geteuid() == 0 else -1, group, follow_symlinks=False)
    if sys.platform == "linux":
        with suppress(OSError):
            # It was inherited from the folder, and the file that is replaced may have had none.
            os.removexattr(location, _ACL, follow_symlinks=False)
        # The ACL last, since it can take away our right to set the others.
        for name, value in sorted(attributes.extended.items(), key=lambda item: item[0] == _ACL.encode()):
            try:
                os.setxattr(location, name, value, follow_symlinks=False)
            except OSError as failure:
                if failure.errno in (errno.ENOSPC, errno.EDQUOT):
                    raise


def give_to_owner_of_folder(location: bytes) -> None:
    """For what root puts back where nothing was."""
    if sys.platform != "win32" and os.geteuid() == 0:
        folder = os.lstat(os.path.dirname(location))
        with suppress(OSError):
            os.chown(location, folder.st_uid, folder.st_gid, follow_symlinks=False)
