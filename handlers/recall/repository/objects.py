"""Finds whether a repository still has the objects that a recall needs, and brings back what it has lost."""

import os
import tempfile
from collections.abc import AsyncIterator, Collection, Iterable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from dsh_takeback.adapters.durable import write_durably
from dsh_takeback.handlers.scan.git_reading import resolve
from dsh_takeback.handlers.store.entries import Entry
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.kept_objects import KeptObjects
from dsh_takeback.handlers.store.project_git import ProjectGit
from dsh_takeback.handlers.store.repository import Store


@asynccontextmanager
async def as_file(store: Store, entry: Entry | None) -> AsyncIterator[str]:
    """For git to read. There is no file at the path if there is no entry."""
    with tempfile.TemporaryDirectory(".scratch", dir=store.path, ignore_cleanup_errors=True) as folder:
        path = Path(folder, "file")
        if entry:
            await store.read(lambda objects: write_durably(path, objects.chunks(entry.oid), sync=False))
        yield str(path)


def with_kept(git: ProjectGit, store: Store, origins: Iterable[str]) -> ProjectGit:
    return git.also_reading(
        folder for each in set(origins) for folder in KeptObjects(store.path, each).folders()
    )


async def reachable(
    git: ProjectGit, store: Store, tips: Collection[bytes], index: Entry | None
) -> bytes | None:
    """The objects that these need beyond those of the present refs. None if one is missing."""
    async with as_file(store, index) as path:
        with suppress(GitFailed):
            # Since 2.45, rev-list passes over a missing tip when it is told that objects may be missing.
            if tips and len(await resolve(git, *set(tips))) < len(set(tips)):
                return None
            return await git.with_variables(GIT_INDEX_FILE=path).run(
                *(
                    "rev-list",
                    "--objects",
                    "--missing=allow-promisor",
                    "--single-worktree",
                    "--indexed-objects",
                ),
                *("--stdin", "--not", "--all"),
                feed=b"".join(tip + b"\n" for tip in tips),
            )
    return None


async def bring_back(
    git: ProjectGit,
    store: Store,
    origins: Iterable[str],
    tips: Collection[bytes],
    index: Entry | None,
    objects: bytes,
) -> bool:
    """As one more pack in the folder `objects`, if any is missing. False if they are not kept either."""
    if await reachable(git, store, tips, index) is not None:
        return True
    git = with_kept(git, store, origins)
    if (needed := await reachable(git, store, tips, index)) is None:
        return False
    await git.run("pack-objects", "--quiet", os.path.join(objects, b"pack", b"pack"), feed=needed, long=True)
    return True
