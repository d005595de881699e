"""Finds the stash entries and branches that hold work which would otherwise be in no file."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from dsh_takeback.adapters.notice import notice
from dsh_takeback.handlers.recall.repository.examining import Examiner
from dsh_takeback.handlers.recall.repository.rows import Row
from dsh_takeback.handlers.scan.projects import Sources, project_around
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.git_state import SYMBOLIC, GitState
from dsh_takeback.handlers.store.paths import absolute, child, shown


@dataclass(frozen=True)
class Shelves:
    root: bytes
    goes_back: Callable[[bytes], bool]
    is_left_behind: Callable[[bytes], bool]
    """The recall does not reverse what the agent has done to the path, or cannot tell."""

    async def guard(self, rows: Sequence[Row], present: GitState, examiner: Examiner) -> None:
        """To stash, or to commit and switch away, takes uncommitted work out of the files."""
        heads = {each.head for each in present.checkouts.values()}
        for row in rows:
            is_stash = row.item.what == "stash"
            is_set_aside = (
                row.item.what == "branch" and not row.after and SYMBOLIC + row.item.name not in heads
            )
            if not row.can_go or not (is_stash or is_set_aside):
                continue
            with suppress(GitFailed):
                paths = self._placed(await examiner.files_of(row), row.folder, present)
                if row.after:
                    row.is_needed = any(path and self.goes_back(path) for path in paths.values())
                elif left := [name for name, path in paths.items() if not path or self.is_left_behind(path)]:
                    row.obstacle = notice(
                        "holds-work",
                        "It holds changes to {path}, which does not go back.",
                        path=shown(min(left)),
                    )

    def _placed(self, names: set[bytes], folder: bytes, present: GitState) -> dict[bytes, bytes | None]:
        """Git's names as paths of the workspace. None for those in other folders of a larger repository."""
        is_shared = any(each.is_shared and each.folder == folder for each in present.checkouts.values())
        project = project_around(absolute(self.root, folder), 0, Sources()) if is_shared else None
        lead = project.lead if project else b""
        return {name: child(folder, name[len(lead) :]) if name.startswith(lead) else None for name in names}
