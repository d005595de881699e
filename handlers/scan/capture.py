"""Reads the files that a walk picked, as the commands of one `git fast-import` commit."""

import os
import re
import stat
import sys
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from dsh_takeback.adapters.system.statuses import READ_FLAGS, fstat, lstat
from dsh_takeback.handlers.scan.databases import HEAD_BYTES, SHARED_MEMORY, is_database_file, members
from dsh_takeback.handlers.scan.files import (
    DISTRUSTED,
    chunks_of,
    hash_file,
    look,
    open_to_read,
    trusted_stamp,
)
from dsh_takeback.handlers.scan.stamps import stamp
from dsh_takeback.handlers.scan.tree import Folder
from dsh_takeback.handlers.scan.walk import Walk
from dsh_takeback.handlers.store.entries import CHUNK_BYTES, Entry, Hasher, object_id
from dsh_takeback.handlers.store.manifest import LeftOut, git_mode
from dsh_takeback.handlers.store.paths import ROOT, absolute, child, parent
from dsh_takeback.handlers.store.reading import InGit, name_in_tree

SETTLING_NS = 60_000_000_000
_ATTEMPTS = 3
_WIDE = 3000
_TOO_MANY_TO_BE_CACHED = 2000
_READ_AHEAD_FILES = 64
_READ_AHEAD_BYTES = 128 << 10
_NO_FILE_NAME = b"_" * 1100
_SIDING = b"\0siding"
_NEEDS_ESCAPE = re.compile(rb'["\\\n]')


def _quoted(path: bytes) -> bytes:
    """A path or, after a NUL, a name in the snapshot's tree."""
    inside = path[1:] if path.startswith(b"\0") else name_in_tree(path).removesuffix(b"/")
    return b'"%s"' % _NEEDS_ESCAPE.sub(lambda match: b"\\%03o" % match[0][0], inside)


def put_command(path: bytes, mode: int, size: int) -> bytes:
    """To be followed by `size` bytes."""
    return b"M %o inline %s\ndata %d\n" % (git_mode(mode), _quoted(path), size)


def copy_command(path: bytes, stored: InGit) -> bytes:
    """For a file or a whole folder that the store has."""
    return b"M %06o %s %s\n" % (stored[0], stored[1].hex().encode(), _quoted(path))


def delete_command(path: bytes) -> bytes:
    return b"D %s\n" % _quoted(path)


class Captured(NamedTuple):
    entry: Entry
    status: os.stat_result
    read_at: int
    head: bytes = b""


def capture_file(
    location: bytes, path: bytes, kind: int, stored: Entry | None, max_bytes: int
) -> Generator[bytes, None, Captured | LeftOut | None]:
    """Yields commands only if the file differs from `stored`. Gives None if it has gone."""
    outcome: LeftOut | None = "unstable"
    sent = False
    for _ in range(_ATTEMPTS):
        read_at = time.time_ns()
        try:
            if kind == stat.S_IFLNK:
                status, target = lstat(location), os.readlink(location)
                if (entry := Entry(stat.S_IFLNK, object_id(target))) != stored:
                    yield put_command(path, entry.mode, len(target)) + target
                return Captured(entry, status, read_at)
            with open_to_read(location) as file:
                status = fstat(file.fileno())
                mode, size = status.st_mode, status.st_size
                if not stat.S_ISREG(mode) or size > max_bytes:
                    break
                content = b"".join(chunks_of(file, size)) if size <= CHUNK_BYTES else None
                if content is not None:
                    head, entry = content[:HEAD_BYTES], Entry(mode, object_id(content))
                else:
                    head = file.read(HEAD_BYTES)
                    file.seek(0)
                    entry = Entry(mode, hash_file(file, size)) if stored and not sent else Entry(0)
                if stamp(fstat(file.fileno())) != stamp(status):
                    continue
                if sent or not stored or (git_mode(mode), entry.oid) != (git_mode(stored.mode), stored.oid):
                    sent = True
                    if content is not None:
                        yield put_command(path, mode, size) + content
                    else:
                        file.seek(0)
                        yield put_command(path, mode, size)
                        entry = yield from _stream(mode, size, chunks_of(file, size))
                        if stamp(fstat(file.fileno())) != stamp(status):
                            continue
                return Captured(entry, status, read_at, head)
        except (FileNotFoundError, NotADirectoryError):
            outcome = None
            break
        except OSError:
            outcome = "unreadable"
            break
    if sent or stored:
        yield delete_command(path)
    return outcome


def _stream(mode: int, size: int, chunks: Iterator[bytes]) -> Generator[bytes, None, Entry]:
    hasher = Hasher(size)
    try:
        for chunk in chunks:
            hasher.update(chunk)
            size -= len(chunk)
            yield chunk
    except OSError:
        # Git still expects the length that was announced.
        for offset in range(0, size, CHUNK_BYTES):
            yield bytes(min(CHUNK_BYTES, size - offset))
        raise
    return Entry(mode, hasher.oid())


def capture(
    walk: Walk, scaffold: Callable[[bytes], bytes], report: Callable[[int, int], None]
) -> Iterator[bytes]:
    """Completes the walk's folders as it goes. Yields nothing if no stored byte would differ."""
    for path in walk.removed:
        if path == ROOT or parent(path) not in walk.removed:
            yield delete_command(path)
    done, total = 0, sum(map(len, walk.unread.values()))
    read_ahead = _read_ahead(walk) if total > _TOO_MANY_TO_BE_CACHED else iter(())
    for path, folder in walk.listed.items():
        old, unread = walk.tree.folders.get(path) or Folder(), walk.unread.get(path, [])
        gone = old.files.keys() - folder.files.keys()
        # A tree that is put in whole would replace the subfolders that are stored.
        in_whole = len(gone) + len(unread) > _WIDE and not old.subfolders
        if not in_whole:
            yield from (delete_command(child(path, name)) for name in gone)
        for name, kind in unread:
            done += 1
            next(read_ahead, None)
            place = b"%s/%d/%d" % (_SIDING, done // 256, done) if in_whole else child(path, name)
            location = absolute(walk.root, child(path, name))
            outcome = yield from capture_file(
                location, place, kind, folder.files.get(name), walk.policy.max_bytes_at(child(path, name))
            )
            if walk.tree.snapshot and isinstance(outcome, Captured) and outcome.entry != old.files.get(name):
                walk.change_times[child(path, name)] = outcome.status.st_ctime_ns
            _note(folder, name, outcome)
            report(done, total)
        if in_whole:
            yield from _put_whole(path, folder, scaffold)


def _read_ahead(walk: Walk) -> Iterator[None]:
    """Each step asks the disk for a file some way ahead. Small files read one by one would leave it idle."""
    files = (child(path, name) for path, unread in walk.unread.items() for name, _ in unread)
    for number, path in enumerate(files):
        if sys.platform == "linux":
            with suppress(OSError):
                descriptor = os.open(absolute(walk.root, path), READ_FLAGS)
                try:
                    os.posix_fadvise(descriptor, 0, _READ_AHEAD_BYTES, os.POSIX_FADV_WILLNEED)
                finally:
                    os.close(descriptor)
        if number >= _READ_AHEAD_FILES:
            yield


def _note(folder: Folder, name: bytes, outcome: Captured | LeftOut | None) -> None:
    is_database = isinstance(outcome, Captured) and is_database_file(name, outcome.head)
    if is_database != (name in folder.database_files):
        folder.database_files ^= {name}
    if isinstance(outcome, Captured):
        folder.files[name] = outcome.entry
        folder.stamps[name] = trusted_stamp(outcome.status, outcome.read_at)
        if outcome.read_at - (changed := outcome.status.st_ctime_ns) < SETTLING_NS:
            folder.unsettled = min(folder.unsettled or changed, changed)
    else:
        folder.files.pop(name, None)
        folder.stamps[name] = DISTRUSTED
        folder.left_out += ((name, outcome),) if outcome else ()


def _put_whole(path: bytes, folder: Folder, scaffold: Callable[[bytes], bytes]) -> Iterator[bytes]:
    """fast-import searches a folder's names one by one, so filling a wide folder would take quadratic time.

    Its files are sent to a siding instead, and the folder is put in as a ready-made tree. That tree has one
    name too many: removing it makes fast-import write the real tree into its own pack.
    Without this, the first snapshot of 50,000 files in one folder takes 2.3 times as long.
    """
    yield delete_command(_SIDING)
    if not folder.files:
        yield delete_command(path)
        return
    entries = [*folder.files.items(), (_NO_FILE_NAME, next(iter(folder.files.values())))]
    listing = (
        b"%o blob %s\t%s\0" % (git_mode(each.mode), each.oid.hex().encode(), name) for name, each in entries
    )
    yield b"M 040000 %s %s\n" % (scaffold(b"".join(listing)), _quoted(path))
    yield delete_command(child(path, _NO_FILE_NAME))


def is_torn(root: bytes, folders: Mapping[bytes, Folder], database: bytes) -> bool:
    """Whether the files of a database, which were read one after another, are not all of one moment.

    They are if each is still as it was read once all have been read. That is the state which a loss of power
    at that moment would have left, and from which every database recovers.
    """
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
    return stamp(lstat(location)) == folder.stamps.get(name) or look(location) == folder.files[name]
