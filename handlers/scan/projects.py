"""What is read from the person's own git repositories: their ignore rules and which files they track."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress

import anyio.from_thread
import msgspec

from dsh_takeback.adapters.system.locations import literal, plain
from dsh_takeback.adapters.system.statuses import stat_through_links
from dsh_takeback.handlers.scan.files import DISTRUSTED, open_to_read, trusted_stamp
from dsh_takeback.handlers.scan.ignore import Layer, is_on_ignored_way
from dsh_takeback.handlers.store.git import Git, GitFailed
from dsh_takeback.handlers.store.paths import relative
from dsh_takeback.handlers.store.project_git import ProjectGit

MAX_RULES_BYTES = 16 << 20
ABSENT = 1
_EXCLUDES_FILE = re.compile(rb"^[ \t]*excludesfile[ \t]*=([^\n\0#;]*)", re.IGNORECASE | re.MULTILINE)


class Project(msgspec.Struct, array_like=True, frozen=True):
    """The repository that begins at a folder or, for the workspace itself, encloses it."""

    git_dir: bytes
    cut: int
    lead: bytes
    """As in `Layer`: they turn a workspace path into the repository's."""
    layers: tuple[Layer, ...]


def source_stamp(location: bytes) -> int:
    try:
        return trusted_stamp(stat_through_links(location))
    except (OSError, ValueError):  # Also a loop of links, or a `.git` file that holds no path.
        return ABSENT


def read_small(location: bytes) -> bytes:
    """A file of rules or a pointer of git's. Like git, take a link, an unreadable or a huge file for none."""
    try:
        if not os.path.isfile(literal(location)) or os.path.islink(literal(location)):
            return b""
        with open_to_read(location) as file:
            content = file.read(min(os.fstat(file.fileno()).st_size, MAX_RULES_BYTES + 1))
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return b""
    return content if len(content) <= MAX_RULES_BYTES else b""


class Sources(dict[bytes, int]):
    """Files outside the scan on which a folder's rules depend, with their stamps."""

    def read(self, location: bytes) -> bytes:
        self[location] = source_stamp(location)
        return read_small(location)


def project_at(folder: bytes, cut: int, lead: bytes, sources: Sources) -> Project | None:
    # The paths in git's own files are relative, which the literal form does not allow.
    git_dir = os.path.join(folder := plain(folder), b".git")
    if not os.path.isdir(git_dir):
        # A submodule or a linked worktree names its repository in a file.
        pointer = sources.read(git_dir)
        if not pointer.startswith(b"gitdir:"):
            return None
        git_dir = os.path.join(folder, pointer.removeprefix(b"gitdir:").strip())
    common = os.path.join(git_dir, read_small(os.path.join(git_dir, b"commondir")).strip())
    if b"\0" in common:
        return None
    rules = sources.read(os.path.join(common, b"info", b"exclude"))
    index = os.path.join(git_dir, b"index")
    sources[index] = source_stamp(index)
    everywhere = _rules_everywhere(os.path.join(common, b"config"), sources)
    return Project(git_dir, cut, lead, (Layer(rules, cut, lead), Layer(everywhere, cut, lead)))


def _rules_everywhere(own_config: bytes, sources: Sources) -> bytes:
    """The person's global ignore file. Any of these may be a link into a folder of dotfiles."""
    folder = os.path.join(
        os.fsencode(os.environ.get("XDG_CONFIG_HOME", "")) or _expanded(b"~/.config"), b"git"
    )
    location = os.path.join(folder, b"ignore")
    for config in (os.path.join(folder, b"config"), _expanded(b"~/.gitconfig"), own_config):
        for value in _EXCLUDES_FILE.findall(sources.read(os.path.realpath(config))):
            location = _expanded(value.strip().strip(b'"').replace(b"\\\\", b"\\"))
    return sources.read(os.path.realpath(location)) if os.path.isabs(location) else b""


def _expanded(location: bytes) -> bytes:
    """On Windows, git goes by `HOME` if that is set, and Python does not."""
    if location.startswith(b"~/") and (home := os.environ.get("HOME")):
        return os.fsencode(home) + location[1:]
    return os.path.expanduser(location)


def project_around(root: bytes, cut: int, sources: Sources) -> Project | None:
    """The repository that holds the workspace, with the rules of the folders in between."""
    between: list[Layer] = []
    folder = root = plain(root)
    while (above := os.path.dirname(folder)) != folder:
        folder = above
        lead = (relative(folder, root) or b"") + b"/"
        between.append(Layer(sources.read(os.path.join(folder, b".gitignore")), cut, lead))
        if project := project_at(folder, cut, lead, sources):
            layers = (*between, *project.layers)
            # Rules that ignore the whole workspace were not written for what is in it.
            return msgspec.structs.replace(project, layers=() if _ignores_all(layers, lead) else layers)
    return None


def _ignores_all(layers: tuple[Layer, ...], way: bytes) -> bool:
    placed = [Layer(layer.text, len(way) - len(layer.lead)) for layer in layers]
    return is_on_ignored_way(
        way[:-1],
        True,
        lambda folder: tuple(each for each in placed if each.cut <= len(folder) + bool(folder)),
    )


class TrackedFiles:
    """Asks git, from a worker thread, and only about a repository in which something is ignored."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._listings: dict[bytes, tuple[int, list[bytes]]] = {}
        self._fresh: set[bytes] = set()

    def begin_walk(self) -> None:
        self._fresh.clear()

    def any_holds(self, projects: Iterable[Project], path: bytes) -> bool:
        return any(self.holds(project, path) for project in projects)

    def holds(self, project: Project, path: bytes) -> bool:
        """Whether the repository tracks `path`, or anything below it."""
        tracked = self._listing(project.git_dir)
        inside = project.lead + path[project.cut :]
        exact, below = bisect_left(tracked, inside), bisect_left(tracked, inside + b"/")
        return tracked[exact : exact + 1] == [inside] or (
            below < len(tracked) and tracked[below].startswith(inside + b"/")
        )

    def _listing(self, git_dir: bytes) -> list[bytes]:
        if git_dir not in self._fresh:
            index = source_stamp(os.path.join(git_dir, b"index"))
            if index == DISTRUSTED or index != self._listings.get(git_dir, (DISTRUSTED,))[0]:
                listing = b"" if index == ABSENT else anyio.from_thread.run(self._ask, git_dir)
                self._listings[git_dir] = index, listing.split(b"\0")[:-1]
            self._fresh.add(git_dir)
        return self._listings[git_dir][1]

    async def _ask(self, git_dir: bytes) -> bytes:
        """A broken repository tracks nothing. What its rules then hide is listed as not covered."""
        if os.path.isfile(os.path.join(git_dir, b"index")):
            with suppress(GitFailed):
                return await ProjectGit(self._git, git_dir).run("ls-files", "-z")
        return b""
