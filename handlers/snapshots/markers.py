"""The names that mark a version control system's data, or a folder that can be rebuilt."""

from collections.abc import Callable, Collection

_REPOSITORIES = frozenset(b".git .hg .svn .jj .sl .bzr .pijul _darcs .fslckout _fossil_".split())
_BARE_GIT = (b"HEAD", b"objects", b"refs")
_SUBVERSION_SERVER = (b"format", b"db", b"hooks", b"locks")
_ENVIRONMENT_PARTS = frozenset(b"pyvenv.cfg cachedir.tag bin etc include lib lib64 scripts share".split())


def is_repository_name(name: bytes) -> bool:
    return name.lower() in _REPOSITORIES


def is_bare_repository(names: Collection[bytes]) -> bool:
    return any(all(sign in names for sign in signs) for signs in (_BARE_GIT, _SUBVERSION_SERVER))


def rebuildable_names(names: Collection[bytes]) -> Callable[[bytes], bool] | None:
    """For a virtual environment or a cache folder, the test of which names in it its tool has made."""
    if b"pyvenv.cfg" in names:
        return lambda name: name.lower() in _ENVIRONMENT_PARTS
    return (lambda name: True) if b"CACHEDIR.TAG" in names else None
