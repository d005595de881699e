"""Recognises databases, whose files make sense only together and as of one moment.

A database is named by its main file, beside which its companions lie, or by its folder.
"""

import re
from collections.abc import Collection

HEAD_BYTES = 16
SHARED_MEMORY = b"-shm"
"""SQLite rebuilds this companion from the others, and readers change it too."""
_COMPANIONS = (b"-wal", SHARED_MEMORY, b"-journal", b".wal")
_SQLITE = b"SQLite format 3\0"
_SQLITE_LOGS = (b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83", b"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7")
_DUCKDB = b"DUCK"
_PARTS_BY_SIGN = {
    b"PG_VERSION": None,  # PostgreSQL
    b"ibdata1": None,  # MySQL and MariaDB
    b"WiredTiger": None,  # MongoDB
    b"write.lock": None,  # Lucene
    b"lock.mdb": rb"(data|lock)\.mdb",  # LMDB
    b"appendonly.aof.manifest": rb"appendonly\.aof\..*",  # Redis
    b"chroma.sqlite3": rb"chroma\.sqlite3(-\w+)?|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
}
"""A name that marks a database's folder and, if people keep other things there too, its parts' names."""
SERVER_LOGS = (b"log", b"pg_log", b"diagnostic.data")
"""Folders that a server keeps beside its data, and can do without."""


def members(database: bytes) -> list[bytes]:
    """The main file and all companions that it can have."""
    return [database, *(database + suffix for suffix in _COMPANIONS)]


def main_file(path: bytes) -> bytes:
    """`path` without a companion's suffix."""
    return next((path.removesuffix(each) for each in _COMPANIONS if path.endswith(each)), path)


def is_named_like_a_companion(path: bytes) -> bool:
    """For files whose content says nothing: empty, encrypted, or not read. `travel-journal` is none."""
    if not path.endswith(_COMPANIONS):
        return False
    name = main_file(path).rpartition(b"/")[2]
    return bool(name) and (b"." in name or not path.endswith(b"-journal"))


def is_database_file(name: bytes, head: bytes) -> bool:
    """By the first `HEAD_BYTES` of its content, or else by its name."""
    if head.startswith(_SQLITE) or (head[8:12] == _DUCKDB and b"\0" in head):
        return True
    return name.endswith(_COMPANIONS) and (head.startswith(_SQLITE_LOGS) or is_named_like_a_companion(name))


def is_database_folder(names: Collection[bytes]) -> bool:
    is_leveldb = b"CURRENT" in names and any(name.startswith(b"MANIFEST-") for name in names)
    return is_leveldb or not _PARTS_BY_SIGN.keys().isdisjoint(names)


def parts_among(names: Collection[bytes]) -> list[bytes] | None:
    """Of the names in a database's folder. None if all of the folder belongs to it."""
    patterns = [pattern for sign, pattern in _PARTS_BY_SIGN.items() if sign in names]
    if not patterns or None in patterns:
        return None
    return [name for name in names if any(each and re.fullmatch(each, name) for each in patterns)]
