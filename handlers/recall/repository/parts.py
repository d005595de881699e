"""Turns the rows that go back into the refs, files and settings to be written."""

from collections.abc import Sequence

from dsh_takeback.handlers.recall.repository.examining import Examiner, index_in
from dsh_takeback.handlers.recall.repository.moves import Index, Move, Part, Settings
from dsh_takeback.handlers.recall.repository.rows import Row
from dsh_takeback.handlers.recall.repository.upstreams import branch_settings, in_section, section_of
from dsh_takeback.handlers.store.entries import Entry
from dsh_takeback.handlers.store.git_state import GitState, Stash
from dsh_takeback.handlers.store.paths import child
from dsh_takeback.handlers.store.repository import Store


async def move_of(store: Store, examiner: Examiner, present: GitState, rows: Sequence[Row]) -> Move:
    move = Move(rows[0].key, {row.path: row.after for row in rows}, locks=list(present.checkouts))
    settings: dict[Entry | None, Settings] = {}
    for row in rows:
        (what, name), source = row.item, row.source.state
        assert source
        move.origins = sorted({*move.origins, present.origin, source.origin})
        move.tips += await examiner.tips_of(row)
        if what in ("branch", "tag"):
            move.refs.append(Part(name, row.before, row.after))
        elif what == "head":
            move.refs.append(Part(b"HEAD", row.before, row.after, name))
        elif what == "index":
            move.indexes.append(Part(b"index", _index(present, name), _index(source, name), name))
        elif what == "operation":
            old, new = (each.checkouts[name].operation_refs for each in (present, source))
            move.refs += [
                Part(ref, old.get(ref), new.get(ref), name)
                for ref in {ref for ref, _ in old.items() ^ new.items()}
            ]
            move.files += _differing(present.operation_files(name), source.operation_files(name))
        elif what == "worktree":
            _add_worktree(move, present, source, name)
        if what == "branch" and not (row.before and row.after):
            # Git removes a branch's upstream with the branch.
            section = section_of(name)
            for config in {each.files.get(b"config") for each in (present, source)} - settings.keys():
                settings[config] = await branch_settings(store, config)
            before, after = (
                in_section(settings[each.files.get(b"config")], section) for each in (present, source)
            )
            move.settings += [Part(section, before, after)] * (before != after)
    if stashes := [row for row in rows if row.item.what == "stash"]:
        move.stash = Part(b"", present.stash, _stash_after(present.stash, stashes))
    return move


def _index(state: GitState, own: bytes) -> Index:
    return Index(state.checkouts[own].index, index_in(state, own), state.checkouts[own].index_time)


def _differing(old: dict[bytes, Entry], new: dict[bytes, Entry]) -> list[Part[Entry | None]]:
    return [
        Part(name, old.get(name), new.get(name))
        for name in sorted({name for name, _ in old.items() ^ new.items()})
    ]


def _add_worktree(move: Move, present: GitState, source: GitState, own: bytes) -> None:
    old, new = (
        {name: entry for name, entry in each.files.items() if own and name.startswith(own + b"/")}
        for each in (present, source)
    )
    if not (old and new):
        move.files += _differing(old, new)
    before, after = (each.checkouts.get(own) for each in (present, source))
    checkout = before or after
    assert checkout
    move.pointers.append(
        Part(
            child(checkout.folder, b".git"),
            before.pointer if before else b"",
            after.pointer if after else b"",
        )
    )


def _stash_after(present: list[Stash], rows: Sequence[Row]) -> list[Stash]:
    """An entry that returns takes its place below those that were above it."""
    entries = [each for each in present if each.commit not in {row.before for row in rows}]
    for row in rows:
        earlier = row.source.state.stash if row.source.state and row.after else []
        for position, entry in enumerate(earlier):
            if entry.commit == row.after and entry not in entries:
                below = {each.commit for each in earlier[position + 1 :]}
                places = (index for index, each in enumerate(entries) if each.commit in below)
                entries.insert(next(places, len(entries)), entry)
    return entries
