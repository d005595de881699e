"""Names that differ only in case or Unicode form, which some file systems take for the same."""

import os
import unicodedata
from collections.abc import Iterable, Mapping

from dsh_takeback.handlers.store.entries import Difference, is_folder
from dsh_takeback.handlers.store.paths import child, folders_of, parent

Respelled = dict[bytes, bytes]
"""For each path that is removed while its twin is restored: that twin."""


def folded(path: bytes) -> str:
    """Equal for names that any file system takes for the same. Windows compares upper case."""
    return unicodedata.normalize("NFD", os.fsdecode(path).upper().casefold())


def twins_among(differences: Iterable[Difference], occupied: Iterable[bytes]) -> Respelled:
    """`occupied` are the paths to restore at which the file system finds something, though none is listed."""
    wanted = {folded(path): path for path in occupied}
    gone = (each.path for each in differences if not each.after) if wanted else ()
    return {path: wanted[folded(path)] for path in gone if folded(path) in wanted}


def merge_twins(changes: Iterable[Difference], respelled: Mapping[bytes, bytes]) -> list[Difference]:
    """The changes that are left once the names are respelled. Twins are one file, and one change at most."""
    if not respelled:
        return list(changes)
    by_path = {change.path: change for change in changes}
    new_paths: dict[bytes, bytes] = {b"": b""}
    for path in sorted(by_path.keys() | folders_of(by_path)):
        new_paths.setdefault(
            path, respelled.get(path) or child(new_paths[parent(path)], path.rpartition(b"/")[2])
        )
    merged: dict[bytes, Difference] = {}
    for change in by_path.values():
        twin = merged.get(path := new_paths[change.path], change)
        merged[path] = Difference(path, change.before or twin.before, change.after or twin.after)
    return [each for each in merged.values() if each.before != each.after or is_folder(each.before)]
