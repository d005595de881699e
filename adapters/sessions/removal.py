"""The only code that removes a session from disk. It unlinks the files it has checked, and never recurses."""

import os
import re
import stat
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from dsh_takeback.adapters.durable import sync_folder
from dsh_takeback.adapters.logs.lines import UnreadableLog
from dsh_takeback.adapters.logs.reader import read_header
from dsh_takeback.adapters.notice import HostError
from dsh_takeback.adapters.sessions.layout import LOG_NAME, generation, is_link, names_another
from dsh_takeback.adapters.sessions.protocol import SessionFolder, error_of
from dsh_takeback.adapters.sessions.writers import LOCK_NAME, keeping_writers_out
from dsh_takeback.adapters.system import changes

_TEMPORARY = re.compile(rf"(?:{LOG_NAME.pattern}\.\w+|session\.migration\.[\w.-]+)\.tmp")

Checked = list[tuple[Path, list[str]]]
"""Folders with the names of their files, in the order of removal."""


def check(tree: Sequence[SessionFolder], locks: ExitStack) -> Checked:
    """Subagents go before their parents, so what a kill leaves is still one tree."""
    return [(session.folder, _check_folder(session, locks)) for session in reversed(tree)]


def remove(checked: Checked) -> None:
    for folder, names in checked:
        for name in names:
            changes.remove(folder / name, missing_ok=True)
        changes.remove_folder(folder)
    # A folder that came back after a power cut would no longer be in the trash, and so be shown.
    for project in {folder.parent for folder, _ in checked}:
        sync_folder(project)


def _check_folder(session: SessionFolder, locks: ExitStack) -> list[str]:
    folder = session.folder
    if session.foreign and session.fault:
        raise error_of(session.fault)
    for level in (folder.parent, folder):
        _refuse_link(level)
        if not os.access(level, os.W_OK):
            raise HostError("refused", "{path} is read-only.", path=level)
    if not locks.enter_context(keeping_writers_out(folder)):
        raise HostError("busy", "{path} is locked by another process.", path=folder)
    names = os.listdir(folder)
    for name in names:
        path = folder / name
        is_file = stat.S_ISREG(_refuse_link(path).st_mode)
        if not (is_file and (name == LOCK_NAME or generation(name) >= 0 or _TEMPORARY.fullmatch(name))):
            raise HostError("refused", "{path} is an unknown file, which DSH did not write.", path=path)
        if generation(name) >= 0:
            _refuse_other_session(path, session.id)
    # An older generation must never be left as the newest, and the lock guards the logs until they are gone.
    return sorted(names, key=lambda name: (name == LOCK_NAME, generation(name)))


def _refuse_link(path: Path) -> os.stat_result:
    status = path.lstat()
    if is_link(status):
        raise HostError("refused", "{path} is a link.", path=path)
    return status


def _refuse_other_session(log: Path, session_id: str) -> None:
    try:
        header = read_header(log)
    except UnreadableLog:
        return  # Junk names no session, and a purge is the only way to be rid of it.
    if header.id != session_id:
        raise error_of(names_another(log, header))
