"""Line diffs, chosen hunks and three-way merges of stored files."""

import hashlib
import re
import stat
from collections import deque
from collections.abc import AsyncIterator, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from dsh_takeback.adapters.notice import Notice
from dsh_takeback.handlers.core.errors import BadRequest
from dsh_takeback.handlers.recall.attribution import Edit
from dsh_takeback.handlers.recall.screening import Reasons
from dsh_takeback.handlers.recall.wire import Diff, Hunk, Side
from dsh_takeback.handlers.store.entries import Difference, Entry, ObjectId, object_id
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.paths import shown
from dsh_takeback.handlers.store.reading import Objects
from dsh_takeback.handlers.store.repository import Store

MAX_TEXT_BYTES = 4_000_000
_BATCH_BYTES = 16 << 20
_BYTES_OF_A_FILE = 4096
_FILE_HEADER = re.compile(rb"^diff --git \S+/(\d+) .*", re.MULTILINE)
_HEADER = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@[^\n]*\n", re.MULTILINE)
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")


class Conflict(Exception):
    """The agent's changes cannot be told from the others."""


class Patch(NamedTuple):
    difference: Difference
    lines: list[str] | Literal["binary"]
    """Hunks in unified form. A very large file counts as binary."""


class Span(NamedTuple):
    """What changed from a checkpoint to the present, or to another checkpoint."""

    texts: "Texts"
    differences: list[Difference]
    uncovered: Reasons
    routine: set[str]
    """The paths that are not covered, and that nobody needs to be shown."""
    warnings: list[Notice]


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

    async def without_agent(self, edits: Sequence[Edit]) -> Entry | None:
        """The present entry with the agent's edits taken back, latest first. Raises `Conflict`."""
        current = edits[-1].after
        for before, after, by, *_ in reversed(edits):
            if by == "mixed":
                raise Conflict
            if by == "agent":
                current = before if current == after else await self._merge(current, after, before)
        return current

    async def has_only_grown(self, versions: Sequence[Entry | None]) -> bool:
        """Whether each begins with the one before. Of a very large file only the size is compared."""
        if any(each and each.kind != "file" for each in versions):
            return False
        with suppress(GitFailed):
            return all(
                later.size > earlier.size
                and (later.data is None or later.data.startswith(earlier.data or b""))
                for earlier, later in pairwise(await self._read(versions))
            )
        return False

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
            with self._scratch({str(number): text or b"" for number, text in enumerate(texts)}) as folder:
                paths = (folder / name for name in "012")
                # Git exits with the number of conflicts, so no conflict marker gets past this.
                return self._keep(mode, await self._store.run("merge-file", "--stdout", "--quiet", *paths))
        except GitFailed:
            raise Conflict from None

    def _keep(self, mode: int, content: bytes) -> Entry:
        entry = Entry(mode, object_id(content))
        self.made[entry.oid] = content
        return entry

    async def _read(self, entries: Sequence[Entry | None]) -> list[_Content]:
        return await self._store.read(lambda objects: [self._content(objects, entry) for entry in entries])

    def _content(self, objects: Objects, entry: Entry | None) -> _Content:
        if not entry or not entry.oid:
            return _Content(0, b"")
        if (made := self.made.get(entry.oid)) is not None:
            return _Content(len(made), made)
        size = objects.size(entry.oid)
        return _Content(size, objects.read(entry.oid) if size <= MAX_TEXT_BYTES else None)

    async def patches(self, differences: Sequence[Difference]) -> AsyncIterator[list[Patch]]:
        """In batches and in order. A link's content is its target."""
        left = deque(differences)

        def read_some(objects: Objects) -> list[tuple[Difference, bytes | None, bytes | None]]:
            batch: list[tuple[Difference, bytes | None, bytes | None]] = []
            size = 0
            while left and size < _BATCH_BYTES:
                each = left.popleft()
                is_same = each.before and each.after and each.before.oid == each.after.oid
                old, new = (
                    self._content(objects, None if is_same else side).text
                    for side in (each.before, each.after)
                )
                batch.append((each, old, new))
                size += len(old or b"") + len(new or b"") + _BYTES_OF_A_FILE
            return batch

        while left:
            batch = await self._store.read(read_some)
            pairs = [_pairs(*each) for each in batch]
            bodies = iter(await self._line_diffs([pair for each in pairs for pair in each]))
            texts = (b"".join(islice(bodies, len(each))).decode(errors="backslashreplace") for each in pairs)
            yield [
                Patch(each, "binary" if None in sides else text.split("\n")[:-1])
                for (each, *sides), text in zip(batch, texts, strict=True)
            ]

    async def _line_diffs(self, pairs: Sequence[tuple[bytes, bytes]]) -> list[bytes]:
        """The hunks of each pair, in unified form, from one run of git."""
        files = {
            f"{side}/{number}": text
            for number, pair in enumerate(pairs)
            for side, text in zip("ab", pair, strict=True)
            if text
        }
        with self._scratch(files) as folder:
            command = ("diff", "--no-index", "--text", "--no-color", "--no-renames", "--", "a", "b")
            parts = _FILE_HEADER.split(await self._store.git.run("-C", folder, *command, succeeds=(0, 1)))
        bodies = {
            int(number): part[part.index(b"\n@@") + 1 :]
            for number, part in zip(parts[1::2], parts[2::2], strict=True)
        }
        return [bodies.get(number, b"") for number in range(len(pairs))]

    async def _hunks(self, old: bytes, new: bytes) -> list[_Hunk]:
        parts = _HEADER.split((await self._line_diffs([(old, new)]))[0])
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
    def _scratch(self, files: Mapping[str, bytes]) -> Iterator[Path]:
        with TemporaryDirectory(suffix=".scratch", dir=self._store.path) as folder:
            for side in "ab":
                Path(folder, side).mkdir()
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            yield Path(folder)


def _pairs(difference: Difference, old: bytes | None, new: bytes | None) -> list[tuple[bytes, bytes]]:
    """As in git, a file that became a link is shown as one removed and one added."""
    if old is None or new is None:
        return []
    kinds = {entry.kind for entry in (difference.before, difference.after) if entry}
    return [(old, b""), (b"", new)] if len(kinds) > 1 else [(old, new)]


def _side(entry: Entry | None, content: _Content) -> Side | None:
    if entry is None:
        return None
    target = shown(content.data or b"") if entry.kind == "link" else None
    return Side(entry.kind, stat.S_IMODE(entry.mode), content.size, target)


def _span(start: int, count: int) -> slice:
    """An empty range is given by the line before it."""
    first = start - 1 if count else start
    return slice(first, first + count)
