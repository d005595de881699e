"""Workspaces to measure on. The same arguments give the same tree."""

import functools
import hashlib
import os
import random
import shutil
import subprocess
import sysconfig
from pathlib import Path

GIT_ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    **{f"GIT_{role}_{part}": "bench" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")},
}


def git(folder, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=folder, env=GIT_ENVIRONMENT)


@functools.cache
def source_text():
    """Real code, so that it compresses as a project's would."""
    return b"".join(path.read_bytes() for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")))


def write_files(folder, names, max_bytes):
    """About 6 KB a file on average, if `max_bytes` allows."""
    sizes, text = random.Random(len(names)), source_text()
    for parent in {(folder / name).parent for name in names}:
        parent.mkdir(parents=True, exist_ok=True)
    for name in names:
        size = min(int(sizes.lognormvariate(8, 1.2)), max_bytes)
        start = sizes.randrange(len(text) - size)
        (folder / name).write_bytes(f"# {name}\n".encode() + text[start : start + size])
    return names


def generate(folder, count, *, max_bytes=None):
    """Six files a folder, four levels deep. Past 20,000 files they are cut to 2 KB. Returns their names."""
    names = [f"pkg{i // 1800}/lib{i // 120 % 15}/part{i // 6 % 20}/file{i}.py" for i in range(count)]
    return write_files(folder, names, max_bytes or (2048 if count > 20_000 else 1 << 20))


def write_random(path, megabytes):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(os.urandom(1 << 20) for _ in range(megabytes))


def commit_all(folder):
    """Make it a clean, packed repository. The low threshold sends blobs straight to one pack."""
    git(folder, "init", "--quiet")
    git(folder, "-c", "core.bigFileThreshold=1", "-c", "core.compression=1", "add", "--all")
    git(folder, "-c", "gc.auto=0", "commit", "--quiet", "--message", "Project")


def project(folder, count):
    names = generate(folder, count)
    commit_all(folder)
    return names


def copy(source, folder):
    shutil.copytree(source, folder, symlinks=True)
    if (folder / ".git").exists():
        git(folder, "update-index", "-q", "--refresh")
    return folder


def choose(names, count, seed):
    return random.Random(seed).sample(names, min(count, len(names)))


def edit(folder, names, count, seed):
    """Append a line to the files that `choose` gives. Returns their names."""
    chosen = choose(names, count, seed)
    for name in chosen:
        with (folder / name).open("ab") as file:
            file.write(f"\n# edit {seed}\n".encode())
    return chosen


def names_in(folder):
    """Regular files outside `.git`."""
    names = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        paths = (os.path.join(parent, name) for name in files)
        names += [os.path.relpath(path, folder) for path in paths if not os.path.islink(path)]
    return sorted(names)


def digests(folder, names=None):
    def digest(name):
        with (folder / name).open("rb") as file:
            return hashlib.file_digest(file, "sha1").digest()

    return {name: digest(name) for name in (names_in(folder) if names is None else names)}


def empty(folder):
    """Remove everything but `.git`."""
    for path in folder.iterdir():
        if path.name != ".git":
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
