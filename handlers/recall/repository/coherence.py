"""Keeps the parts of a checkout together: its `HEAD`, that branch, the index and an operation under way."""

from collections.abc import Iterator, Sequence

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.recall.repository.examining import commit_of
from dsh_takeback.handlers.recall.repository.rows import Row, leaving
from dsh_takeback.handlers.store.git_state import SYMBOLIC, GitState, Item


def make_coherent(rows: Sequence[Row], present: GitState) -> None:
    """A row that would leave a checkout in a state that it was never in stays too."""
    checkouts = [own for own in present.checkouts if own not in leaving(rows)]
    while found := next((each for own in checkouts for each in _misfits(rows, present, own)), None):
        row, cause = found
        row.obstacle = notice("tied", "It is tied to this, which stays: {what}", what=cause)


def _misfits(rows: Sequence[Row], present: GitState, own: bytes) -> Iterator[tuple[Row, Notice]]:
    by_item = {row.item: row for row in rows}
    head, index, operation = (by_item.get(Item(what, own)) for what in ("head", "index", "operation"))
    points_to = (head.after if head and head.can_go else None) or present.checkouts[own].head
    branch = by_item.get(Item("branch", points_to.removeprefix(SYMBOLIC)))
    commit = branch.after if branch and branch.can_go else present.commit_at(points_to)
    moving = [row for row in (head, branch) if row and row.can_go]
    staying = [row for row in (*(head, branch, operation, index), *rows) if row and not row.can_go]
    cause = next((row.summary for row in staying if row.is_listed), notice("git", "the repository changed"))

    def was_so(row: Row) -> bool:
        source = row.source.state
        return bool(source and own in source.checkouts and commit_of(source, own) == commit)

    if commit is None:
        yield from ((row, cause) for row in moving if not was_so(row))
    yield from ((row, cause) for row in (index, operation) if row and row.can_go and not was_so(row))
    if operation and operation.can_go and index and not index.can_go:
        yield operation, index.summary
    if moving and operation and operation.before and not operation.can_go:
        yield from ((row, operation.summary) for row in moving)
    if commit != commit_of(present, own) and index and not index.can_go:
        # With the index of another commit, the next one would hold the changes that were taken back.
        fitting = (row.source.state for row in moving if was_so(row))
        if not any(state and state.checkouts[own].index == index.before for state in fitting):
            yield from ((row, index.summary) for row in moving)
