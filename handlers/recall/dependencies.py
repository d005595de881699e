"""Names, and never runs, the command that brings installed packages in line with a recall's files."""

import os
import re
from typing import NamedTuple

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.recall.plan import Plan
from dsh_takeback.handlers.store.paths import ROOT, absolute, ancestors, child, is_outside, shown


class _Ecosystem(NamedTuple):
    manifest: bytes
    installed: tuple[bytes, ...]
    """Its folders of packages."""
    by_lock: dict[bytes, str]
    without_lock: str
    installs_elsewhere: bool = False


_ECOSYSTEMS = (
    _Ecosystem(
        b"package.json",
        (b"node_modules",),
        {
            b"pnpm-lock.yaml": "pnpm install",
            b"yarn.lock": "yarn install",
            b"bun.lock": "bun install",
            b"bun.lockb": "bun install",
            b"package-lock.json": "npm ci",
            b"npm-shrinkwrap.json": "npm ci",
        },
        "npm install",
    ),
    _Ecosystem(
        b"pyproject.toml",
        (b".venv", b"venv"),
        {
            b"uv.lock": "uv sync",
            b"poetry.lock": "poetry install",
            b"requirements.txt": "pip install -r requirements.txt",
        },
        "pip install -e .",
        installs_elsewhere=True,
    ),
    _Ecosystem(
        b"Gemfile",
        (b"vendor/bundle",),
        {b"Gemfile.lock": "bundle install"},
        "bundle install",
        installs_elsewhere=True,
    ),
    _Ecosystem(b"composer.json", (b"vendor",), {b"composer.lock": "composer install"}, "composer install"),
)
_MORE_REQUIREMENTS = re.compile(rb"requirements[-_.][\w.-]+\.txt")
_MOST_NAMED = 5


def dependency_warnings(root: bytes, plan: Plan) -> list[Notice]:
    present, target = plan.comparison.before, plan.comparison.after

    def will_exist(path: bytes) -> bool:
        change = plan.changes.get(path)
        return bool(change.after) if change else os.path.isfile(absolute(root, path))

    gone = target.left_out.keys() - present.left_out.keys()
    changed = {
        path.rpartition(b"/")[::2]
        for path in (*plan.changes, *(each for each in gone if not os.path.lexists(absolute(root, each))))
    }
    commands: dict[tuple[bytes, str], None] = {}
    for ecosystem in _ECOSYSTEMS:
        names = {ecosystem.manifest, *ecosystem.by_lock, *ecosystem.installed}
        for folder in sorted({folder for folder, name in changed if name in names}):
            # The lock file of a repository of several packages lies above them.
            locks = (
                (place, command)
                for place in dict.fromkeys(
                    [folder, *ancestors(folder), folder if is_outside(folder) else ROOT]
                )
                for name, command in ecosystem.by_lock.items()
                if will_exist(child(place, name))
            )
            if not ((locked := next(locks, None)) or will_exist(child(folder, ecosystem.manifest))):
                continue
            place, command = locked or (folder, ecosystem.without_lock)
            packages = [child(each, name) for each in (folder, place) for name in ecosystem.installed]
            is_left_out = any(path in each.left_out for path in packages for each in (present, target))
            if is_left_out or (locked and ecosystem.installs_elsewhere):
                commands[place, command] = None
    for folder, name in sorted(changed):
        if _MORE_REQUIREMENTS.fullmatch(name) and will_exist(child(folder, name)):
            commands[folder, f"pip install -r {name.decode()}"] = None
    return [_warning(folder, command) for folder, command in list(commands)[:_MOST_NAMED]]


def _warning(folder: bytes, command: str) -> Notice:
    if folder == ROOT:
        return notice(
            "dependencies",
            "Installed packages do not go back. To bring them in line, run: {command}",
            command=command,
        )
    return notice(
        "dependencies",
        "Installed packages do not go back. To bring them in line, run in {folder}: {command}",
        folder=shown(folder),
        command=command,
    )
