"""Git on a repository of the person's. It starts no hook, filter or signing, and uses no network."""

import os
import re
from collections.abc import Container, Iterable

from dsh_takeback.adapters.system.locations import plain_text
from dsh_takeback.handlers.store.git import Argument, Git

_OPTIONS = (
    *("-c", "user.name=dsh-takeback", "-c", "user.email=dsh-takeback@localhost"),
    *("-c", "sparse.expectFilesOutsideOfPatterns=true"),
    # With the file system's root as the work tree, git lists from the top of the index.
    *("--work-tree", os.path.abspath(os.sep)),
)


class ProjectGit:
    def __init__(self, git: Git, git_dir: bytes) -> None:
        self._git = git
        self.git_dir = git_dir

    async def run(
        self,
        *arguments: Argument,
        feed: bytes | None = None,
        succeeds: Container[int] = (0,),
        long: bool = False,
    ) -> bytes:
        return await self._git.run(
            "--git-dir", self.git_dir, *_OPTIONS, *arguments, feed=feed, succeeds=succeeds, long=long
        )

    def at(self, git_dir: bytes) -> "ProjectGit":
        return ProjectGit(self._git, git_dir)

    def with_variables(self, **variables: str) -> "ProjectGit":
        return ProjectGit(self._git.with_variables(**variables), self.git_dir)

    def also_reading(self, folders: Iterable[os.PathLike[str]]) -> "ProjectGit":
        """Folders of objects. Only for commands that write no object, which would date those anew."""
        quoted = ('"' + re.sub(r'["\\]', r"\\\g<0>", plain_text(os.fspath(each))) + '"' for each in folders)
        return self.with_variables(GIT_ALTERNATE_OBJECT_DIRECTORIES=os.pathsep.join(quoted))

    async def for_writing(self) -> "ProjectGit":
        """Since 2.54, hooks can be set in the config too, where `core.hooksPath` does not reach them."""
        found = await self.run(
            "config", "-z", "--name-only", "--get-regexp", r"^hook\..*\.event$", succeeds=(0, 1)
        )
        variables = {"GIT_CONFIG_COUNT": str(found.count(b"\0"))}
        for number, key in enumerate(found.split(b"\0")[:-1]):
            variables[f"GIT_CONFIG_KEY_{number}"] = os.fsdecode(key).removesuffix("event") + "enabled"
            variables[f"GIT_CONFIG_VALUE_{number}"] = "false"
        return self.with_variables(**variables)
