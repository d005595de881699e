"""Asks git what a repository's files mean, so that every way of storing refs and every hash is understood."""

from collections.abc import Awaitable, Callable

import anyio
import msgspec

from dsh_takeback.handlers.store.git import Git, GitFailed
from dsh_takeback.handlers.store.git_state import (
    BRANCHES,
    STASH,
    SYMBOLIC,
    TAGS,
    Checkout,
    GitState,
    Stash,
    digest,
)
from dsh_takeback.handlers.store.paths import absolute, child
from dsh_takeback.handlers.store.project_git import ProjectGit

_OPERATION_HEADS = (b"CHERRY_PICK_HEAD", b"REVERT_HEAD", b"REBASE_HEAD", b"BISECT_HEAD")
_OPERATION_REFS = (b"refs/bisect/", b"refs/rewritten/")
_WITHOUT_MEANING = (b"index", b"FETCH_HEAD", b"ORIG_HEAD", b"COMMIT_EDITMSG")


async def interpret(
    git: Git, location: bytes, state: GitState, earlier: GitState | None, may_lack_objects: bool = False
) -> None:
    """Fills in `state`, from `earlier` as far as the files are the same."""
    earlier = earlier if earlier and not earlier.failure and earlier.origin == state.origin else GitState("")
    changed = {name for name, _ in state.files.items() ^ earlier.files.items()}
    are_refs_same = state.checkouts.keys() == earlier.checkouts.keys() and all(
        name.rpartition(b"/")[2] in _WITHOUT_MEANING and b"refs/" not in name for name in changed
    )

    async def noting_failure(read: Callable[..., Awaitable[None]], own: bytes) -> None:
        try:
            await read(ProjectGit(git, absolute(location, own)), state, own)
        except GitFailed as failure:
            state.failure = failure.notice.values.get("cause", str(failure))

    if are_refs_same:
        state.refs, state.remotes, state.stash = earlier.refs, earlier.remotes, earlier.stash
    async with anyio.create_task_group() as tasks:
        if not (state.checkouts or are_refs_same):
            tasks.start_soon(noting_failure, _read_refs, b"")
        for own, checkout in state.checkouts.items():
            known = earlier.checkouts.get(own)
            if known and are_refs_same:
                checkout.head, checkout.operation_refs = known.head, known.operation_refs
            else:
                tasks.start_soon(noting_failure, _read_refs, own)
            if known and child(own, b"index") not in changed:
                checkout.index = known.index
            else:
                tasks.start_soon(noting_failure, _read_index, own)
    if may_lack_objects and not state.failure:
        await noting_failure(_check_objects, b"")
    if state.failure:
        state.refs, state.remotes, state.stash = {}, b"", []
        state.checkouts = {
            own: msgspec.structs.replace(each, head=b"") for own, each in state.checkouts.items()
        }


async def _read_refs(git: ProjectGit, state: GitState, own: bytes) -> None:
    listing = await git.run("for-each-ref", "--format=%(HEAD)%(objectname) %(refname) %(symref)")
    checkout = state.checkouts.get(own) or Checkout(b"")
    refs, remotes, has_stash = {}, [], False
    for line in listing.split(b"\n")[:-1]:
        commit, name, leads_to = line[1:].split(b" ")
        if line.startswith(b"*"):
            checkout.head = SYMBOLIC + name
        if name.startswith((BRANCHES, TAGS)) and not leads_to:
            refs[name] = commit
        elif name.startswith(_OPERATION_REFS):
            checkout.operation_refs[name] = commit
        elif name.startswith(b"refs/remotes/"):
            remotes.append(line)
        has_stash |= name == STASH
    state.refs, state.remotes = refs, digest(b"".join(remotes))
    state.stash = await stash_of(git) if has_stash else []
    checkout.head = checkout.head or await head_of(git)
    # Every operation that has one of these has a file too.
    if state.operation_files(own):
        checkout.operation_refs |= await resolve(git, *_OPERATION_HEADS)


async def _read_index(git: ProjectGit, state: GitState, own: bytes) -> None:
    state.checkouts[own].index = await index_of(git)


async def _check_objects(git: ProjectGit, state: GitState, _: bytes) -> None:
    commits = {commit for each in state.checkouts.values() if (commit := state.commit_at(each.head))}
    if len(await resolve(git, *commits)) < len(commits):
        state.failure = "The commit of HEAD is missing."


async def index_of(git: ProjectGit) -> bytes:
    return digest(await git.run("ls-files", "-z", "--stage", "-v", "--sparse"))


async def head_of(git: ProjectGit) -> bytes:
    if branch := (await git.run("symbolic-ref", "--quiet", "HEAD", succeeds=(0, 1))).strip():
        return SYMBOLIC + branch
    return (await git.run("rev-parse", "--verify", "HEAD")).strip()


async def stash_of(git: ProjectGit) -> list[Stash]:
    """The latest first."""
    options = ("--walk-reflogs", "--ignore-missing", "--no-show-signature", "--date=raw", "--encoding=none")
    listing = await git.run("log", *options, "-z", "--format=%H %gd %gs", STASH, "--")
    entries = (each.partition(b"} ") for each in listing.split(b"\0")[:-1])
    return [
        Stash(start.partition(b" ")[0], start.partition(b"{")[2], subject) for start, _, subject in entries
    ]


async def resolve(git: ProjectGit, *names: bytes) -> dict[bytes, bytes]:
    """Those of the refs that exist, with what they point to."""
    answers = await git.run(
        "cat-file", "--batch-check=%(objectname)", feed=b"".join(name + b"\n" for name in names)
    )
    return {
        name: answer for name, answer in zip(names, answers.split(b"\n"), strict=False) if b" " not in answer
    }
