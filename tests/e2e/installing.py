"""What the tests of installing share."""

import os
import subprocess
from pathlib import Path

from dsh_takeback.adapters.profile import PACKAGE_FOLDER

BUILD_SECONDS = 240
# The host's scratch home would hide pip's settings and its cache.
AS_A_USER = {
    "DSH_TAKEBACK_PYTHON": None,
    "PATH": f"{PACKAGE_FOLDER / 'node_modules/.bin'}{os.pathsep}{os.environ['PATH']}",
    "XDG_CONFIG_HOME": os.environ.get("XDG_CONFIG_HOME", str(Path.home() / ".config")),
    "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
}


def run(*command, cwd=None, env=None):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
