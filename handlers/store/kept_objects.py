"""Keeps the object files of the person's repositories, as hard links where it can, for when git loses them.

`live` follows a repository's folder of objects. What leaves that moves to `gone-<time>`, which only
earlier snapshots need. Each step is one link or rename, so no lock is needed.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import anyio.from_thread

from dsh_takeback.adapters.durable import sync_folder, write_durably
from dsh_takeback.adapters.system.changes import remove_tree, rename
from dsh_takeback.adapters.system.statuses import descriptor_to_read, stat_through_links
from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.store.entries import CHUNK_BYTES
from dsh_takeback.handlers.store.git_state import digest

KEPT = "kept"
_LIVE, _GONE, _PARTIAL, _EVICTED = "live", "gone-", "partial", "evicted"
_UNPUSHED = "unpushed"
_FOLDER = re.compile(r"[0-9a-f]{2}|pack")
_OBJECT_FILE = re.compile(r"[0-9a-f]{38,62}|(pack|loose)-\w+\.(pack|idx|promisor|mtimes)")
_QUICK_FILES, _QUICK_COPIED_BYTES = 3000, 32 << 20
"""What a tool may have to wait for."""


class KeptObjects:
    """Of one repository. All but `folders` and `is_whole` run in a worker thread."""

    def __init__(self, store: Path, origin: str) -> None:
        self.path = store / KEPT / origin
        self._live = self.path / _LIVE
        self._settled: dict[str, int] = {}
        """The time of change of each folder of objects that was kept in full."""
        self._sizes: dict[str, dict[str, int]] = {}
        self.is_behind = self.is_over_limit = False

    def follow(self, objects: Path, limit: int, *, quickly: bool) -> None:
        """Loose objects come first and then the smallest packs, since unpushed work is mostly there."""
        self._live.mkdir(parents=True, exist_ok=True)
        times = {
            name: stat_through_links(bytes(objects / name)).st_ctime_ns for name in _names(objects, _FOLDER)
        }
        changed = {name for name in times if self._settled.get(name) != times[name]}
        changed |= set(_names(self._live, _FOLDER)) - times.keys()
        gone, missing = self.path / f"{_GONE}{now()}", []
        for folder in changed:
            kept, present = set(_names(self._live / folder, _OBJECT_FILE)), _sizes_in(objects / folder)
            self._sizes[folder] = present
            for name in kept - present.keys():
                (gone / folder).mkdir(parents=True, exist_ok=True)
                with suppress(FileNotFoundError):
                    rename(self._live / folder / name, gone / folder / name)
            missing += [(folder, name) for name in present.keys() - kept]
        room = limit - sum(sum(each.values()) for each in list(self._sizes.values()))
        room += sum(self._sizes[folder][name] for folder, name in missing)
        files, copied, behind, over = 0, 0, set(), set()
        for folder, name in sorted(missing, key=self._priority):
            size = self._sizes[folder][name]
            if (room := room - size) < 0:
                over.add(folder)
            elif quickly and (files := files + 1) > _QUICK_FILES:
                behind.add(folder)
            elif not _link(objects / folder / name, self._live / folder / name):
                if quickly and (copied := copied + size) > _QUICK_COPIED_BYTES:
                    behind.add(folder)
                else:
                    _copy(objects / folder / name, self._live / folder / name)
        # As with a file, a second change within one tick of the clock would not show.
        recent = (now() - 2000) * 1_000_000
        self._settled |= {
            name: times[name] for name in changed - behind - over if times.get(name, recent) < recent
        }
        self.is_behind, self.is_over_limit = bool(behind), bool(over)
        if behind or over:
            (self._live / _PARTIAL).touch()
        else:
            (self._live / _PARTIAL).unlink(missing_ok=True)

    def _priority(self, file: tuple[str, str]) -> tuple[bool, int, str, bool]:
        """An index follows its pack, since git looks for packs by their indexes."""
        folder, name = file
        stem = name.partition(".")[0]
        return folder == "pack", self._sizes[folder].get(f"{stem}.pack", 0), stem, name.endswith(".idx")

    def new_folder_for_unpushed(self) -> Path:
        """For a repository that is too large to be kept in full. The earlier folder counts as gone."""
        self._retire(self.path / _UNPUSHED)
        (folder := self.path / _UNPUSHED / "pack").mkdir(parents=True)
        return folder

    def retire(self) -> None:
        """The repository has gone."""
        self._retire(self.path / _UNPUSHED)
        self._retire(self._live)

    def _retire(self, folder: Path) -> None:
        with suppress(FileNotFoundError):
            rename(folder, self.path / f"{_GONE}{now()}-{os.urandom(4).hex()}")

    def folders(self, since: int = 0) -> list[Path]:
        """Those with objects that the repository had at that time, or later."""
        found = (self.path / name for name in _names(self.path, re.compile(f"{_LIVE}|{_UNPUSHED}|{_GONE}.*")))
        return [each for each in found if not each.name.startswith(_GONE) or _time_of(each) >= since]

    def is_whole(self, since: int) -> bool:
        evicted = max(map(_time_of, self.path.glob(f"{_EVICTED}-*")), default=0)
        folders = self.folders(since)
        return bool(folders) and evicted < since and not any((each / _PARTIAL).exists() for each in folders)

    def lay_into(self, objects: Path, since: int) -> None:
        files = {
            Path(folder, name): kept
            for kept in self.folders(since)
            for folder in _names(kept, _FOLDER)
            for name in _names(kept / folder, _OBJECT_FILE)
        }
        for file, kept in files.items():
            if not _link(kept / file, objects / file):
                _copy(kept / file, objects / file)

    def sync(self) -> None:
        """Before the repository itself is removed."""
        for place, _, _ in os.walk(self.path):
            sync_folder(Path(place))

    def answer_to(self, identity: str) -> None:
        """A folder that we have made of it is still the same repository."""
        (self.path / f"is-{digest(identity.encode()).decode()}").touch()


def origin_of(store: Path, identity: str) -> str:
    own = digest(identity.encode()).decode()
    return next((marker.parent.name for marker in store.glob(f"{KEPT}/*/is-{own}")), own)


def origins_in(store: Path) -> list[str]:
    return _names(store / KEPT, re.compile(r"\w+"))


def prune(store: Path, limit: int, needed_since: int = 0) -> None:
    """Of what has left the repositories, remove all that is not needed or does not fit in `limit`.

    What a repository that still exists has packed anew goes first, and then the oldest.
    """
    gone = sorted(
        store.glob(f"{KEPT}/*/{_GONE}*"),
        key=lambda each: (not (each.parent / _LIVE).exists(), _time_of(each)),
    )
    sizes = {each: bytes_in(each) for each in gone}
    excess = sum(sizes.values()) - limit
    for each in gone:
        if excess > 0 or _time_of(each) < needed_since:
            (each.parent / f"{_EVICTED}-{_time_of(each)}").touch()
            for earlier in sorted(each.parent.glob(f"{_EVICTED}-*"), key=_time_of)[:-1]:
                earlier.unlink(missing_ok=True)
            remove_tree(each)
            excess -= sizes[each]


def bytes_in(folder: Path) -> int:
    """A file with several names counts in part for each."""
    total = 0
    for place, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                status = os.lstat(os.path.join(place, name))
                total += status.st_size // max(status.st_nlink, 1)
    return total


def _time_of(path: Path) -> int:
    return int(path.name.split("-")[1])


def _names(folder: Path, pattern: re.Pattern[str]) -> list[str]:
    with suppress(FileNotFoundError, NotADirectoryError):
        return list(filter(pattern.fullmatch, os.listdir(folder)))
    return []


def _sizes_in(folder: Path) -> dict[str, int]:
    sizes = {}
    for name in _names(folder, _OBJECT_FILE):
        with suppress(FileNotFoundError):
            sizes[name] = os.stat(os.path.join(folder, name)).st_size
    return sizes


def _link(source: Path, copy: Path) -> bool:
    """False if it has to be copied, as on another disk. It may have gone, or been kept meanwhile."""
    anyio.from_thread.check_cancelled()
    copy.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, copy)
    except (FileExistsError, FileNotFoundError):
        pass
    except OSError:
        return False
    return True


def _copy(source: Path, copy: Path) -> None:
    def chunks() -> Iterator[bytes]:
        with open(descriptor_to_read(os.fsencode(source.resolve())), "rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                anyio.from_thread.check_cancelled()
                yield chunk

    with suppress(FileNotFoundError):
        write_durably(copy, chunks())
