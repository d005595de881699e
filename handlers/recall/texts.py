"""Line diffs, chosen hunks and three-way merges of stored files."""

import hashlib
import re
import stat
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from dsh_takeback.handlers.core.errors import BadRequest
from dsh_takeback.handlers.recall.attribution import Step
from dsh_takeback.handlers.recall.wire import Diff, Hunk, Side
from dsh_takeback.handlers.store.entries import Difference, Entry, ObjectId, object_id
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.paths import shown
from dsh_takeback.handlers.store.repository import Objects, Store

MAX_TEXT_BYTES = 4_000_000
_HEADER = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@[^\n]*\n", re.MULTILINE)
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")


class Conflict(Exception):
    """The agent's changes cannot be told from the others."""


class _Content(NamedTuple):
    size: int
    data: bytes | None
    """None if it is too large."""

    @property
    def text(self) -> bytes | None:
        return None if self.data is None or b"\0" in self.data else self.data


class _Hunk(NamedTuple):
    wire: Hunk
    old: slice
    new: slice


class Texts:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.made: dict[ObjectId, bytes] = {}
        """Content that exists only in a plan so far."""

    async def diff(self, difference: Difference) -> Diff:
        entries = (difference.before, difference.after)
        old, new = contents = await self._read(entries)
        before, after = map(_side, entries, contents)
        kinds = {entry.kind for entry in entries if entry}
        if "folder" in kinds and (len(kinds) > 1 or not (before and after)):
            return Diff("folder", 0, 0, [], before, after)
        if "link" in kinds:
            return Diff("link", 0, 0, [], before, after)
        if difference.before and difference.after and difference.before.oid == difference.after.oid:
            return Diff("mode", 0, 0, [], before, after)
        if old.text is None or new.text is None:
            return Diff("large" if None in (old.data, new.data) else "binary", 0, 0, [], before, after)
        hunks = [hunk.wire for hunk in await self._hunks(old.text, new.text)]
        signs = [line[0] for hunk in hunks for line in hunk.lines]
        return Diff("text", signs.count("+"), signs.count("-"), hunks, before, after)

    async def with_hunks(self, difference: Difference, chosen: Collection[str]) -> Entry | None:
        """The present file with only those hunks of the difference applied."""
        present, target = difference.before, difference.after
        old, new = await self._read((present, target))
        files = all(entry.kind == "file" for entry in (present, target) if entry)
        hunks = (
            await self._hunks(old.text, new.text)
            if files and old.text is not None and new.text is not None
            else []
        )
        if unknown := set(chosen) - {hunk.wire.id for hunk in hunks}:
            raise BadRequest(
                "{path} has no hunk {id} in this plan.", path=shown(difference.path), id=min(unknown)
            )
        if not chosen or not present or len(set(chosen)) == len(hunks):
            return target if chosen else present
        lines, new_lines = _LINE.findall(old.data or b""), _LINE.findall(new.data or b"")
        for hunk in reversed(hunks):
            if hunk.wire.id in chosen:
                lines[hunk.old] = new_lines[hunk.new]
        return self._keep(present.mode, b"".join(lines))

    async def without_agent(self, steps: Sequence[Step]) -> Entry | None:
        """The present entry with the agent's steps taken back, latest first. Raises `Conflict`."""
        current = steps[-1].after
        for before, after, by in reversed(steps):
            if by == "mixed":
                raise Conflict
            if by == "agent":
                current = before if current == after else await self._merge(current, after, before)
        return current

    async def _merge(self, current: Entry | None, base: Entry | None, other: Entry | None) -> Entry | None:
        if current == other:
            return current
        if not (current and base and other) or {current.kind, base.kind, other.kind} != {"file"}:
            raise Conflict
        mode = other.mode if current.mode == base.mode else current.mode
        if base.oid in (current.oid, other.oid):
            return Entry(mode, other.oid if base.oid == current.oid else current.oid)
        try:
            texts = [content.text for content in await self._read((current, base, other))]
            if None in texts:
                raise Conflict
            with self._files([text or b"" for text in texts]) as paths:
                # Git exits with the number of conflicts, so no conflict marker gets past this.
                return self._keep(mode, await self._store.run("merge-file", "--stdout", "--quiet", *paths))
        except GitFailed:
            raise Conflict from None

    def _keep(self, mode: int, content: bytes) -> Entry:
        entry = Entry(mode, object_id(content))
        self.made[entry.oid] = content
        return entry

    async def _read(self, entries: Sequence[Entry | None]) -> list[_Content]:
        def read(objects: Objects, entry: Entry | None) -> _Content:
            if not entry or not entry.oid:
                return _Content(0, b"")
            if (made := self.made.get(entry.oid)) is not None:
                return _Content(len(made), made)
            size = objects.size(entry.oid)
            return _Content(size, objects.read(entry.oid) if size <= MAX_TEXT_BYTES else None)

        return await self._store.read(lambda objects: [read(objects, entry) for entry in entries])

    async def _hunks(self, old: bytes, new: bytes) -> list[_Hunk]:
        with self._files([old, new]) as paths:
            command = ("diff", "--no-index", "--text", "--no-color", "--")
            parts = _HEADER.split(await self._store.run(*command, *paths, succeeds=(0, 1)))
        hunks = []
        for index in range(1, len(parts), 5):
            old_start, old_count, new_start, new_count = (int(part or 1) for part in parts[index : index + 4])
            body = parts[index + 4]
            hunk_id = hashlib.sha256(b"%d %s" % (old_start, body)).hexdigest()[:12]
            lines = [
                line for line in body.decode(errors="replace").split("\n") if line[:1] in (" ", "+", "-")
            ]
            wire = Hunk(hunk_id, old_start, new_start, lines)
            hunks.append(_Hunk(wire, _span(old_start, old_count), _span(new_start, new_count)))
        return hunks

    @contextmanager
    def _files(self, contents: Sequence[bytes]) -> Iterator[list[Path]]:
        with TemporaryDirectory(suffix=".scratch", dir=self._store.path) as folder:
            paths = [Path(folder, str(number)) for number in range(len(contents))]
            for path, content in zip(paths, contents, strict=True):
                path.write_bytes(content)
            yield paths


def _side(entry: Entry | None, content: _Content) -> Side | None:
    if entry is None:
        return None
    target = shown(content.data or b"") if entry.kind == "link" else None
    return Side(entry.kind, stat.S_IMODE(entry.mode), content.size, target)


def _span(start: int, count: int) -> slice:
    """An empty range is given by the line before it."""
    first = start - 1 if count else start
    return slice(first, first + count)
