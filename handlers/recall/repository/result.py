"""A plan for the repositories, and how it is told to the person."""

from dataclasses import dataclass, field

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.recall.repository import words
from dsh_takeback.handlers.recall.repository.moves import Move
from dsh_takeback.handlers.recall.repository.rows import Row
from dsh_takeback.handlers.recall.wire import RepositoryRow
from dsh_takeback.handlers.store.paths import ROOT, child, shown

_MOST_TOLD = 5


@dataclass
class RepositoryPlan:
    rows: list[Row] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    """Empty unless it `is_chosen`."""
    is_chosen: bool = False
    warnings: list[Notice] = field(default_factory=list)
    pointers: list[bytes] = field(default_factory=list)
    """The `.git` files that can come back, chosen or not."""

    @property
    def listed(self) -> list[Row]:
        return [row for row in self.rows if row.is_listed]

    def on_the_wire(self) -> list[RepositoryRow]:
        return [
            RepositoryRow(
                path=shown(row.folder) or ".",
                what=row.item.what,
                name=words.short_name(row.item.name) if row.item.what in ("branch", "tag") else None,
                before=None if row.before is None else shown(row.before),
                after=None if row.after is None else shown(row.after),
                by=row.by,
                possible=not row.obstacle,
                reason=row.obstacle or (_why_kept(row) if row.is_kept else None),
                chosen=self.is_chosen and row.can_go,
                summary=row.summary,
                commits=row.commits,
            )
            for row in self.listed
        ]

    def able_to_return(self) -> list[bytes]:
        """Each `.git` that has a row, and so is not among what is lost."""
        rows = (row for row in self.rows if row.item.what in ("repository", "worktree") and not row.obstacle)
        return [*(child(row.folder, b".git") for row in rows), *self.pointers]

    def put_back(self) -> list[Notice]:
        return [_placed(row) for row in self.listed if self.is_chosen and row.can_go]

    def staying(self) -> list[Notice]:
        rows = [row for row in self.listed if not (self.is_chosen and row.can_go)]
        told = [
            notice("repository-stays", "In git this stays: {what}", what=_placed(row))
            for row in rows[:_MOST_TOLD]
        ]
        more = notice("repository-stays", "In git more changes stay, {count} in all.", count=len(rows))
        return told + [more] * (len(rows) > _MOST_TOLD)

    def is_as(self, other: "RepositoryPlan") -> bool:
        """Whether it does the same. A row that has changed counts even if it stays."""
        mine, theirs = (
            [(row.path, row.before, row.after, row.can_go) for row in each.rows] for each in (self, other)
        )
        return not (self.moves or other.moves) or (mine, self.is_chosen) == (theirs, other.is_chosen)


def _why_kept(row: Row) -> Notice:
    if row.by == "agent":
        return notice("kept", "Another turn or step has changed it.")
    return notice("kept", "It is not the agent's change alone.")


def _placed(row: Row) -> Notice:
    return (
        notice("git", "{what} in {folder}", what=row.summary, folder=shown(row.folder))
        if row.folder
        else row.summary
    )


def sharing_warning() -> Notice:
    return notice(
        "repository-shared",
        "This folder is part of a larger repository. Its other folders share the branches, index and stash, "
        "and their files do not go back.",
    )


def branch_warnings(plan: RepositoryPlan) -> list[Notice]:
    return [
        notice(
            "branch-changed",
            "You are on {now} now, and were on {then} at the checkpoint. Files that go back will show as "
            "changes on {now}.",
            now=words.short_name(row.before),
            then=words.short_name(row.after),
        )
        for row in plan.rows
        if row.item.what == "head" and row.folder == ROOT and row.before and row.after
        if not (plan.is_chosen and row.can_go)
    ]
