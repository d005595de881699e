"""The calls of Windows that Python does not make. Each location is in the literal form.

Python's own `stat` will not do there: it has no time of change, takes execute bits from a file's name, and
answers differently for a path, a descriptor and a listing.
"""

import ctypes
import os
import stat
import struct
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from ctypes import wintypes
from typing import Any

assert sys.platform == "win32"
import msvcrt  # noqa: E402

SHARE_READ, SHARE_WRITE, SHARE_DELETE = 1, 2, 4
_SHARE_ALL = SHARE_READ | SHARE_WRITE | SHARE_DELETE
_READ, _LIST_FOLDER, _READ_ATTRIBUTES = 0x80000000, 0x1, 0x80
_OPEN_EXISTING, _FOLDERS_TOO, _NOT_FOLLOWING = 3, 0x02000000, 0x00200000
_NO_HANDLE = wintypes.HANDLE(-1).value
_NO_MORE_FILES, _NO_FILES = 18, 2
_UNIX_EPOCH = 116_444_736_000_000_000

# Of each class of information: its number, and the fields of its structure that are used.
_BASIC, _BASIC_FIELDS = 0, struct.Struct("<q8xqqI4x")
_TAG, _TAG_FIELDS = 9, struct.Struct("<4xI")
_LISTING, _LISTING_FIELDS = 10, struct.Struct("<I4xq8xqqq8xIII28xQ")
_BY_HANDLE_FIELDS = struct.Struct("<28x6I")
_LISTING_BYTES = 1 << 16

_KEPT_ATTRIBUTES = (
    stat.FILE_ATTRIBUTE_HIDDEN | stat.FILE_ATTRIBUTE_SYSTEM | stat.FILE_ATTRIBUTE_NOT_CONTENT_INDEXED
)
_ACCESS_LIST, _PROTECTED, _INHERITED = 4, 0x1000, 0x10
_DESCRIPTOR_FIELDS, _ACCESS_LIST_FIELDS = struct.Struct("<2xH12xI"), struct.Struct("<4xH3xB")

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_security = ctypes.WinDLL("advapi32", use_last_error=True)
_kernel.CreateFileW.restype = wintypes.HANDLE


def _failure(location: bytes | None) -> OSError:
    code = ctypes.get_last_error()
    return OSError(None, ctypes.FormatError(code).strip().rstrip("."), location, code)


def _open(location: bytes, access: int, sharing: int, flags: int) -> wintypes.HANDLE:
    handle = _kernel.CreateFileW(os.fsdecode(location), access, sharing, None, _OPEN_EXISTING, flags, None)
    if handle == _NO_HANDLE:
        raise _failure(location)
    return wintypes.HANDLE(handle)


@contextmanager
def _opened(location: bytes, access: int, sharing: int, flags: int) -> Iterator[wintypes.HANDLE]:
    handle = _open(location, access, sharing, flags)
    try:
        yield handle
    finally:
        _kernel.CloseHandle(handle)


def open_to_read(location: bytes, sharing: int = _SHARE_ALL) -> int:
    """A descriptor. Python's own would keep others from renaming or deleting the file meanwhile."""
    return msvcrt.open_osfhandle(_open(location, _READ, sharing, 0).value or 0, os.O_RDONLY | os.O_NOINHERIT)


def status_at(location: bytes, *, following: bool) -> os.stat_result:
    flags = _FOLDERS_TOO | (0 if following else _NOT_FOLLOWING)
    handle = _open(location, _READ_ATTRIBUTES, _SHARE_ALL, flags)
    try:
        return _status_of(handle)
    finally:
        _kernel.CloseHandle(handle)


def status_of(descriptor: int) -> os.stat_result:
    return _status_of(wintypes.HANDLE(msvcrt.get_osfhandle(descriptor)))


def _status_of(handle: wintypes.HANDLE) -> os.stat_result:
    answer = ctypes.create_string_buffer(_BY_HANDLE_FIELDS.size)
    if not _kernel.GetFileInformationByHandle(handle, answer):
        raise _failure(None)
    volume, size_high, size_low, links, id_high, id_low = _BY_HANDLE_FIELDS.unpack(answer)
    born, written, changed, attributes = _ask(handle, _BASIC, _BASIC_FIELDS)
    (tag,) = _ask(handle, _TAG, _TAG_FIELDS) if attributes & stat.FILE_ATTRIBUTE_REPARSE_POINT else (0,)
    size, number = size_high << 32 | size_low, id_high << 32 | id_low
    return _status(born, written, changed, size, attributes, tag, number, volume, links)


def _ask(handle: wintypes.HANDLE, kind: int, fields: struct.Struct) -> tuple[Any, ...]:
    answer = ctypes.create_string_buffer(fields.size)
    if not _kernel.GetFileInformationByHandleEx(handle, kind, answer, fields.size):
        raise _failure(None)
    return fields.unpack(answer)


def statuses_in(folder: bytes) -> Generator[tuple[bytes, os.stat_result]]:
    """One call gives hundreds. They have no volume and no count of links."""
    answer = ctypes.create_string_buffer(_LISTING_BYTES)
    with _opened(folder, _LIST_FOLDER, _SHARE_ALL, _FOLDERS_TOO) as handle:
        while _kernel.GetFileInformationByHandleEx(handle, _LISTING, answer, _LISTING_BYTES):
            entries, offset, step = answer.raw, 0, -1
            while step:
                fields = _LISTING_FIELDS.unpack_from(entries, offset)
                step, born, written, changed, size, attributes, length, tag, number = fields
                start, offset = offset + _LISTING_FIELDS.size, offset + step
                name = entries[start : start + length].decode("utf-16-le", "surrogatepass")
                if name not in (".", ".."):
                    yield os.fsencode(name), _status(born, written, changed, size, attributes, tag, number)
        if ctypes.get_last_error() not in (_NO_MORE_FILES, _NO_FILES):
            raise _failure(folder)


def _status(
    born: int,
    written: int,
    changed: int,
    size: int,
    attributes: int,
    tag: int,
    number: int,
    volume: int = 0,
    links: int = 0,
) -> os.stat_result:
    tag = tag if attributes & stat.FILE_ATTRIBUTE_REPARSE_POINT else 0
    mode = 0o444 if attributes & stat.FILE_ATTRIBUTE_READONLY else 0o666
    if tag == stat.IO_REPARSE_TAG_SYMLINK:
        mode, size = stat.S_IFLNK | mode, 0
    elif attributes & stat.FILE_ATTRIBUTE_DIRECTORY:
        mode, size = stat.S_IFDIR | mode | 0o111, 0
    else:
        mode |= stat.S_IFREG
    # FAT has no time of change, and a copy may be given that of its original.
    changed = max(changed or written, born)
    return os.stat_result(
        (mode, number, volume, links, 0, 0, size, 0, 0, 0),
        {
            "st_mtime_ns": (written - _UNIX_EPOCH) * 100,
            "st_ctime_ns": (changed - _UNIX_EPOCH) * 100,
            "st_file_attributes": attributes,
            "st_reparse_tag": tag,
        },
    )


def file_system_of(location: bytes) -> str:
    name = ctypes.create_unicode_buffer(64)
    with _opened(location, _READ_ATTRIBUTES, _SHARE_ALL, _FOLDERS_TOO) as handle:
        _kernel.GetVolumeInformationByHandleW(handle, None, 0, None, None, None, name, len(name))
    return str(name.value)


def own_attributes(location: bytes) -> dict[bytes, bytes]:
    """What a new file in its place would lack: flags such as hidden, and an access list of its own."""
    found = {}
    if flags := status_at(location, following=False).st_file_attributes & _KEPT_ATTRIBUTES:
        found[b"flags"] = b"%d" % flags
    answer, size = ctypes.create_string_buffer(1 << 16), wintypes.DWORD()
    if _security.GetFileSecurityW(
        os.fsdecode(location), _ACCESS_LIST, answer, len(answer), ctypes.byref(size)
    ):
        control, offset = _DESCRIPTOR_FIELDS.unpack_from(answer)
        count, first = _ACCESS_LIST_FIELDS.unpack_from(answer, offset) if offset else (0, 0)
        # Entries that are not inherited come first.
        if control & _PROTECTED or (count and not first & _INHERITED):
            found[b"access"] = answer.raw[: _security.GetSecurityDescriptorLength(answer)]
    return found


def give_own_attributes(location: bytes, attributes: dict[bytes, bytes]) -> None:
    """As far as this user and this file system allow."""
    if flags := attributes.get(b"flags"):
        present = status_at(location, following=False).st_file_attributes
        _kernel.SetFileAttributesW(os.fsdecode(location), present | int(flags))
    if access := attributes.get(b"access"):
        _security.SetFileSecurityW(os.fsdecode(location), _ACCESS_LIST, access)
