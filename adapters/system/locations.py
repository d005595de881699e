"""Absolute paths in the form in which Windows takes them literally. Elsewhere there is only one form.

Without its prefix, a path ends at 260 characters, `nul` or `aux.c` is a device, and a final dot is dropped.
People, git and comparisons get the plain form.
"""

import os
import sys

_PREFIX, _SHARE_PREFIX = b"\\\\?\\", b"\\\\?\\UNC\\"

if sys.platform == "win32":

    def literal(location: bytes) -> bytes:
        if location.startswith(_PREFIX):
            return location.replace(b"/", b"\\")
        location = os.path.normpath(location)
        return _SHARE_PREFIX + location[2:] if location.startswith(b"\\\\") else _PREFIX + location

    def plain(location: bytes) -> bytes:
        """Also of a text that has such paths in it."""
        return location.replace(_SHARE_PREFIX, b"\\\\").replace(_PREFIX, b"")

else:

    def literal(location: bytes) -> bytes:
        return location

    def plain(location: bytes) -> bytes:
        return location


def plain_text(text: str) -> str:
    return os.fsdecode(plain(os.fsencode(text))) if sys.platform == "win32" else text


def real(location: bytes) -> bytes:
    """With no link on the way, in the plain form."""
    return plain(os.path.realpath(literal(location) if os.path.isabs(location) else location))


def is_real(location: bytes) -> bool:
    """Whether no link is on the way."""
    return os.path.normcase(real(location)) == os.path.normcase(os.path.normpath(plain(location)))
