"""Stamps: one number that differs whenever a file may.

It is also the program of the process that takes a share of a scan, so it imports nothing of ours.
"""

import marshal
import os
import sys
from operator import attrgetter

Probe = tuple[bytes, int, dict[bytes, int]]
"""A folder's path, its stamp, and the stamps of names in it."""

_fields = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino", "st_mode")


def stamp(status: os.stat_result) -> int:
    """Hashes of integers are the same in every process."""
    return hash(_fields(status))


def differing(root: bytes, probes: list[Probe]) -> list[bytes]:
    """The folders to list again. A new or removed name shows in its folder's stamp."""
    found = []
    top = os.path.join(root, b"")
    for path, own, stamps in probes:
        location = path if path.startswith(b"/") else top + path
        try:
            # Chained maps keep the loop over the files out of the interpreter.
            statuses = map(os.lstat, map((location + b"/").__add__, stamps))
            if stamp(os.lstat(location)) != own or [*map(hash, map(_fields, statuses))] != [*stamps.values()]:
                found.append(path)
        except OSError:
            found += [path, path.rpartition(b"/")[0]]
    return found


def _serve() -> None:
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    while size := int.from_bytes(source.read(8)):
        marshal.dump(differing(*marshal.loads(source.read(size))), sink)
        sink.flush()


if __name__ == "__main__":
    _serve()
