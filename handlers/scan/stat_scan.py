"""The stat scan: which folders differ from the cache. It is most of the cost of a small checkpoint."""

import marshal
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Collection, Container, Iterable, Mapping
from contextlib import suppress

import anyio.from_thread
import anyio.to_thread

from dsh_takeback.adapters.system.statuses import lstat, statuses_in
from dsh_takeback.handlers.core.problems import log_event
from dsh_takeback.handlers.scan import stamps
from dsh_takeback.handlers.scan.stamps import Probe, differing, stamp
from dsh_takeback.handlers.scan.tree import Folder, Suspects
from dsh_takeback.handlers.store.paths import absolute, at_or_below, child, parent

Share = list[tuple[bytes, Folder]]

_LEAST_FOLDERS_IN_A_SHARE = 32
_MOST_FOLDERS_IN_A_SHARE = 1024
_PATIENCE_SECONDS = 2
"""For one share, which takes milliseconds. To end a process that was only slow costs that share again."""


class SecondCore:
    """A small process that scans beside us. Threads would hand over the interpreter for each file.

    Without it, a checkpoint takes 1.2 times as long in 8,000 files, and 1.6 times in 100,000.
    """

    def __init__(self) -> None:
        pipe = subprocess.PIPE
        command = [sys.executable, "-I", "-S", stamps.__file__]
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self._in_use = threading.Lock()
        self.has_failed = False

    def differing(self, root: bytes, probes: list[Probe]) -> list[bytes]:
        """If the process has died or hangs, the share is scanned here."""
        assert self._process.stdin and self._process.stdout
        request = marshal.dumps((root, probes), 2)
        watchdog = threading.Timer(_PATIENCE_SECONDS, self._end_hung)
        with self._in_use:
            watchdog.start()
            try:
                self._process.stdin.write(len(request).to_bytes(8) + request)
                self._process.stdin.flush()
                return list(marshal.load(self._process.stdout))
            except (OSError, EOFError, ValueError):
                self.has_failed = True
            finally:
                watchdog.cancel()
        return differing(root, probes)

    def _end_hung(self) -> None:
        self._process.kill()
        log_event("scan.hung", template="The second process of a scan stopped answering and was replaced.")

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass  # Leaving closes the pipes and waits.


def _differing_by_listing(root: bytes, share: Share, exact: Container[bytes]) -> list[bytes]:
    """For Windows, where to look at a file is to open it, and a listing has the same to tell.

    But a listing lags behind a file that is kept open, as those of the `exact` and unsettled folders may be.
    """
    found = []
    for path, folder in share:
        location = absolute(root, path)
        try:
            own = stamp(lstat(location))
            if path in exact or folder.unsettled:
                statuses = {name: lstat(os.path.join(location, name)) for name in folder.stamps}
            else:
                statuses = dict(statuses_in(location))
            if own != folder.stamp or any(
                stamp(statuses[name]) != each for name, each in folder.stamps.items()
            ):
                found.append(path)
        except (OSError, KeyError):
            found += [path, parent(path)]
    return found


class Scan:
    """One pass over the folders, in shares that any number of workers take."""

    def __init__(self, root: bytes, folders: Mapping[bytes, Folder], databases: Collection[bytes]) -> None:
        self._root = root
        self._left = list(folders.items())
        self._databases = databases
        self._taking = threading.Lock()
        self.found = Suspects()

    async def work(self, second_core: SecondCore | None = None) -> None:
        await anyio.to_thread.run_sync(self._work, second_core.differing if second_core else differing)

    def _work(self, scan: Callable[[bytes, list[Probe]], list[bytes]]) -> None:
        while share := self._take():
            anyio.from_thread.check_cancelled()
            if sys.platform == "win32":
                exact = {*map(parent, self._databases), *at_or_below(self._databases, dict(share))}
                self.found.folders.update(_differing_by_listing(self._root, share, exact))
            else:
                probes = [(path, each.stamp, each.stamps) for path, each in share]
                self.found.folders.update(scan(self._root, probes))

    def _take(self) -> Share:
        """Shares shrink towards the end, so that the workers finish together."""
        with self._taking:
            count = min(max(len(self._left) // 4, _LEAST_FOLDERS_IN_A_SHARE), _MOST_FOLDERS_IN_A_SHARE)
            share = self._left[-count:]
            del self._left[-count:]
            return share


def unsettled_files(root: bytes, folders: Iterable[tuple[bytes, Folder]]) -> Suspects:
    """Files read soon after a change: a write through a memory map may have followed and left no stamp."""
    suspects = Suspects()
    for path, folder in folders:
        suspects.folders.add(path)
        suspects.settling.add(path)
        for name in folder.files:
            try:
                if lstat(absolute(root, child(path, name))).st_ctime_ns >= folder.unsettled:
                    suspects.files.add(child(path, name))
            except OSError:
                continue
    return suspects
