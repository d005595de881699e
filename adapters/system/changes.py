"""Renaming and removing. Windows refuses both while an editor, an indexer or a scanner has the file open."""

import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from dsh_takeback.adapters.system.locations import literal

Location = bytes | str | Path

SHARING_VIOLATION = 32
_HELD = (5, SHARING_VIOLATION, 33)
"""A file that is to be replaced, or a folder with an open file in it, gives 5: access denied."""
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.1, *[0.25] * 11)
_SECONDS_BETWEEN_VAIN_WAITS = 10

_held_for_good: set[object] = set()
_last_vain_wait = float("-inf")


def patiently[*Arguments, T](
    call: Callable[[*Arguments], T], *arguments: *Arguments, errors: tuple[int, ...] = _HELD
) -> T:
    """Tries for three seconds."""
    for pause in _PAUSES:
        try:
            return call(*arguments)
        except PermissionError as failure:
            if getattr(failure, "winerror", None) not in errors:
                raise
        time.sleep(pause)
    return call(*arguments)


def once_free[*Arguments, T](call: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """For what each snapshot tries again: the files that a program holds all day cost one wait in all."""
    global _last_vain_wait
    waits = (
        arguments not in _held_for_good and time.monotonic() > _last_vain_wait + _SECONDS_BETWEEN_VAIN_WAITS
    )
    try:
        result = patiently(call, *arguments, errors=(SHARING_VIOLATION,) * waits)
    except PermissionError as failure:
        if getattr(failure, "winerror", None) == SHARING_VIOLATION:
            _held_for_good.add(arguments)
            _last_vain_wait = time.monotonic() if waits else _last_vain_wait
        raise
    _held_for_good.discard(arguments)
    return result


def rename(source: Location, target: Location) -> None:
    """To where nothing is."""
    patiently(os.rename, source, target)


def replace(source: Location, target: Location) -> None:
    _even_if_read_only(target, lambda: os.replace(source, target))


def remove(location: Location, *, missing_ok: bool = False) -> None:
    with suppress(*[FileNotFoundError] * missing_ok):
        _even_if_read_only(location, lambda: os.unlink(location))


def remove_folder(location: Location) -> None:
    _even_if_read_only(location, lambda: os.rmdir(location))


def remove_tree(folder: Location, *, if_possible: bool = False) -> None:
    """It may be missing. Links and junctions are removed, and not followed."""
    import shutil

    def try_again(call: Callable[..., object], path: str, failure: BaseException) -> None:
        with suppress(OSError if if_possible else FileNotFoundError):
            if call not in (os.unlink, os.rmdir):
                raise failure
            _even_if_read_only(path, lambda: call(path))

    shutil.rmtree(os.fsdecode(literal(os.fsencode(folder))), onexc=try_again)


def _even_if_read_only(location: Location, change: Callable[[], object]) -> None:
    """Windows neither removes nor replaces what is read-only, as all of git's objects are."""
    if sys.platform == "win32":
        with suppress(OSError):
            mode = os.lstat(location).st_mode
            if not mode & stat.S_IWRITE and not stat.S_ISLNK(mode):
                os.chmod(location, stat.S_IWRITE)
    patiently(change)
