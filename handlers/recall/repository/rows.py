"""How one repository differs from the checkpoint, whose each difference is, and to what it would go back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

import msgspec

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.recall.attribution import Edit, Interval, summarise
from dsh_takeback.handlers.recall.wire import By
from dsh_takeback.handlers.store.entries import Difference, ObjectId
from dsh_takeback.handlers.store.git_state import GitState, Item, What, as_entry, as_path, digest
from dsh_takeback.handlers.store.repository import Store

WHOLE = Item("repository")


class Source(NamedTuple):
    """The repositories as one snapshot has them."""

    oids: dict[bytes, ObjectId]
    state: GitState | None


@dataclass(eq=False)
class Row:
    key: bytes
    item: Item
    before: bytes | None
    """The present value."""
    after: bytes | None
    source: Source
    by: By
    is_kept: bool = False
    """As somebody else's change, or another turn's."""
    is_needed: bool = False
    """It returns work that the agent has dropped, and that the recall would leave in no file."""
    is_as_last_seen: bool = False
    obstacle: Notice | None = None
    is_listed: bool = True
    """An index with nothing staged follows its `HEAD` without saying."""
    folder: bytes = b""
    summary: Notice = field(default_factory=lambda: notice("git", "the repository changed"))
    commits: list[str] = field(default_factory=list)

    @property
    def can_go(self) -> bool:
        return not (self.is_kept or self.obstacle)

    @property
    def path(self) -> bytes:
        return as_path(self.key, self.item)


@dataclass(frozen=True)
class Timeline:
    store: Store
    intervals: Sequence[Interval]
    trace: Callable[[dict[bytes, Difference], Sequence[Interval]], dict[bytes, list[Edit]]]
    as_wanted: Callable[[list[Edit]], list[Edit]]
    """Leaves only those edits as the agent's that are to be taken back."""
    keeps_others: bool

    async def rows(self, key: bytes, present: GitState, target: Source) -> list[Row]:
        assert target.state
        now, then = present.items(), target.state.items()
        items = {as_path(key, item): item for item, _ in now.items() ^ then.items() if item != WHOLE}
        if self.keeps_others:
            # The person may have made a branch since, and the agent deleted it.
            items |= {path: _item_at(path) for path in self._paths(key) - {as_path(key, WHOLE)}}
        wanted = {
            path: Difference(path, as_entry(now.get(item)), as_entry(then.get(item)))
            for path, item in items.items()
        }
        found = []
        for path, edits in self.trace(
            wanted, [each._replace(changes=each.of_git) for each in self.intervals]
        ).items():
            item = items[path]
            row = Row(
                key, item, now.get(item), then.get(item), target, summarise(edits) if edits else "agent"
            )
            if self.keeps_others and edits and summarise(edits := self.as_wanted(edits)) != "agent":
                await self._back_to_last_by_others(row, edits)
                row.is_needed = not row.is_kept and now.get(item) == then.get(item)
            if row.before != row.after:
                found.append(row)
        return found

    async def whole(self, key: bytes, present: GitState | None, target: Source) -> Row:
        """Of a repository that has come, gone or been replaced. It stands for all done in it since."""
        path = as_path(key, WHOLE)
        since = [
            (
                interval,
                change,
                self.trace(
                    {change.path: Difference(change.path, change.after, change.before)},
                    [interval._replace(changes=[change])],
                )[change.path],
            )
            for interval in self.intervals
            for change in interval.of_git
            if change.path.startswith(b"\0%s\0" % key)
        ]
        first = next((index for index, each in enumerate(since) if each[1].path == path), len(since))
        earlier, later = (
            [edit for _, _, edits in part for edit in edits] for part in (since[:first], since[first:])
        )
        row = Row(key, WHOLE, _summed_up(present), None, target, summarise(later) if later else "unknown")
        row.is_kept = self.keeps_others and not (later and summarise(self.as_wanted(later)) == "agent")
        if later and not row.is_kept and (last := await self._source(key, since[first][0].start)):
            if self.keeps_others and earlier and summarise(self.as_wanted(earlier)) != "agent":
                row.source = last
            elif not present and _may_have_pushed(target.state, last.state):
                row.source, row.is_as_last_seen = last, True
        row.after = _summed_up(row.source.state)
        return row

    def touches(self, key: bytes) -> bool:
        return bool(self._paths(key))

    def _paths(self, key: bytes) -> set[bytes]:
        return {
            each.path
            for one in self.intervals
            for each in one.of_git
            if each.path.startswith(b"\0%s\0" % key)
        }

    async def _back_to_last_by_others(self, row: Row, edits: Sequence[Edit]) -> None:
        """The agent's latest changes go, down to the first that is not its own."""
        last = max(index for index, edit in enumerate(edits) if edit.by != "agent")
        row.is_kept = True
        if last + 1 < len(edits):
            first = Difference(row.path, edits[last + 1].before, edits[last + 1].after)
            starts = (each.start for each in reversed(self.intervals) if first in each.of_git)
            if (source := await self._source(row.key, next(starts, None))) and source.state:
                row.is_kept, row.source, row.after = False, source, source.state.items().get(row.item)

    async def _source(self, key: bytes, snapshot_id: SnapshotId | None) -> Source | None:
        if not (snapshot_id and self.store.has(snapshot_id)):
            return None
        oids = (await self.store.manifest(snapshot_id)).repositories or {}
        return Source(oids, await self.store.git_state(oids.get(key)))


def _may_have_pushed(then: GitState | None, last: GitState | None) -> bool:
    return bool(then and last and then.remotes != last.remotes and then.refs != last.refs)


def _summed_up(state: GitState | None) -> bytes | None:
    return digest(msgspec.msgpack.encode(sorted(state.items().items()))) if state else None


def _item_at(path: bytes) -> Item:
    *_, what, name = path.split(b"\0")
    return Item(cast(What, what.decode()), name)


def leaving(rows: Iterable[Row]) -> set[bytes]:
    """The checkouts that are removed."""
    return {row.item.name for row in rows if row.item.what == "worktree" and row.can_go and row.after is None}
