"""DSH keeps `<root>/<project key>/<session id>/session[.vN].jsonl[.zstd]`. This finds what is there."""

import os
import re
import stat
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import msgspec

from dsh_takeback.adapters.logs.lines import UnreadableLog
from dsh_takeback.adapters.logs.reader import Header, read_header
from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.adapters.sessions.protocol import SessionFolder, Survey
from dsh_takeback.adapters.system.locations import literal
from dsh_takeback.adapters.system.statuses import is_junction

LOG_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")
_NEWEST_GENERATION = 4
_DATABASE_FOLDER = ".segments"


def generation(name: str) -> int:
    """-1 for a file that is no log."""
    log = LOG_NAME.fullmatch(name)
    return int(log[1] or 0) if log else -1


def is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or is_junction(status)


def cannot_read(path: object, failure: OSError) -> Notice:
    return notice("refused", "{path} cannot be read: {cause}", path=path, cause=failure.strerror)


def folder_name(text: str) -> str:
    """As DSH escapes an id: `~XXXX` for each UTF-16 unit that is not plain."""

    def escape(unsafe: re.Match[str]) -> str:
        units = unsafe[0].encode("utf-16-be", "surrogatepass")
        return "~" + units.hex("~", 2).upper()

    return re.sub(r"[^A-Za-z0-9._-]+|\A\.\.?\Z", escape, text)


@lru_cache(maxsize=256)
def project_key(cwd: str | None) -> str:
    if cwd is None:
        return "_no-cwd"
    readable = folder_name(re.sub(r"[/\\:]+", "-", cwd))
    return f"--{(readable.lstrip('-') or 'root')[:251]}--"


def _session_id(name: str) -> str:
    def unescape(units: re.Match[str]) -> str:
        return bytes.fromhex(units[0].replace("~", "")).decode("utf-16-be", "replace")

    return re.sub(r"(?:~[0-9A-F]{4})+", unescape, name.encode(errors="replace").decode())


class Layout:
    """Blocks. Remembers each folder's header for as long as its log is unchanged."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._known: dict[str, SessionFolder] = {}

    def survey(self) -> Survey:
        found: dict[str, SessionFolder] = {}
        gaps: list[Notice] = []
        known = {}
        for project in self._projects(gaps):
            for folder in _folders(project.path, gaps):
                session = known[folder.path] = self._inspect(folder.path)
                found[session.id] = _twice(found[session.id], session) if session.id in found else session
        self._known = known
        read_only = self.read_only()
        return Survey(list(found.values()), next(iter(gaps), read_only), read_only)

    def read_only(self) -> Notice | None:
        """Beside a database, the logs are out of date or missing."""
        if not os.path.lexists(database := self.root / _DATABASE_FOLDER):
            return None
        return notice(
            "session-storage",
            "A DSH keeps sessions in the database in {path}, from which none can be removed. So "
            "purging and the ghost scan are off.",
            path=database,
        )

    def find(self, session_id: str) -> SessionFolder | None:
        name = folder_name(session_id)
        for project in self._projects([]) if name else ():
            if os.path.isdir(folder := os.path.join(project.path, name)):
                return self._inspect(folder)
        return None

    def _projects(self, gaps: list[Notice]) -> Iterator[os.DirEntry[str]]:
        """Each is named after the whole path of its project, which can make for a very long one."""
        folders = _folders(os.fsdecode(literal(bytes(self.root))), gaps)
        return (each for each in folders if each.name != _DATABASE_FOLDER)

    def _inspect(self, path: str) -> SessionFolder:
        try:
            status = os.lstat(path)
            if is_link(status):
                return _faulty(path, notice("refused", "{path} is a link.", path=path), foreign=True)
            with os.scandir(path) as entries:
                files = {entry.name: entry.stat(follow_symlinks=False) for entry in entries}
        except OSError as failure:
            return _faulty(path, cannot_read(path, failure), foreign=True)
        size = sum(file.st_size for file in files.values())
        newest = max(files, key=generation, default="")
        if generation(newest) < 0 or files[newest].st_size == 0:
            empty = _faulty(path, notice("refused", "The session's folder holds no log."))
            return msgspec.structs.replace(empty, bytes=size, modified_ns=status.st_mtime_ns)
        if generation(newest) > _NEWEST_GENERATION:
            newer = _faulty(
                path, notice("refused", "A newer DSH has written {path}.", path=path), foreign=True
            )
            return msgspec.structs.replace(newer, bytes=size, is_newer=True)
        modified = files[newest].st_mtime_ns
        known = self._known.get(path)
        if known and not known.fault and (known.bytes, known.modified_ns) == (size, modified):
            return known
        folder = Path(path)
        session = _identify(
            SessionFolder(_session_id(folder.name), folder, folder / newest, None, size, modified)
        )
        self._known[path] = session
        return session


def _folders(path: str | Path, gaps: list[Notice]) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(path) as entries:
            listed = list(entries)
    except OSError as failure:
        gaps.append(cannot_read(path, failure))
        return
    for entry in listed:
        if entry.is_dir():
            yield entry
        elif entry.is_symlink():
            gaps.append(notice("refused", "{path} is a link.", path=entry.path))


def _faulty(path: str, fault: Notice, *, foreign: bool = False) -> SessionFolder:
    return SessionFolder(_session_id(os.path.basename(path)), Path(path), fault=fault, foreign=foreign)


def names_another(log: Path, header: Header) -> Notice:
    return notice("refused", "{path} names another session, {other}.", path=log, other=header.id)


def _identify(session: SessionFolder) -> SessionFolder:
    assert session.log
    try:
        header = read_header(session.log)
    except UnreadableLog as failure:
        return msgspec.structs.replace(session, fault=failure.notice)
    except OSError as failure:
        return msgspec.structs.replace(session, fault=cannot_read(session.log, failure))
    if header.id != session.id:
        # The header is left out: a copy of a subagent's folder must not pass for a member of its tree.
        return msgspec.structs.replace(session, fault=names_another(session.log, header), foreign=True)
    fault = None
    if session.folder.parent.name != project_key(header.cwd):
        fault = notice("refused", "{path} is not where DSH expects this session.", path=session.folder)
    return msgspec.structs.replace(session, header=header, fault=fault)


def _twice(one: SessionFolder, other: SessionFolder) -> SessionFolder:
    real, copy = sorted((one, other), key=lambda session: session.fault is not None)
    fault = notice("refused", "This session has a second folder, {path}.", path=copy.folder)
    return msgspec.structs.replace(real, fault=fault, foreign=True)
