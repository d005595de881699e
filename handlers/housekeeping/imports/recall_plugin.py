"""The snapshots of dsh-recall-plugin become checkpoints of the same messages."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.errors import NotFound, Refused
from dsh_takeback.handlers.core.events import CheckpointsChanged
from dsh_takeback.handlers.core.ids import new_id
from dsh_takeback.handlers.housekeeping import limits
from dsh_takeback.handlers.housekeeping.imports.copying import Copier, Original
from dsh_takeback.handlers.housekeeping.imports.exclude_list import FOLDER, USUAL, patterns_in
from dsh_takeback.handlers.housekeeping.imports.files import Time, as_type, milliseconds, read_json, read_text
from dsh_takeback.handlers.housekeeping.imports.omissions import Omissions
from dsh_takeback.handlers.housekeeping.imports.outcome import Outcome
from dsh_takeback.handlers.housekeeping.redaction import exclusion_by
from dsh_takeback.handlers.store.descriptions import describe
from dsh_takeback.handlers.store.git import Git, GitFailed
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.workspaces.compaction import compact
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace

NAME = "dsh-recall-plugin"
_TAGS = "refs/tags/snap-"
_BATCH = 250
"""Each snapshot leaves a pack of its own, and hundreds of them slow the import and the next message."""


class _Feedback(msgspec.Struct):
    skipped: list[str] = []


class _Indexed(msgspec.Struct):
    id: str
    time: Time | None = None
    root: str | None = None
    feedback: _Feedback | None = None

    @property
    def skipped(self) -> set[bytes]:
        """Git names a nested repository with a slash at the end."""
        return {path.encode().rstrip(b"/") for path in (self.feedback or _Feedback()).skipped} - {b""}


class _Found(NamedTuple):
    time: int
    message_id: str
    original: Original


class _Source(NamedTuple):
    workspace: Workspace
    copier: Copier
    snapshots: list[_Found]


def folders(home: Path) -> list[Path]:
    """One for each workspace."""
    signs = ("git/.git", "index.json")
    return sorted(path for path in (home / FOLDER).glob("*") if any((path / each).exists() for each in signs))


async def import_snapshots(core: Core, workspaces: Workspaces, outcome: Outcome) -> None:
    sources = []
    for folder in folders(core.state.home):
        git = await workspaces.git()
        with outcome.attempt(f"{FOLDER}/{folder.name}"):
            sources.append(await _open(git, workspaces, folder, outcome))
    await workspaces.adopt_stores()
    done, total = 0, sum(len(source.snapshots) for source in sources)
    for source in sources:
        unwanted = _past_limits(core, workspaces, source)
        for start in range(0, len(source.snapshots), _BATCH):
            before = outcome.result.checkpoints
            for found in source.snapshots[start : start + _BATCH]:
                outcome.progress(source.workspace.name, done, total)
                with outcome.attempt(found.message_id):
                    if found.message_id in unwanted:
                        raise Refused(
                            "Your limits would drop it at once. Raise retentionDays or "
                            "maxSnapshotsPerWorkspace, and import again."
                        )
                    await _import(core.catalog, source, found, outcome)
                done += 1
            if outcome.result.checkpoints > before:
                core.publish(CheckpointsChanged())
                with outcome.attempt(source.workspace.name):
                    await compact(core, source.workspace, keep_warm=True, hasty=True)
    if total:
        outcome.progress("", total, total)


async def _open(git: Git, workspaces: Workspaces, folder: Path, outcome: Outcome) -> _Source:
    """The tags say what there is. The index only adds exact times, so a broken one loses no snapshot."""
    index, repository = _read_index(folder / "index.json", outcome), Store(git, folder / "git" / ".git")
    root = read_text(folder / "root.txt").strip("\n") or next(
        (each.root for each in index.values() if each.root), ""
    )
    if not os.path.isabs(root) or "\0" in root:
        raise Refused("{path} does not name a workspace on this system.", path=folder / "root.txt")
    tags = await _read_tags(repository)
    snapshots, workspace = [], workspaces.at(root)
    ours = exclusion_by(workspace.policy())
    omissions = await Omissions.of(
        repository, workspace.root, {path for each in index.values() for path in each.skipped}
    )
    for message_id, (commit, seconds) in tags.items():
        indexed = index.pop(message_id, _Indexed(message_id))
        with outcome.attempt(message_id):
            time = milliseconds(indexed.time or seconds)
            snapshots.append(
                _Found(time, message_id, Original(commit, min(time / 1000, seconds), indexed.skipped))
            )
    for message_id in index:
        with outcome.attempt(message_id):
            raise NotFound("The index lists it, but the repository has no such snapshot.")
    rules = [*patterns_in(folder.parent / "exclude.txt"), read_text(repository.path / "info" / "exclude")]
    rules += [*USUAL, await _global_ignores(git)]
    return _Source(
        workspace, Copier(repository, "\n".join(rules).encode(), omissions, ours), sorted(snapshots)
    )


async def _read_tags(repository: Store) -> dict[str, tuple[str, int]]:
    """By message: the commit and its time. Asked for both at once, git gives up at the first lost commit."""
    listing = await repository.run(
        "for-each-ref", "--format=%(objectname) %(refname)", f"{_TAGS}*", long=True
    )
    lines = (line.partition(f" {_TAGS}") for line in listing.decode(errors="replace").split("\n")[:-1])
    commits = {message_id: commit for commit, _, message_id in lines}
    feed = "".join(f"{commit}\n" for commit in commits.values()).encode()
    kinds = await repository.run(
        "cat-file", "--batch-check=%(objectname) %(objecttype)", feed=feed, long=True
    )
    feed = b"".join(line.split()[0] + b"\n" for line in kinds.splitlines() if line.endswith(b" commit"))
    dating = ("rev-list", "--no-walk", "--timestamp", "--stdin")
    dated = (await repository.run(*dating, feed=feed, long=True)).decode().split()
    seconds = dict(zip(dated[1::2], map(int, dated[::2]), strict=True))
    return {message_id: (commit, seconds.get(commit, 0)) for message_id, commit in commits.items()}


def _read_index(path: Path, outcome: Outcome) -> dict[str, _Indexed]:
    index = {}
    with outcome.attempt(path.name):
        content = read_json(path) or []
        # PowerShell writes a list of one as that one.
        for entry in content if isinstance(content, list) else [content]:
            with outcome.attempt(path.name):
                indexed = as_type(entry, _Indexed, path)
                time, indexed.time = indexed.time, None
                index[indexed.id] = indexed
                # Raises for an impossible time, and the rest of the entry still counts.
                indexed.time = milliseconds(time) if time else None
    return index


async def _global_ignores(git: Git) -> str:
    """That plugin ran git with the person's own configuration, and so left these out too."""
    config = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")) / "git"
    paths = [config / "ignore"]
    for file in (config / "config", Path(os.path.expanduser("~/.gitconfig"))):
        with suppress(GitFailed):
            named = await git.run("config", "--file", file, "--get", "core.excludesFile")
            paths.append(Path(os.path.expanduser(os.fsdecode(named.strip()))))
    return "\n".join(map(read_text, paths))


def _is_wanted(ours: Checkpoint | None) -> bool:
    """One that a limit or the person has dropped does not come back. One that failed is made good."""
    return ours is None or (
        ours.state == "failed" and not (ours.reason and ours.reason.code == limits.DROPPED)
    )


def _past_limits(core: Core, workspaces: Workspaces, source: _Source) -> set[str]:
    """The messages whose checkpoints would be dropped as soon as they were imported, never to come back."""
    catalog, workspace = core.catalog, source.workspace
    new = [
        Checkpoint(id=found.message_id, workspace_id=workspace.id, kind="imported", time=found.time)
        for found in source.snapshots
        if _is_wanted(catalog.checkpoints.of_message(found.message_id))
    ]
    ours = limits.droppable(catalog, workspace.id, workspaces.leases.workers(workspace.root))
    candidates = sorted([*ours, *new], key=lambda each: each.rank)
    return {each for _, ids in limits.past_limits(candidates, core.settings.read()) for each in ids}


async def _import(catalog: Catalog, source: _Source, found: _Found, outcome: Outcome) -> None:
    workspace, message_id = source.workspace, found.message_id
    if not _is_wanted(catalog.checkpoints.of_message(message_id)):
        outcome.result.known += 1
        return
    checkpoint = Checkpoint(
        id=new_id(),
        workspace_id=workspace.id,
        kind="imported",
        time=found.time,
        state="ready",
        message_id=message_id,
        held_by=message_id,
    )
    # Taken for each snapshot, so that a message never waits for more than one.
    async with workspace.lock() as locked:
        snapshot = await source.copier.copy(locked, found.original, describe([checkpoint]))
        checkpoint.snapshot_id = snapshot.id
        with catalog.transaction():
            catalog.checkpoints.delete(message_id=message_id, state="failed")
            catalog.checkpoints.put(checkpoint)
    outcome.result.checkpoints += 1
