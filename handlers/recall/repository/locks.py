"""Takes git's own lock on an index, in a way that shows after a crash whose it is."""

import os
from contextlib import suppress

from dsh_takeback.adapters.system.changes import remove
from dsh_takeback.adapters.system.locations import plain
from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.recall.repository.folders import temporary_beside
from dsh_takeback.handlers.scan.projects import read_small
from dsh_takeback.handlers.store.paths import shown


def held(lock: bytes) -> Refused:
    return Refused(
        "{path} exists, so git is at work there or has crashed. Nothing was changed. Wait for git, or remove "
        "that file if none is running.",
        path=shown(plain(lock)),
    )


def take(lock: bytes, operation_id: str) -> None:
    """By a link, so that it never exists without its content."""
    with open(signed := temporary_beside(lock, operation_id, b"lock"), "wb") as file:
        file.write(_signature(operation_id))
    try:
        try:
            os.link(signed, lock)
        except FileExistsError:
            raise
        except OSError:  # The file system has no hard links.
            with open(lock, "xb") as file:
                file.write(_signature(operation_id))
    except FileExistsError:
        if read_small(lock) != _signature(operation_id):
            raise held(lock) from None
    finally:
        remove(signed)


def release(lock: bytes, operation_id: str) -> None:
    """Never another's."""
    with suppress(FileNotFoundError, NotADirectoryError):
        remove(temporary_beside(lock, operation_id, b"lock"))
    if read_small(lock) == _signature(operation_id):
        remove(lock)


def _signature(operation_id: str) -> bytes:
    return b"dsh-takeback %s\n" % operation_id.encode()
