"""Tells whether the files of a database, which were read one after another, are all of one moment.

They are if each is still as it was read once all have been read. That is the state which a loss of power at
that moment would have left, and from which every database recovers.
"""

import os
from collections.abc import Mapping

from dsh_takeback.handlers.scan.databases import SHARED_MEMORY, members
from dsh_takeback.handlers.scan.files import look
from dsh_takeback.handlers.scan.stamps import stamp
from dsh_takeback.handlers.scan.tree import Folder
from dsh_takeback.handlers.store.paths import absolute, child


def is_torn(root: bytes, folders: Mapping[bytes, Folder], database: bytes) -> bool:
    try:
        if database in folders:
            return not _is_folder_as_read(root, folders, database)
        path, _, name = database.rpartition(b"/")
        return not all(_is_as_read(root, path, folders[path], each) for each in members(name))
    except OSError:
        return True


def _is_folder_as_read(root: bytes, folders: Mapping[bytes, Folder], top: bytes) -> bool:
    pending = [top]
    while pending:
        if (folder := folders.get(path := pending.pop())) is None:
            return False
        if not folder.closed:
            names = {*os.listdir(absolute(root, path)), *folder.files}.difference(folder.subfolders)
            if not all(_is_as_read(root, path, folder, name) for name in names):
                return False
            pending += [child(path, name) for name in folder.subfolders]
    return True


def _is_as_read(root: bytes, path: bytes, folder: Folder, name: bytes) -> bool:
    location = absolute(root, child(path, name))
    if name.endswith(SHARED_MEMORY):
        return True
    if name not in folder.files:
        return name in dict(folder.left_out) or not os.path.lexists(location)
    return stamp(os.lstat(location)) == folder.stamps.get(name) or look(location) == folder.files[name]
