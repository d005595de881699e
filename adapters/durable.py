"""The one way to write a file of ours safely."""

import errno
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dsh_takeback.adapters.system.changes import replace


def write_durably(path: Path, content: bytes | Iterable[bytes], *, sync: bool = True) -> None:
    """Readers see the old content or the new, whole. Caches, which may be lost, turn `sync` off."""
    temporary = path.with_name(f"{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            if sync:
                file.flush()
                sync_file(file.fileno())
        replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
    if sync:
        sync_folder(path.parent)


def sync_file(descriptor: int) -> None:
    os.fsync(descriptor)
    empty_drive_cache(descriptor)


def empty_drive_cache(descriptor: int) -> None:
    """On macOS `fsync` stops there."""
    if sys.platform == "darwin":
        import fcntl

        with _if_supported():
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def sync_folder(path: Path | bytes, sync: Callable[[int], None] = sync_file) -> None:
    """Make renames in the folder durable. Windows cannot open a folder, and journals renames itself."""
    if sys.platform != "win32":
        descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
        try:
            with _if_supported():
                sync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _if_supported() -> Iterator[None]:
    """A network file system may refuse. Its server has done what it can by the time a call returns."""
    try:
        yield
    except OSError as failure:
        if failure.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOTTY):
            raise
