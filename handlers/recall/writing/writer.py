"""The only code that changes a workspace. It runs in a worker thread.

What it replaces or removes is only renamed, until `clear_up`. So a recall that fails puts the very same files
back, and a program that has one of them open notices nothing.
"""

import errno
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress

from dsh_takeback.adapters.system.changes import remove, remove_folder, rename, replace
from dsh_takeback.adapters.system.statuses import lstat
from dsh_takeback.handlers.core.errors import Refused, Stale, explain
from dsh_takeback.handlers.recall.hazards import is_database_open
from dsh_takeback.handlers.recall.hazards.names import merge_twins
from dsh_takeback.handlers.recall.writing.journal import Journal
from dsh_takeback.handlers.recall.writing.places import (
    GONE,
    Attributes,
    Places,
    attributes_of,
    changed_meanwhile,
    give_attributes,
    give_to_owner_of_folder,
    keep_as,
    made_writable,
    make_folder,
    set_mode,
)
from dsh_takeback.handlers.recall.writing.syncing import EachFile, syncer_for
from dsh_takeback.handlers.scan.files import is_plain_folder, look
from dsh_takeback.handlers.scan.policy import TEMPORARY_PREFIX
from dsh_takeback.handlers.store.entries import Difference, Entry, ObjectId, is_folder
from dsh_takeback.handlers.store.paths import absolute, child, parent, shown

_BATCH_BYTES = 4 << 20
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


def locked_folders(root: bytes, changes: Sequence[Difference]) -> list[Difference]:
    """Read-only folders in which `changes` write, as changes to the same mode, so that they are journaled."""
    found = []
    for path in {parent(change.path) for change in changes} - {change.path for change in changes}:
        with suppress(OSError):
            if (mode := lstat(absolute(root, path)).st_mode) & stat.S_IRWXU != stat.S_IRWXU:
                found.append(Difference(path, Entry(mode), Entry(mode)))
    return found


class Writer:
    def __init__(
        self,
        root: bytes,
        operation_id: str,
        journal: Journal,
        content: Callable[[ObjectId], Iterable[bytes]],
        report: Callable[[int, int], None],
    ) -> None:
        self._root = root
        self._prefix = TEMPORARY_PREFIX + operation_id.encode() + b"-"
        self._journal = journal
        self._changes = sorted(
            merge_twins(journal.changes, journal.respelled), key=lambda change: change.path
        )
        self._content = content
        self._report = report
        self._aside = self._places_aside()
        self._as_checked: dict[bytes, tuple[int, int]] = {}
        self._attributes: Mapping[bytes, Attributes] = {}
        self._reverting = False
        self._skipped: list[bytes] = []
        self._places = Places(root)

    def apply(self, attributes: Mapping[bytes, Attributes]) -> None:
        """Stops at the first path that is not as `before` says, or that cannot be written.

        `attributes` are for the paths at which there is nothing to take them from.
        """
        self._attributes = attributes
        self._carry_out(self._changes)
        for change in self._changes:
            with self._naming(change.path):
                found, wanted = self._places.look(change.path), change.after
                # Permission bits are not compared: some file systems cannot hold them.
                if (found and (found.kind, found.oid)) != (wanted and (wanted.kind, wanted.oid)):
                    raise changed_meanwhile(change.path)
                # What a program has added to the old file meanwhile is in no snapshot.
                checked = self._as_checked.get(change.path)
                if checked and checked != _size_and_time(self._places.of(self._aside[change.path])):
                    raise changed_meanwhile(change.path)

    def revert(self, *, after_crash: bool) -> list[bytes]:
        """Take back however much of `apply` was done. Gives the paths that hold something else by now."""
        self._reverting = True
        self._end_respelling()
        reversed_changes: dict[bytes, Difference] = {}
        for change in self._changes:
            with self._naming(change.path):
                found = self._places.look(change.path)
                was_moved_aside = not found and self._is_aside(change.path)
                if found != change.before and not was_moved_aside and not _is_ours(found, change):
                    if not after_crash and change.path in self._aside and not self._is_aside(change.path):
                        continue  # It was never touched.
                    raise changed_meanwhile(change.path)
                if found != change.before or is_folder(found):
                    reversed_changes[change.path] = Difference(change.path, found, change.before)
        for group in self._journal.groups if after_crash else ():
            # A database that has been used since is whole as it is, and half of the old one would break it.
            untouched = group.paths - reversed_changes.keys() - set(self._skipped)
            is_used = not group.paths.isdisjoint(self._skipped) or is_database_open(self._root, group)
            if (group.files or group.folders) and is_used and not untouched:
                self._skipped += [path for path in group.paths if reversed_changes.pop(path, None)]
        self._remove_temporaries(self._prefix + b"new")
        self._carry_out(list(reversed_changes.values()))
        self.clear_up()
        return sorted(set(self._skipped))

    def clear_up(self) -> None:
        """Remove all temporary files, after which only the store has what was replaced."""
        self._remove_temporaries(self._prefix)

    def _places_aside(self) -> dict[bytes, bytes]:
        """For all that is replaced or removed, a name in the nearest folder that stays."""
        places: dict[bytes, bytes] = {}
        for number, change in enumerate(self._changes):
            if change.before and not (is_folder(change.before) and is_folder(change.after)):
                folder = parent(places.get(parent(change.path), change.path))
                places[change.path] = child(folder, self._prefix + b"old-%d" % number)
        return places

    def _is_aside(self, path: bytes) -> bool:
        with suppress(Stale):
            return path in self._aside and os.path.lexists(self._places.of(self._aside[path]))
        return False

    def _remove_temporaries(self, prefix: bytes) -> None:
        for folder in {parent(change.path) for change in self._changes}:
            with suppress(OSError, Stale):
                location = self._places.of_folder(folder)
                if names := [name for name in os.listdir(location) if name.startswith(prefix)]:
                    with made_writable(location):
                        for name in names:
                            self._discard(child(folder, name))

    def _discard(self, temporary: bytes) -> None:
        location = self._places.of(temporary)
        with suppress(OSError, Stale):
            if not is_plain_folder(lstat(location)):
                remove(location)
            elif not os.listdir(location):
                remove_folder(location)
            else:
                # A program that works in the folder has put something there since it was emptied.
                for path in (path for path, aside in self._aside.items() if aside == temporary):
                    os.renames(location, absolute(self._root, path))

    def _carry_out(self, outermost_first: Sequence[Difference]) -> None:
        for change in outermost_first:
            if (
                change.before
                and is_folder(change.before)
                and change.before.mode & stat.S_IRWXU != stat.S_IRWXU
            ):
                with self._naming(change.path):
                    self._set_folder_mode(change.path, change.before.mode | stat.S_IRWXU)
        if not self._reverting:
            self._respell()
        for change in reversed(outermost_first):
            if _is_removed_first(change):
                with self._naming(change.path):
                    self._remove(change)
        for change in outermost_first:
            if is_folder(change.after) and not is_folder(change.before):
                with self._naming(change.path):
                    self._make_folder(change.path)
        files = [change for change in outermost_first if change.after and not is_folder(change.after)]
        with closing(syncer_for(self._root, len(outermost_first))) as syncing:
            done = 0
            while done < len(files):
                done += self._write(files[done : done + syncing.batch], syncing)
                self._report(done, len(files))
            if self._reverting:
                self._respell()
            for change in reversed(outermost_first):
                if change.after and is_folder(change.after):
                    with self._naming(change.path):
                        self._set_folder_mode(change.path, change.after.mode)
            folders = {parent(change.path) for change in (*outermost_first, *self._journal.changes)}
            folders -= {change.path for change in outermost_first if not is_folder(change.after)}
            for path in folders:
                syncing.add_folder(absolute(self._root, path))
            syncing.wait()

    def _respellings(self) -> Iterator[tuple[bytes, bytes, bytes]]:
        """The old path, the new one, and a third by way of which it is renamed, as some systems require."""
        for number, (old, new) in enumerate(sorted(self._journal.respelled.items())):
            if old.rpartition(b"/")[2] != new.rpartition(b"/")[2]:
                yield old, new, child(parent(new), self._prefix + b"name-%d" % number)

    def _respell(self) -> None:
        for old, new, third in self._respellings():
            path = old if self._reverting else new
            with self._naming(path):
                if path.rpartition(b"/")[2] not in os.listdir(self._places.of_folder(parent(path))):
                    rename(self._places.of(new if self._reverting else old), self._places.of(third))
                    rename(self._places.of(third), self._places.of(path))

    def _end_respelling(self) -> None:
        for old, _, third in self._respellings():
            with suppress(FileNotFoundError, Stale):
                if not os.path.lexists(self._places.of(old)):
                    rename(self._places.of(third), self._places.of(old))

    def _remove(self, change: Difference) -> None:
        location = self._places.of(change.path)
        if not is_folder(change.before):
            self._expect(change.path, change.before)
        elif os.listdir(location):
            raise changed_meanwhile(change.path)
        if not self._reverting:
            rename(location, self._places.of(self._aside[change.path]))
        elif is_folder(change.before):
            remove_folder(location)
        else:
            remove(location)

    def _make_folder(self, path: bytes) -> None:
        location = self._places.of(path)
        if self._reverting and self._is_aside(path):
            rename(self._places.of(self._aside[path]), location)
        else:
            make_folder(location)
            self._give_attributes(location, path, replaces=False)

    def _write(self, changes: Sequence[Difference], syncing: EachFile) -> int:
        """Write some of the files, and say how many."""
        staged = []
        number = size = 0
        for change in changes:
            if size > _BATCH_BYTES:
                break
            number += 1
            with self._naming(change.path):
                if self._reverting and self._is_aside(change.path):
                    staged.append((change, self._places.of(self._aside[change.path])))
                    continue
                temporary = self._places.of(child(parent(change.path), self._prefix + b"new-%d" % number))
                self._stage(change, temporary, syncing)
                staged.append((change, temporary))
                size += lstat(temporary).st_size
        syncing.wait()
        for change, temporary in staged:
            with self._naming(change.path):
                self._replace(change, temporary)
        if self._skipped:
            self._remove_temporaries(self._prefix + b"new")
        return number

    def _replace(self, change: Difference, temporary: bytes) -> None:
        location, replaced = (
            self._places.of(change.path),
            None if _is_removed_first(change) else change.before,
        )
        self._expect(change.path, replaced)
        if replaced and not self._reverting:
            aside = self._places.of(self._aside[change.path])
            keep_as(location, aside)
        replace(temporary, location)

    def _stage(self, change: Difference, temporary: bytes, syncing: EachFile) -> None:
        assert change.after
        replaces = change.before is not None and change.before.kind == change.after.kind
        if change.after.kind == "link":
            # Only an import can hold such a link.
            if not (target := b"".join(self._content(change.after.oid))) or b"\0" in target:
                raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
            os.symlink(target, temporary)
            self._give_attributes(temporary, change.path, replaces=replaces)
            return
        with open(temporary, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.writelines(self._content(change.after.oid))
            file.flush()
            self._give_attributes(temporary, change.path, replaces=replaces)
            set_mode(temporary, change.after.mode)
            syncing.add(os.dup(file.fileno()))

    def _give_attributes(self, made: bytes, path: bytes, *, replaces: bool) -> None:
        if replaces:
            give_attributes(made, attributes_of(self._places.of(path)))
        elif attributes := (self._journal.removed if self._reverting else self._attributes).get(path):
            give_attributes(made, attributes)
        else:
            give_to_owner_of_folder(made)

    def _set_folder_mode(self, path: bytes, mode: int) -> None:
        set_mode(self._places.of_folder(path), mode)

    def _expect(self, path: bytes, entry: Entry | None) -> None:
        location = self._places.of(path)
        if entry and not self._reverting:
            self._as_checked[path] = _size_and_time(location)
        if look(location) != entry:
            raise changed_meanwhile(path)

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
            if self._reverting:
                self._skipped.append(path)
            elif isinstance(failure, Stale):
                raise
            elif failure.errno in (errno.ENOTEMPTY, errno.EEXIST, *GONE):
                raise changed_meanwhile(path) from None
            else:
                raise Refused(
                    "{path} cannot be written: {cause}", path=shown(path), cause=failure.strerror
                ) from None


def _size_and_time(location: bytes) -> tuple[int, int]:
    status = lstat(location)
    return status.st_size, status.st_mtime_ns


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
    if not is_folder(change.after) and found.mode & 0o777 == stat.S_IRWXU:
        return True
    return any(entry and found.mode == entry.mode | stat.S_IRWXU for entry in (change.before, change.after))
