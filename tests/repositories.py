"""A git repository to work in, and what a person would check of it."""

import os
import re
import subprocess

from tests.folders import git, state_of

ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_EDITOR": "true",
    "GIT_ALLOW_PROTOCOL": "file",
    **{f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")},
}
HISTORY = """
    echo 1 > a; echo 1 > b; git add .; git commit -m first
    git checkout -b side; echo side > a; git commit -am 'on side'; git checkout main
    git config branch.side.remote .; git config branch.side.merge refs/heads/main
    echo main > a; git commit -am 'on main'
    echo old > b; git stash -m older; echo new > b; git stash -m newer
"""


def shell(folder, script, check=True):
    environment = ENVIRONMENT | {"PATH": os.environ["PATH"]}
    command = ["sh", "-ec" if check else "-c", script]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert not (check and done.returncode), done.stderr
    return done.stdout


def make_repository(folder, options=""):
    folder.mkdir(parents=True, exist_ok=True)
    shell(folder, f"git init -b main {options}\n{HISTORY}")


def seen_in(folder):
    """The files, and all that git says. It fails unless the repository is sound."""
    files = {path: each for path, each in state_of(folder).items() if b".git" not in path.split(b"/")}
    if not git(folder, "rev-parse", "--git-dir", check=False):
        return {"files": files}
    shell(folder, "git fsck --no-dangling >&2")
    commands = [
        "--no-optional-locks status --porcelain=v2 --branch",
        "--no-optional-locks status --long",
        "for-each-ref refs/heads refs/tags refs/stash",
        "stash list --date=raw",
        "ls-files --stage -v",
    ]
    said = {command: git(folder, *command.split()).decode() for command in commands}
    # Git takes these words from the reflog.
    said = {
        command: re.sub("HEAD detached .*|Not currently on any branch.", "", text)
        for command, text in said.items()
    }
    upstreams = sorted(git(folder, "config", "--get-regexp", "^branch", check=False).splitlines())
    return said | {"files": files, "upstreams": upstreams}


def summaries(preview):
    return [row.summary.message for row in preview.repository]


def obstacles(preview):
    return {row.summary.message: row.reason.code for row in preview.repository if row.reason}


PRUNE = "git reflog expire --expire=now HEAD $(git rev-parse --symbolic --branches); git gc --prune=now"
COMMIT = "echo $$ >> a; git commit -am 'by the agent'"
MOVES = {
    "add": ("echo 2 > a; echo 2 > new; git add -A", ["2 files staged"]),
    "commit": (f"{COMMIT}; {COMMIT}", ["2 commits on main"]),
    "amend": ("echo 2 > a; git commit -a --amend -m other", ["main rewritten"]),
    "new branch": (f"git checkout -b fix/login; {COMMIT}", ["switched to fix/login", "new branch fix/login"]),
    "checkout": ("git checkout side", ["switched to side"]),
    "detach": ("git checkout HEAD~1", None),
    "stash": ("echo 2 > a; git stash", ["a stash made"]),
    "stash drop": ("git stash drop stash@{1}", ["a stash dropped"]),
    "stash clear": ("git stash clear", ["a stash dropped"] * 2),
    "branch -D": ("git branch -D side", ["branch side deleted"]),
    "branch -m": ("git branch -m side side/x", ["branch side deleted", "new branch side/x"]),
    "tag": ("git tag v1; git tag -a v2 -m two", ["new tag v1", "new tag v2"]),
    "reset --hard": ("git reset --hard HEAD~1", ["1 commit taken off main"]),
    "reset --soft": ("git reset --soft HEAD~1", ["1 commit taken off main"]),
    "merge": ("! git merge side", ["a merge under way", "1 file staged"]),
    "rebase": ("! git rebase side", None),
    "cherry-pick": ("! git cherry-pick side", ["a cherry-pick under way", "1 file staged"]),
    "am": ("! git format-patch -1 --stdout side | git am", ["a series of patches under way"]),
    "rm -rf .git": ("rm -rf .git", ["the repository deleted"]),
    "init anew": ("rm -rf .git; git init; git add .; git commit -m anew", ["the repository replaced"]),
}


async def agent(engine, script, folder=None):
    async with engine.turn() as checkpoint:
        shell(folder or engine.folder, script)
    return checkpoint.id


async def there_and_back(engine, script, folder=None, between="", **choices):
    """Recalls what the agent does, and undoes that. Gives the preview."""
    folder = folder or engine.folder
    earlier, checkpoint = seen_in(folder), await agent(engine, script)
    later = seen_in(folder) if folder.exists() else None
    shell(engine.folder, between, check=False)
    preview = await engine.preview(checkpoint, **{"repository": "auto", "keep_others": "auto"} | choices)
    assert preview.with_repository, preview.repository
    applied = await engine.apply(preview)
    assert seen_in(folder) == earlier
    shell(engine.folder, between, check=False)
    await engine.undo(applied)
    assert (seen_in(folder) if folder.exists() else None) == later
    assert not list(engine.folder.rglob(".takeback-*")) + list(engine.folder.rglob("*.lock"))
    return preview
