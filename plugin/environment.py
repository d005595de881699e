"""Builds the sidecar's virtual environment: `python environment.py PACKAGE FOLDER FINGERPRINT`.

shim/python.js runs this file with the system's Python, so it imports only the standard library.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import IO

NO_VENV_EXIT_CODE = 3
PIP_TIMEOUT_SECONDS = 15 * 60
SOURCE_FOLDERS = ("adapters", "handlers", "plugin")
SOURCE_FILES = ("pyproject.toml", "package.json", "cordis.patch.yml", "README.md", "LICENSE")


def wait_for_lock(file: IO[bytes]) -> tuple[int, ...]:
    """The system releases this lock when its owner dies. Returns the descriptors that children keep.

    pip shares the lock, so that one which outlives a killed builder never overlaps the next build.
    """
    if sys.platform == "win32":
        import errno
        import msvcrt

        while True:
            try:
                msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
                return ()
            except OSError as failure:
                if failure.errno != errno.EDEADLOCK:  # LK_LOCK gives up after ten seconds
                    raise
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX)
        return (file.fileno(),)


def copy_sources(package: Path, copy: Path) -> None:
    """pip builds in place, and the package folder is not ours to write to."""
    shutil.rmtree(copy, ignore_errors=True)
    for name in SOURCE_FOLDERS:
        shutil.copytree(package / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in SOURCE_FILES:
        shutil.copyfile(package / name, copy / name)


def build(package: Path, folder: Path, fingerprint: str) -> int:
    venv, marker, copy = folder / "venv", folder / "built", folder / "source"
    python = venv / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    with (folder / "lock").open("wb") as lock:
        inherited = wait_for_lock(lock)
        whole = marker.exists() and python.exists()
        if whole and marker.read_text() == fingerprint:
            return 0
        marker.unlink(missing_ok=True)
        if not whole:
            create = [sys.executable, "-I", "-m", "venv", "--clear", str(venv)]
            if subprocess.run(create, pass_fds=inherited).returncode:
                return NO_VENV_EXIT_CODE
        try:
            copy_sources(package, copy)
            pip = [str(python), "-I", "-m", "pip", "--disable-pip-version-check", "--no-input"]
            install = [*pip, "install", "--no-user", str(copy)]
            if subprocess.run(install, pass_fds=inherited, timeout=PIP_TIMEOUT_SECONDS).returncode:
                return 1
        finally:
            shutil.rmtree(copy, ignore_errors=True)
        marker.write_text(fingerprint)
        return 0


if __name__ == "__main__":
    sys.exit(build(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]))
