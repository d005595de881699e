"""The only code that changes a workspace. It runs in a worker thread."""

import errno
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from dsh_takeback.handlers.core.errors import Refused, Stale, explain
from dsh_takeback.handlers.recall.syncing import EachFile, syncer_for
from dsh_takeback.handlers.snapshots.entries import Difference, Entry, ObjectId, is_folder, look
from dsh_takeback.handlers.snapshots.paths import absolute, child, parent, shown

_BATCH_BYTES = 4 << 20
_OWNER_ALL = stat.S_IRWXU
_GONE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


def locked_folders(root: bytes, changes: Sequence[Difference]) -> list[Difference]:
    """Read-only folders in which `changes` write, as changes to the same mode, so that they are journaled."""
    found = []
    for path in {parent(change.path) for change in changes} - {change.path for change in changes}:
        with suppress(OSError):
            if (mode := os.lstat(absolute(root, path)).st_mode) & _OWNER_ALL != _OWNER_ALL:
                found.append(Difference(path, Entry(mode), Entry(mode)))
    return found


class Writer:
    def __init__(
        self,
        root: bytes,
        operation_id: str,
        content: Callable[[ObjectId], Iterable[bytes]],
        report: Callable[[int, int], None],
    ) -> None:
        self._root = root
        self._temporary_prefix = b".takeback-%s-" % operation_id.encode()
        self._content = content
        self._report = report
        self._skipped: list[bytes] | None = None
        self._resolved: dict[bytes, tuple[int, int, int] | None] = {}

    def apply(self, changes: Sequence[Difference]) -> None:
        """Stops at the first path that is not as `before` says, or that cannot be written."""
        self._carry_out(changes)
        for change in changes:
            with self._naming(change.path):
                found, wanted = self._look(change.path), change.after
                # Permission bits are not compared: some file systems cannot hold them.
                if (found and (found.kind, found.oid)) != (wanted and (wanted.kind, wanted.oid)):
                    raise _changed(change.path)

    def revert(self, changes: Sequence[Difference]) -> list[bytes]:
        """Take back however much of `apply` was done. Gives the paths that hold something else by now."""
        self._skipped = []
        self.remove_temporaries(changes)
        reversed_changes = []
        for change in changes:
            with self._naming(change.path):
                found = self._look(change.path)
                if found != change.before and not _is_ours(found, change):
                    raise _changed(change.path)
                if found != change.before or is_folder(found):
                    reversed_changes.append(Difference(change.path, found, change.before))
        self._carry_out(reversed_changes)
        return sorted(set(self._skipped))

    def remove_temporaries(self, changes: Sequence[Difference]) -> None:
        for folder in {parent(change.path) for change in changes}:
            with suppress(OSError, Stale):
                for name in os.listdir(os.path.dirname(self._locate(child(folder, b"_")))):
                    if name.startswith(self._temporary_prefix):
                        os.unlink(self._locate(child(folder, name)))

    def _carry_out(self, changes: Sequence[Difference]) -> None:
        outermost_first = sorted(changes, key=lambda change: change.path)
        for change in outermost_first:
            if change.before and is_folder(change.before) and change.before.mode & _OWNER_ALL != _OWNER_ALL:
                with self._naming(change.path):
                    self._set_folder_mode(change.path, change.before.mode | _OWNER_ALL)
        for change in reversed(outermost_first):
            if _is_removed_first(change):
                with self._naming(change.path):
                    self._remove(change)
        for change in outermost_first:
            if is_folder(change.after) and not is_folder(change.before):
                with self._naming(change.path):
                    os.mkdir(location := self._locate(change.path), _OWNER_ALL)
                    _inherit_owner(location, location)
        files = [change for change in outermost_first if change.after and not is_folder(change.after)]
        with closing(syncer_for(self._root, len(changes))) as syncing:
            done = 0
            while done < len(files):
                done += self._write(files[done : done + syncing.batch], syncing)
                self._report(done, len(files))
            for change in reversed(outermost_first):
                if change.after and is_folder(change.after):
                    with self._naming(change.path):
                        self._set_folder_mode(change.path, change.after.mode)
            folders = {parent(change.path) for change in changes}
            folders -= {change.path for change in changes if not is_folder(change.after)}
            for path in folders:
                syncing.add_folder(absolute(self._root, path))
            syncing.wait()

    def _remove(self, change: Difference) -> None:
        location = self._locate(change.path)
        if is_folder(change.before):
            os.rmdir(location)
        else:
            self._expect(change.path, change.before)
            _make_replaceable(location)
            os.unlink(location)

    def _write(self, changes: Sequence[Difference], syncing: EachFile) -> int:
        """Write some of the files, and say how many."""
        staged = []
        number = size = 0
        try:
            for change in changes:
                if size > _BATCH_BYTES:
                    break
                number += 1
                with self._naming(change.path):
                    temporary = self._locate(
                        child(parent(change.path), self._temporary_prefix + b"%d" % number)
                    )
                    self._stage(change, temporary, syncing)
                    staged.append((change, temporary))
                    size += os.lstat(temporary).st_size
            syncing.wait()
            for change, temporary in staged:
                with self._naming(change.path):
                    self._expect(change.path, None if _is_removed_first(change) else change.before)
                    _make_replaceable(location := self._locate(change.path))
                    os.replace(temporary, location)
        finally:
            if self._skipped or sys.exception():
                self.remove_temporaries(changes)
        return number

    def _stage(self, change: Difference, temporary: bytes, syncing: EachFile) -> None:
        assert change.after
        if change.after.kind == "link":
            os.symlink(b"".join(self._content(change.after.oid)), temporary)
            _inherit_owner(temporary, absolute(self._root, change.path))
            return
        with open(temporary, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.writelines(self._content(change.after.oid))
            file.flush()
            _inherit_owner(temporary, absolute(self._root, change.path))
            _set_mode(temporary, change.after.mode)
            syncing.add(os.dup(file.fileno()))

    def _set_folder_mode(self, path: bytes, mode: int) -> None:
        if not is_folder(self._look(path)):
            raise _changed(path)
        _set_mode(self._locate(path), mode)

    def _locate(self, path: bytes) -> bytes:
        """Raises if a folder on the way has become a link."""
        location = os.path.normpath(absolute(self._root, path))
        folder = os.path.dirname(location)
        # Resolving costs a call for each level, so it is done again only if another folder is there now.
        if not (identity := _identity(folder)) or identity != self._resolved.get(folder):
            if os.path.realpath(folder) != folder:
                raise _changed(parent(path))
            self._resolved[folder] = identity
        return location

    def _look(self, path: bytes) -> Entry | None:
        try:
            return look(self._locate(path))
        except Stale:
            return None
        except OSError as failure:
            if failure.errno not in _GONE:
                raise
            return None

    def _expect(self, path: bytes, entry: Entry | None) -> None:
        if look(self._locate(path)) != entry:
            raise _changed(path)

    @contextmanager
    def _naming(self, path: bytes) -> Iterator[None]:
        """While reverting, a path that fails is skipped. On a full disk the revert is tried again later."""
        try:
            yield
        except (OSError, Stale) as failure:
            if isinstance(failure, BrokenPipeError):
                raise
            if isinstance(failure, OSError) and failure.errno in _NO_ROOM:
                raise explain(failure) from None
            if self._skipped is not None:
                self._skipped.append(path)
            elif isinstance(failure, Stale):
                raise
            elif failure.errno in (errno.ENOTEMPTY, errno.EEXIST, *_GONE):
                raise _changed(path) from None
            else:
                raise Refused(
                    "{path} cannot be written: {cause}", path=shown(path), cause=failure.strerror
                ) from None


def _identity(location: bytes) -> tuple[int, int, int] | None:
    with suppress(OSError):
        status = os.lstat(location)
        return status.st_dev, status.st_ino, stat.S_IFMT(status.st_mode)
    return None


def _changed(path: bytes) -> Stale:
    return Stale("{path} has changed since the plan was made.", path=shown(path))


def _is_removed_first(change: Difference) -> bool:
    """A file or link is replaced by one rename, unless a folder is involved."""
    return bool(change.before) and (not change.after or is_folder(change.before) != is_folder(change.after))


def _is_ours(found: Entry | None, change: Difference) -> bool:
    """Whether `apply` or `revert` leaves this at the path, in the end or on the way."""
    if found == change.after:
        return True
    if found is None:
        return _is_removed_first(change)
    if not is_folder(found):
        return False
    if not is_folder(change.before):
        return is_folder(change.after)
    # A revert that was itself interrupted has made the folder again, and not given it its mode yet.
    if not is_folder(change.after) and found.mode & 0o777 == _OWNER_ALL:
        return True
    return any(entry and found.mode == entry.mode | _OWNER_ALL for entry in (change.before, change.after))


def _set_mode(location: bytes, mode: int) -> None:
    if stat.S_IMODE(os.lstat(location).st_mode) != stat.S_IMODE(mode):
        os.chmod(location, stat.S_IMODE(mode))


def _inherit_owner(made: bytes, place: bytes) -> None:
    """What root puts back goes to the owner of what it replaces, or else of the folder."""
    if sys.platform != "win32" and os.geteuid() == 0:
        model = os.lstat(place if place != made and os.path.lexists(place) else os.path.dirname(place))
        with suppress(PermissionError):
            os.chown(made, model.st_uid, model.st_gid, follow_symlinks=False)


def _make_replaceable(location: bytes) -> None:
    if sys.platform == "win32" and os.path.isfile(location) and not os.path.islink(location):
        os.chmod(location, stat.S_IWRITE)
