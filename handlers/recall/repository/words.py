"""Says in a person's words what has happened to a repository since the checkpoint."""

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.recall.repository.rows import Row
from dsh_takeback.handlers.store.git_state import BRANCHES, SYMBOLIC, TAGS, GitState
from dsh_takeback.handlers.store.paths import shown


def short_name(ref: bytes) -> str:
    """Of a ref or of what `HEAD` holds."""
    name = ref.removeprefix(SYMBOLIC)
    return shown(name.removeprefix(BRANCHES).removeprefix(TAGS) if name.startswith(b"refs/") else name[:8])


def pushed() -> Notice:
    return notice("pushed", "A remote has commits of it, and those are never taken off a branch.")


def of_branch(row: Row, added: int, removed: int, is_first: bool) -> Notice:
    """`is_first` if `HEAD` was on it before it had a commit."""
    name = short_name(row.item.name)
    if not row.before:
        return notice("git", "branch {name} deleted", name=name)
    if not (row.after or is_first):
        return notice("git", "new branch {name}", name=name)
    if added and removed:
        return notice("git", "{name} rewritten", name=name)
    if added == 1:
        return notice("git", "1 commit on {name}", name=name)
    if added:
        return notice("git", "{count} commits on {name}", count=added, name=name)
    if removed == 1:
        return notice("git", "1 commit taken off {name}", name=name)
    if removed:
        return notice("git", "{count} commits taken off {name}", count=removed, name=name)
    return notice("git", "{name} moved", name=name)


def of_index(staged: int, staged_then: int) -> Notice:
    if staged == 1:
        return notice("git", "1 file staged")
    if staged:
        return notice("git", "{count} files staged", count=staged)
    if staged_then == 1:
        return notice("git", "1 file no longer staged")
    if staged_then:
        return notice("git", "{count} files no longer staged", count=staged_then)
    return notice("git", "the index changed")


def of_others(row: Row, present: GitState | None) -> Notice:
    """Of the rows that need nothing counted."""
    name, has_come, has_gone = row.item.name, not row.after, not row.before
    match row.item.what:
        case "tag" if has_come:
            return notice("git", "new tag {name}", name=short_name(name))
        case "tag" if has_gone:
            return notice("git", "tag {name} deleted", name=short_name(name))
        case "tag":
            return notice("git", "tag {name} moved", name=short_name(name))
        case "stash":
            return notice("git", "a stash made") if has_come else notice("git", "a stash dropped")
        case "head" if row.before and row.before.startswith(SYMBOLIC):
            return notice("git", "switched to {name}", name=short_name(row.before))
        case "head":
            return notice("git", "HEAD detached at {name}", name=short_name(row.before or b""))
        case "operation":
            state = row.source.state if has_gone else present
            kind = _operation(state, name) if state else notice("git", "a merge")
            if has_gone:
                return notice("git", "{operation} ended", operation=kind)
            return notice("git", "{operation} under way", operation=kind)
        case "worktree":
            return notice("git", "a worktree added") if has_come else notice("git", "a worktree removed")
    if has_gone and row.is_as_last_seen:
        return notice("git", "the repository deleted (after a push or fetch, so it returns as it last was)")
    if has_come or has_gone:
        return notice("git", "a new repository") if has_come else notice("git", "the repository deleted")
    if present and present.failure:
        return notice("git", "the repository damaged")
    return notice("git", "the repository replaced")


def _operation(state: GitState, own: bytes) -> Notice:
    names = b" ".join([*state.operation_files(own), *state.checkouts[own].operation_refs])
    if b"rebase-apply/applying" in names:
        return notice("git", "a series of patches")
    if b"rebase-" in names:
        return notice("git", "a rebase")
    if b"CHERRY_PICK_HEAD" in names or (b"sequencer/" in names and b"REVERT_HEAD" not in names):
        return notice("git", "a cherry-pick")
    if b"REVERT_HEAD" in names:
        return notice("git", "a revert")
    return notice("git", "a bisection") if b"BISECT_" in names else notice("git", "a merge")
