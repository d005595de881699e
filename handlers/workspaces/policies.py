"""What a workspace's snapshots leave out and take in, by the settings and where its sessions have moved."""

import os
import re
import sys
from typing import NamedTuple

from dsh_takeback.handlers.core.catalog import VISITED, Catalog
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.core.ids import DAY_MS, HOUR_MS, now
from dsh_takeback.handlers.scan.ignore import exact_pattern
from dsh_takeback.handlers.scan.mounts import mounts_in
from dsh_takeback.handlers.scan.policy import Load, Policy, is_repository_name
from dsh_takeback.handlers.store.locations import StoreRoots
from dsh_takeback.handlers.store.paths import absolute, as_outside, at_or_below, is_outside, relative, shown

_HOST_FOLDERS = ("sessions", "storages", "attachments")
_NO_FILES = (b"/proc", b"/sys", b"/dev")
_PACKAGES = "node_modules/"
_SEPARATOR = re.compile(r'(^"/.*)|\\(?![\[\] #!])', re.MULTILINE)
"""A backslash that escapes nothing which a name on Windows can hold, outside a quoted line."""
_WITH_DRIVE = re.compile(r'^(!?)"?([A-Za-z]:[\\/][^"\r\n]*).*', re.MULTILINE)


class Visit(NamedTuple):
    time: int
    worker: str


def visited_folders(catalog: Catalog, workspace_id: str) -> dict[bytes, Visit]:
    """Those that sessions have moved to, and that would not be covered otherwise. A day unused ends that."""
    visits = {
        path: Visit(*visit) for path, visit in (catalog.fact(VISITED) or {}).get(workspace_id, {}).items()
    }
    return {path: visit for path, visit in visits.items() if now() - visit.time < DAY_MS}


def note_visit(catalog: Catalog, workspace_id: str, path: bytes, worker: str = "") -> bool:
    """Whether it is new."""
    visits = visited_folders(catalog, workspace_id)
    known = visits.get(path)
    if not known or worker not in ("", known.worker) or now() - known.time > HOUR_MS:
        visits[path] = Visit(now(), worker or (known.worker if known else ""))
        with catalog.transaction(durable=False):
            catalog.set_fact(VISITED, (catalog.fact(VISITED) or {}) | {workspace_id: visits})
    return known is None


def policy_of(core: Core, stores: StoreRoots, root: bytes, workspace_id: str) -> Policy:
    settings, state = core.settings.read(), core.state
    ours = [state.root, *stores.all(), *(state.home / name for name in _HOST_FOLDERS)]
    if root == bytes(state.home) or any(root == bytes(path) or relative(bytes(path), root) for path in ours):
        raise Refused("{workspace} holds DSH's own data, so it gets no checkpoints.", workspace=shown(root))
    in_repository = any(map(is_repository_name, root.split(os.sep.encode())))
    if in_repository and not os.path.lexists(absolute(root, b".git")):
        raise Refused(
            "{workspace} is a repository's own data, so it gets no checkpoints.", workspace=shown(root)
        )
    places = [bytes(path) for path in [state.home, *ours]]
    protected = {*(relative(root, place) for place in places), *map(as_outside, [root, *places]), *_NO_FILES}
    visited = visited_folders(core.catalog, workspace_id)
    asked = (os.path.realpath(os.path.expanduser(each.encode())) for each in settings.always_cover)
    covered = {*(relative(root, each) for each in asked), *(path for path in visited if not is_outside(path))}
    elsewhere = list(filter(is_outside, visited))
    roots = tuple(sorted(set(at_or_below(elsewhere, elsewhere).values())))
    base = [pattern for pattern in settings.base_excludes if pattern != _PACKAGES]
    return Policy(
        _with_absolute_patterns("\n".join([*base, core.settings.exclude_text()]), root).encode(),
        tuple(sorted(path for path in protected if path)),
        settings.max_file_bytes,
        settings.max_workspace_files,
        settings.max_workspace_bytes,
        mounts_in(root, roots),
        room={
            "data": Load(settings.max_ignored_files, settings.max_ignored_bytes),
            "covered": Load(settings.max_workspace_files, settings.max_workspace_bytes),
        },
        build_folders=tuple(name.rstrip("/").encode() for name in settings.rebuildable_folders),
        leaves_packages=_PACKAGES in settings.base_excludes,
        covered=tuple(sorted(path for path in covered if path)),
        roots=roots,
        max_repository_bytes=settings.max_repository_bytes,
    )


def _with_absolute_patterns(patterns: str, root: bytes) -> str:
    """One that begins with the workspace's own path is about this workspace alone."""
    if sys.platform == "win32":
        patterns = _SEPARATOR.sub(lambda match: match[1] or "/", _WITH_DRIVE.sub(_as_pattern, patterns))
    own = as_outside(root)[1:]
    escaped, quoted = exact_pattern(own).removesuffix('"'), '"' + exact_pattern(own + b"\n")[1:-5]
    for prefix in dict.fromkeys([escaped, quoted, "/" + own.decode(errors="replace")]):
        if prefix in patterns:
            start = '"/' if prefix.startswith('"') else "/"
            patterns = re.sub(f"(?m)^(!?){re.escape(prefix)}/(.+)", rf"\g<0>\n\1{start}\2", patterns)
    return patterns


def _as_pattern(line: re.Match[str]) -> str:
    """A path as Windows writes it: with either slash, in any case, and in quotes if Explorer copied it."""
    location = os.fsencode(line[2].rstrip())
    path = as_outside(location if b"*" in location else os.path.realpath(location))
    return (
        line[1] + path.decode(errors="replace").replace("[", "\\[") + "/" * location.endswith((b"/", b"\\"))
    )
