"""What a snapshot records of the person's git repository: all files but objects, and what they mean."""

import hashlib
import re
import stat
from collections.abc import Mapping
from typing import Literal, NamedTuple

import msgspec

from dsh_takeback.handlers.store.entries import Difference, Entry, ObjectId, object_id
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.paths import child

BRANCHES, TAGS, STASH = b"refs/heads/", b"refs/tags/", b"refs/stash"
SYMBOLIC = b"ref: "
OPERATION_FILE = re.compile(
    rb"(rebase-merge|rebase-apply|sequencer)/.*|MERGE_(HEAD|MSG|MODE|RR|AUTOSTASH)|SQUASH_MSG|BISECT_(?!HEAD)\w+",
    re.DOTALL,
)
"""Of a merge, rebase, cherry-pick, revert or bisection that is under way."""

What = Literal["repository", "worktree", "head", "branch", "tag", "stash", "index", "operation"]


class Item(NamedTuple):
    """A part of a repository that changes, is attributed and goes back by itself."""

    what: What
    name: bytes = b""
    """A ref's, a stash entry's commit, or the `own` folder of a checkout."""


class Stash(NamedTuple):
    commit: bytes
    date: bytes
    subject: bytes


class Checkout(msgspec.Struct, array_like=True):
    """One working folder of a repository."""

    folder: bytes
    pointer: bytes = b""
    """The content of its `.git`, if that is a file."""
    is_shared: bool = False
    """The workspace is only a part of it."""
    head: bytes = b""
    """`SYMBOLIC` and a branch, or a commit."""
    index: bytes = b""
    """A digest of its entries, which a refresh does not change."""
    index_time: int = 0
    operation_refs: dict[bytes, bytes] = {}


class GitState(msgspec.Struct):
    origin: str
    """Tells it from another repository at the same place, and names its kept objects."""
    files: dict[bytes, Entry] = {}
    has_more: bool = False
    """It holds something that is neither in `files` nor an object, such as large files of LFS."""
    checkouts: dict[bytes, Checkout] = {}
    """By their `own` folder within the repository's, which is empty for the main one."""
    refs: dict[bytes, bytes] = {}
    """Branches and tags."""
    remotes: bytes = b""
    """A digest of the remote-tracking refs."""
    stash: list[Stash] = []
    failure: str = ""
    """Why git could not read it."""

    def commit_at(self, head: bytes) -> bytes | None:
        return self.refs.get(head.removeprefix(SYMBOLIC)) if head.startswith(SYMBOLIC) else head

    def operation_files(self, own: bytes) -> dict[bytes, Entry]:
        start = child(own, b"")
        return {
            name: entry
            for name, entry in self.files.items()
            if name.startswith(start) and OPERATION_FILE.fullmatch(name, len(start))
        }

    def items(self) -> dict[Item, bytes]:
        found = {Item("repository"): self.origin.encode() + b" unreadable" * bool(self.failure)}
        if self.failure:
            return found
        for name, commit in self.refs.items():
            found[Item("branch" if name.startswith(BRANCHES) else "tag", name)] = commit
        found.update((Item("stash", each.commit), each.commit) for each in self.stash)
        for own, checkout in self.checkouts.items():
            found[Item("head", own)], found[Item("index", own)] = checkout.head, checkout.index
            if checkout.pointer:
                found[Item("worktree", own)] = checkout.folder
            if parts := [*sorted(self.operation_files(own).items()), *checkout.operation_refs.items()]:
                found[Item("operation", own)] = digest(msgspec.msgpack.encode(parts))
        return found


GitStates = Mapping[bytes, GitState]
"""By the path of the repository's own folder, such as `.git`, which is its key."""


def digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest()[:20].encode()


def place_in_tree(key: bytes, name: bytes) -> bytes:
    return b"\0git/%s/%s" % (digest(key), name)


def as_path(key: bytes, item: Item) -> bytes:
    """Items are attributed as files are. No file's path has a NUL."""
    return b"\0".join([b"", key, item.what.encode(), item.name])


def as_entry(value: bytes | None) -> Entry | None:
    return None if value is None else Entry(stat.S_IFREG, ObjectId(object_id(value)))


def differences_of(key: bytes, before: GitState | None, after: GitState | None) -> list[Difference]:
    old, new = (state.items() if state else {} for state in (before, after))
    items = {item for item, _ in old.items() ^ new.items()}
    # That of a repository which comes, goes or is replaced stands for all its parts.
    items = {Item("repository")} if Item("repository") in items else items
    return [
        Difference(as_path(key, item), as_entry(old.get(item)), as_entry(new.get(item))) for item in items
    ]


def decode_git_state(content: bytes) -> GitState:
    state = msgspec.msgpack.decode(content, type=GitState)
    # A recall writes to these.
    if any(
        re.search(rb"/\.{0,2}/|\0", b"/%s/" % name) for name in filter(None, [*state.files, *state.checkouts])
    ):
        raise GitFailed("The store has lost {name}, so nothing was changed.", name="a repository's record")
    return state
