"""Paths within a workspace: bytes, relative, with `/`. The workspace itself is the empty path.

A path outside the workspace is absolute, and begins with `/` on Windows too, where its first part is the
drive or share.
"""

import os
import re
import sys
from collections.abc import Iterable, Iterator

from dsh_takeback.adapters.system.locations import literal, plain

ROOT = b""
_NAMED_PATHS = 5
_LIKE_AN_ESCAPE = re.compile(rb"\\(?=x5c|x[89a-f][0-9a-f])")


def child(folder: bytes, name: bytes) -> bytes:
    return folder + b"/" + name if folder else name


def parent(path: bytes) -> bytes:
    return path.rpartition(b"/")[0]


def ancestors(path: bytes) -> Iterator[bytes]:
    """Nearest first, without the workspace itself."""
    while path := parent(path):
        yield path


def folders_of(paths: Iterable[bytes]) -> set[bytes]:
    """The ancestors of them all, in time that follows their number and not their depth."""
    found: set[bytes] = set()
    for path in paths:
        while (path := parent(path)) and path not in found:
            found.add(path)
    return found


def at_or_below(tops: Iterable[bytes], paths: Iterable[bytes]) -> dict[bytes, bytes]:
    """Those of `paths` that are one of `tops` or lie in one, each with the outermost such top."""
    if not (tops := set(tops)):
        return {}
    paths = set(paths)
    found: dict[bytes, bytes] = {}
    for path in sorted(paths | folders_of(paths)):
        if top := found.get(parent(path)) or (path in tops and path):
            found[path] = top
    return {path: top for path, top in found.items() if path in paths}


def way_to(path: bytes) -> list[bytes]:
    """The path and its ancestors, outermost first."""
    return [*reversed(list(ancestors(path))), path]


def is_outside(path: bytes) -> bool:
    return path.startswith(b"/")


def as_outside(location: bytes) -> bytes:
    drive, rest = os.path.splitdrive(plain(location))
    return b"/" + (drive + rest.replace(os.sep.encode(), b"/")).removesuffix(b"/").lstrip(b"/")


def path_of(root: bytes, location: bytes) -> bytes:
    """Within the workspace or outside it."""
    inside = relative(root, location)
    return ROOT if plain(location) == root else as_outside(location) if inside is None else inside


def absolute(root: bytes, path: bytes) -> bytes:
    """In the form for the system's calls."""
    if sys.platform == "win32":
        return literal(path[1:] + b"/" if is_outside(path) else os.path.join(root, path) if path else root)
    return os.path.join(root, path) if path else root


def relative(root: bytes, location: bytes) -> bytes | None:
    """None unless `location` lies below `root`."""
    prefix, location = os.path.join(plain(root), b""), plain(location)
    return location[len(prefix) :].replace(os.sep.encode(), b"/") if location.startswith(prefix) else None


def shown(path: bytes) -> str:
    """No two paths are shown alike: a backslash that would read as an escape is itself escaped."""
    if sys.platform == "win32":
        path = path.removeprefix(b"/")
    return _LIKE_AN_ESCAPE.sub(rb"\\x5c", path).decode(errors="backslashreplace")


def some_of(paths: list[bytes]) -> str:
    names = [shown(path)[-120:] for path in paths[:_NAMED_PATHS]]
    return ", ".join(names + ["…"] * (len(paths) > _NAMED_PATHS))
