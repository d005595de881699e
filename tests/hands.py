"""Random edits of a folder, for the property test."""

import os
import stat
import threading
from contextlib import contextmanager
from pathlib import Path

from hypothesis import strategies as st

from tests import oracle
from tests.cases import remove
from tests.folders import state_of
from tests.oracle import above, related

NAMES = st.sampled_from([b"a", b"a", b"b", b"b", b"x.log", b"build", b"node_modules", b".git", b'\xff "\n'])
PATHS = st.lists(NAMES, min_size=1, max_size=3).map(b"/".join)
PICKS = st.integers(0, 999)
EDIT = st.one_of(
    st.tuples(st.just("write"), PATHS, st.sampled_from([b"", b"1", b"2", b"\0\r\n", b"x" * 300])),
    st.tuples(st.just("rewrite"), PICKS),
    st.tuples(st.just("make_folder"), PATHS),
    st.tuples(st.just("link"), PATHS, st.sampled_from([b"a", b"..", b"../outside"])),
    st.tuples(st.just("fifo"), PATHS),
    st.tuples(st.just("delete"), PICKS),
    st.tuples(st.just("rename"), PICKS, PATHS),
    st.tuples(st.just("change_mode"), PICKS, st.sampled_from([0o700, 0o755, 0o555, 0o775, 0o644, 0o400])),
    st.tuples(st.just("write"), st.just(b".gitignore"), st.sampled_from(oracle.IGNORE_RULES)),
)
EDITS = st.lists(EDIT, min_size=1, max_size=5)


class Hands:
    """Edits a folder. Whatever is in the way of an edit is removed, which swaps types."""

    def __init__(self, root):
        self._root = bytes(root)

    def perform(self, edits):
        for name, *arguments in edits:
            getattr(self, name)(*arguments)

    def _at(self, path):
        return os.path.join(self._root, path)

    def _picked(self, pick, kind=lambda mode: True):
        paths = sorted(
            p for p, (mode, _) in state_of(self._root).items() if kind(mode) and p != b".gitignore"
        )
        return paths[pick % len(paths) :][:1] if paths else []

    def _open_way(self, path):
        for folder in map(self._at, above(path)):
            if os.path.islink(folder) or not os.path.isdir(folder):
                remove(folder)
                os.mkdir(folder)
            elif not os.stat(folder).st_mode & stat.S_IWUSR:
                os.chmod(folder, 0o755)
        return self._at(path)

    def _cleared(self, path):
        remove(location := self._open_way(path))
        return location

    def write(self, path, content):
        Path(os.fsdecode(self._cleared(path))).write_bytes(content)

    def rewrite(self, pick):
        """In place, with the same size and time of modification."""
        for path in self._picked(pick, lambda mode: stat.S_ISREG(mode) and mode & stat.S_IWUSR):
            file = Path(os.fsdecode(self._at(path)))
            before = file.stat()
            file.write_bytes(bytes(byte ^ 1 for byte in file.read_bytes()))
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def make_folder(self, path):
        os.mkdir(self._cleared(path))

    def link(self, path, target):
        os.symlink(target, self._cleared(path))

    def fifo(self, path):
        os.mkfifo(self._cleared(path))

    def delete(self, pick):
        for path in self._picked(pick):
            self._cleared(path)

    def rename(self, pick, destination):
        for path in self._picked(pick, lambda mode: mode & stat.S_IWUSR):
            if not related(path, destination):
                os.rename(self._open_way(path), self._cleared(destination))

    def change_mode(self, pick, mode):
        for path in self._picked(pick, lambda mode: not stat.S_ISLNK(mode)):
            os.chmod(self._at(path), mode | stat.S_IXUSR * os.path.isdir(self._at(path)))

    def overflow_the_hint(self):
        limit = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
        noise = [self._at(b"noise1"), self._at(b"noise2")]
        for location in noise:
            os.mkdir(location)
        for count in range(limit + 2):
            os.utime(noise[count % 2])
        for location in noise:
            os.rmdir(location)

    @contextmanager
    def meanwhile(self, edits):
        thread = threading.Thread(target=self.perform, args=[edits * 4])
        thread.start()
        try:
            yield
        finally:
            thread.join()
