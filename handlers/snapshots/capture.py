"""Reads the files that a survey picked, as the commands of one `git fast-import` commit."""

import os
import re
import stat
import time
from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

from dsh_takeback.handlers.snapshots.entries import (
    CHUNK_BYTES,
    DISTRUSTED,
    Entry,
    Hasher,
    changed_at,
    chunks_of,
    hash_file,
    object_id,
    open_to_read,
    stamp,
    trusted_stamp,
)
from dsh_takeback.handlers.snapshots.manifest import LeftOut, git_mode
from dsh_takeback.handlers.snapshots.paths import ROOT, absolute, child, parent
from dsh_takeback.handlers.snapshots.survey import Survey

SETTLING_NS = 60_000_000_000
_ATTEMPTS = 3
_NEEDS_ESCAPE = re.compile(rb'["\\\n]')


def _quoted(path: bytes) -> bytes:
    return b'"files/%s"' % _NEEDS_ESCAPE.sub(lambda match: b"\\%03o" % match[0][0], path)


def put_command(path: bytes, mode: int, size: int) -> bytes:
    """To be followed by `size` bytes."""
    return b"M %o inline %s\ndata %d\n" % (git_mode(mode), _quoted(path), size)


def delete_command(path: bytes) -> bytes:
    return b"D files\n" if path == ROOT else b"D %s\n" % _quoted(path)


class Captured(NamedTuple):
    entry: Entry
    status: os.stat_result
    read_at: int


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
                status, target = os.lstat(location), os.readlink(location)
                if (entry := Entry(stat.S_IFLNK, object_id(target))) != stored:
                    yield put_command(path, entry.mode, len(target)) + target
                return Captured(entry, status, read_at)
            with open_to_read(location) as file:
                status = os.fstat(file.fileno())
                mode, size = status.st_mode, status.st_size
                if not stat.S_ISREG(mode) or size > max_bytes:
                    break
                content = b"".join(chunks_of(file, size)) if size <= CHUNK_BYTES else None
                if content is not None:
                    entry = Entry(mode, object_id(content))
                else:
                    entry = Entry(mode, hash_file(file, size)) if stored and not sent else Entry(0)
                if stamp(os.fstat(file.fileno())) != stamp(status):
                    continue
                if sent or not stored or (git_mode(mode), entry.oid) != (git_mode(stored.mode), stored.oid):
                    sent = True
                    if content is not None:
                        yield put_command(path, mode, size) + content
                    else:
                        file.seek(0)
                        yield put_command(path, mode, size)
                        entry = yield from _stream(mode, size, chunks_of(file, size))
                        if stamp(os.fstat(file.fileno())) != stamp(status):
                            continue
                return Captured(entry, status, read_at)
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


def capture(survey: Survey, report: Callable[[int, int], None]) -> Iterator[bytes]:
    """Completes the survey's folders as it goes. Yields nothing if no stored byte would differ."""
    for path in survey.removed:
        if path == ROOT or parent(path) not in survey.removed:
            yield delete_command(path)
    for path, folder in survey.listed.items():
        if old := survey.tree.folders.get(path):
            for name in old.files.keys() - folder.files.keys():
                yield delete_command(child(path, name))
    for done, (folder_path, name, kind) in enumerate(survey.unread, 1):
        folder, path = survey.listed[folder_path], child(folder_path, name)
        location, stored = absolute(survey.root, path), folder.files.get(name)
        outcome = yield from capture_file(location, path, kind, stored, survey.policy.max_file_bytes)
        if isinstance(outcome, Captured):
            folder.files[name] = outcome.entry
            folder.stamps[name] = trusted_stamp(outcome.status, outcome.read_at)
            if outcome.read_at - (changed := changed_at(outcome.status)) < SETTLING_NS:
                folder.unsettled = min(folder.unsettled or changed, changed)
        else:
            folder.files.pop(name, None)
            folder.stamps[name] = DISTRUSTED
            folder.left_out += ((name, outcome),) if outcome else ()
        report(done, len(survey.unread))
