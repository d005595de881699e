"""A log's lines, in bounded memory. A compressed log is zstd frames end to end, each of whole lines."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from dsh_takeback.adapters.notice import HostError

MAX_FRAME_BYTES = 256 << 20
"""Generous, because a fork's whole inherited history is one frame."""
MAX_EVENT_BYTES = 64 << 20

_BLOCK = 1 << 16
_MAGIC = b"\x28\xb5\x2f\xfd"


class UnreadableLog(HostError):
    def __init__(self, template: str, /, **values: object) -> None:
        super().__init__("refused", template, **values)


def forwards(log: Path) -> Iterator[bytes]:
    """Every whole line. What a crash tore off the end is left out."""
    with log.open("rb") as file:
        yield from _split(_expand(file) if log.suffix == ".zstd" else iter(partial(file.read, _BLOCK), b""))


def backwards(log: Path) -> Iterator[Iterator[bytes]]:
    """Runs of lines, the last run first, each in its own order. Use one up before taking the next."""
    with log.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        compressed = log.suffix == ".zstd"
        for start, end in (_frames_from_end if compressed else _lines_from_end)(file, size):
            part = _Part(file, start, end)
            yield _split(_expand(part) if compressed else iter(partial(part.read, _BLOCK), b""))


class _Part:
    def __init__(self, file: BinaryIO, start: int, end: int) -> None:
        file.seek(start)
        self._file, self._left = file, end - start

    def read(self, size: int) -> bytes:
        data = self._file.read(min(size, self._left))
        self._left -= len(data)
        return data


def _expand(source: BinaryIO | _Part) -> Iterator[bytes]:
    import zstandard

    # Without read_across_frames a read stops short at the end of each frame, which tells them apart.
    reader = zstandard.ZstdDecompressor().stream_reader(source, read_size=_BLOCK, closefd=False)  # type: ignore[arg-type]
    expanded = 0
    try:
        while chunk := reader.read(_BLOCK):
            expanded += len(chunk)
            if expanded > MAX_FRAME_BYTES:
                raise UnreadableLog(
                    "A frame of the log expands past {limit} MiB.", limit=MAX_FRAME_BYTES >> 20
                )
            if len(chunk) < _BLOCK:
                expanded = 0
            yield chunk
    except zstandard.ZstdError as failure:
        raise UnreadableLog("The log is damaged: {cause}", cause=failure) from None


def _split(chunks: Iterable[bytes]) -> Iterator[bytes]:
    unfinished = bytearray()
    for chunk in chunks:
        *whole, rest = chunk.split(b"\n")
        if whole and unfinished:
            whole[0] = bytes(unfinished) + whole[0]
            unfinished.clear()
        yield from filter(None, whole)
        unfinished += rest
        if len(unfinished) > MAX_EVENT_BYTES:
            raise UnreadableLog(
                "An event of the log is larger than {limit} MiB.", limit=MAX_EVENT_BYTES >> 20
            )


def _places_from_end(file: BinaryIO, size: int, needle: bytes) -> Iterator[int]:
    for end in range(size, 0, -_BLOCK):
        start = max(end - _BLOCK, 0)
        file.seek(start)
        block = file.read(end - start + len(needle) - 1)
        place = len(block)
        while (place := block.rfind(needle, 0, place)) >= 0:
            yield start + place


def _lines_from_end(file: BinaryIO, size: int) -> Iterator[tuple[int, int]]:
    end = size
    for newline in _places_from_end(file, size, b"\n"):
        yield newline + 1, end
        end = newline + 1
    yield 0, end


def _frames_from_end(file: BinaryIO, size: int) -> Iterator[tuple[int, int]]:
    """A magic number begins a frame only if that frame ends exactly where the one after it begins."""
    file.seek(max(size - len(_MAGIC), 0))
    tail = file.read(len(_MAGIC))
    ends = {size - torn for torn in range(len(_MAGIC)) if tail.endswith(_MAGIC[:torn])}
    chained = False
    for start in _places_from_end(file, size, _MAGIC):
        end = _frame_end(file, start, size)
        if end in ends:
            yield start, end
            ends, chained = {start}, True
        elif end > size and not chained:
            ends.add(start)
    if 0 not in ends:
        raise UnreadableLog("The log is damaged: its frames do not fit together.")


def _frame_end(file: BinaryIO, start: int, size: int) -> int:
    """Walks the block headers (RFC 8878, section 3.1.1). Past `size` for a torn frame."""
    file.seek(start + len(_MAGIC))
    flags = int.from_bytes(file.read(1))
    single_segment = flags >> 5 & 1
    content_size = (single_segment, 2, 4, 8)[flags >> 6]
    place = start + len(_MAGIC) + 1 + (1 - single_segment) + (0, 1, 2, 4)[flags & 3] + content_size
    while place + 3 <= size:
        file.seek(place)
        block = int.from_bytes(file.read(3), "little")
        is_run_of_one_byte = block >> 1 & 3 == 1
        place += 3 + (1 if is_run_of_one_byte else block >> 3)
        if block & 1:
            return place + (4 if flags & 4 else 0)
    return size + 1
