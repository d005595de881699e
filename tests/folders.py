"""Making folders, and reading them back without any of the product's code."""

import os
import stat
import subprocess


def write_files(root, files):
    for name, content in files.items():
        path = root / os.fsdecode(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def state_of(root):
    """{path: (mode, content)} of all that is below `root`. A link's content is its target."""
    found, pending = {}, [b""]
    while pending:
        folder = pending.pop()
        for name in os.listdir(os.path.join(bytes(root), folder)):
            path = folder + b"/" + name if folder else name
            location = os.path.join(bytes(root), path)
            mode, content = os.lstat(location).st_mode, None
            if stat.S_ISDIR(mode):
                pending.append(path)
            elif stat.S_ISLNK(mode):
                content = os.readlink(location)
            elif stat.S_ISREG(mode):
                with open(location, "rb") as file:
                    content = file.read()
            found[path] = (mode, content)
    return found


def git(folder, *arguments, **options):
    environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *arguments]
    options = {"check": True} | options
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, **options).stdout
