"""Tells which paths existed although a snapshot of dsh-recall-plugin lacks them, and no rule says why."""

import os
from bisect import bisect_left
from collections.abc import Collection, Mapping
from contextlib import suppress

import anyio.to_thread

from dsh_takeback.adapters.system.statuses import lstat
from dsh_takeback.handlers.scan.files import born_at, look
from dsh_takeback.handlers.store.entries import ObjectId
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.paths import absolute
from dsh_takeback.handlers.store.repository import Store

_CLOCKS_DIFFER_SECONDS = 2
_LARGEST_COMPARED = 1 << 20


class Omissions:
    def __init__(self, root: bytes, ever_skipped: Collection[bytes], births: dict[bytes, float]) -> None:
        """`births` has the files that are in the workspace today."""
        self._root = root
        self._ever_skipped = ever_skipped
        self._births = births
        self._contents: dict[bytes, ObjectId | None] = {}

    @classmethod
    async def of(cls, repository: Store, root: bytes, ever_skipped: Collection[bytes]) -> "Omissions":
        listing = b""
        # The folder may be gone, or that repository's index damaged. The snapshots are still good.
        with suppress(GitFailed):
            files = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
            listing = await repository.run("-C", root, "--work-tree", root, *files, long=True)

        def births() -> dict[bytes, float]:
            found = {}
            for path in listing.split(b"\0")[:-1]:
                with suppress(OSError):
                    if not os.path.isdir(location := absolute(root, path)):
                        # Where no time of birth is kept, the last change is all there is to go by.
                        status = lstat(location)
                        found[path] = (born_at(location, status) or status.st_ctime_ns) / 1e9
            return found

        return cls(root, ever_skipped, await anyio.to_thread.run_sync(births))

    def in_snapshot(self, files: Mapping[bytes, ObjectId], seconds: float) -> set[bytes]:
        """In a worker thread."""
        older = [
            path
            for path in self._births.keys() - files.keys()
            if self._births[path] < seconds - _CLOCKS_DIFFER_SECONDS
        ]
        # A file that has only been moved is old too, but the snapshot has it under its earlier name.
        gone = {files[path] for path in files.keys() - self._births.keys()} if older else set()
        found = {path for path in older if not gone or self._content(path) not in gone}
        # That plugin keeps only its latest notes of what it skipped, so each one counts for all snapshots.
        found.update(path for path in self._ever_skipped if path not in files)
        ordered = sorted(files) if found else []
        return {path for path in found if not _is_folder_in(ordered, path)}

    def _content(self, path: bytes) -> ObjectId | None:
        if path not in self._contents:
            self._contents[path] = None
            with suppress(OSError):
                location = absolute(self._root, path)
                if lstat(location).st_size <= _LARGEST_COMPARED and (entry := look(location)):
                    self._contents[path] = entry.oid
        return self._contents[path]


def _is_folder_in(files: list[bytes], path: bytes) -> bool:
    at = bisect_left(files, path + b"/")
    return at < len(files) and files[at].startswith(path + b"/")
