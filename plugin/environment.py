"""Sets up the sidecar's environment: `python environment.py PACKAGE FOLDER STAMP [UV]`.

shim/python.js runs this file with whatever Python it has found, so it imports only the standard library.

FOLDER gets a virtual environment with a copy of the package's code. The libraries lie beside it, shared by
all environments that need the same ones, so an upgrade that needs no others takes no network.
"""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import threading
import tomllib
import venv
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO

NO_INSTALLER_EXIT_CODE = 3
INSTALL_TIMEOUT_SECONDS = 15 * 60
SOURCES = ("adapters", "handlers", "plugin", "package.json", "cordis.patch.yml")
FOR_THE_COMMAND_LINE = ("rich", "typer")
"""They are about half of the work, so a second installer takes them."""
LIBRARIES = "libraries-"


def wait_for_lock(file: IO[bytes]) -> None:
    """The system releases this lock when its owner dies."""
    if sys.platform == "win32":
        import errno
        import msvcrt

        while True:
            try:
                return msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
            except OSError as failure:
                if failure.errno != errno.EDEADLOCK:  # LK_LOCK gives up after ten seconds
                    raise
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX)


def find_installer(uv: str | None) -> list[str] | None:
    """pip comes first, since only it knows the person's mirror. It can run from the wheel that Python has."""
    wheels = [
        Path(sysconfig.get_path("stdlib"), "ensurepip/_bundled"),
        sysconfig.get_config_var("WHEEL_PKG_DIR"),
    ]
    pips = [["-m", "pip"]] if find_spec("pip") else []
    pips += [[str(wheel / "pip")] for folder in wheels if folder for wheel in Path(folder).glob("pip-*.whl")]
    if pips:
        options = [
            "--disable-pip-version-check",
            "--no-input",
            "--no-user",
            "--no-compile",
            "--prefer-binary",
        ]
        return [sys.executable, "-I", "-u", *pips[0], "install", *options]
    return [uv, "pip", "install", "--python", sys.executable] if uv else None


def install(installer: list[str], requirements: list[str], target: Path, progress: Path) -> None:
    """Each line that it prints is progress. Its complaints, as of a network that is down, are not."""
    with subprocess.Popen(
        [*installer, "--target", str(target), *requirements],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        env=os.environ | {"PIP_REQUIRE_VIRTUALENV": "0"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as process:
        assert process.stdout
        (watchdog := threading.Timer(INSTALL_TIMEOUT_SECONDS, process.kill)).start()
        try:
            for line in process.stdout:
                os.write(sys.stdout.fileno(), line)
                progress.touch()
        finally:
            watchdog.cancel()
    if process.returncode:
        sys.exit(f"{installer[0]} could not install {', '.join(requirements)}")


def provide_libraries(package: Path, top: Path, uv: str | None) -> Path:
    requirements = tomllib.loads((package / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    kind = (sorted(requirements), sysconfig.get_config_var("EXT_SUFFIX"), sysconfig.get_platform())
    libraries = top / f"{LIBRARIES}{hashlib.sha256(repr(kind).encode()).hexdigest()[:12]}"
    if not libraries.exists():
        if not (installer := find_installer(uv)):
            sys.exit(NO_INSTALLER_EXIT_CODE)
        (progress := top / "progress").touch()
        # A new name each time: an installer may have outlived a builder that was killed.
        staging = top / f"{LIBRARIES}new-{os.urandom(4).hex()}"
        command = [each for each in requirements if each.startswith(FOR_THE_COMMAND_LINE)]
        parts = {"sidecar": [each for each in requirements if each not in command], "command": command}
        try:
            with ThreadPoolExecutor() as pool:
                list(pool.map(lambda name: install(installer, parts[name], staging / name, progress), parts))
            staging.rename(libraries)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    return libraries


def make_environment(package: Path, libraries: Path, place: Path) -> None:
    """The code is copied: Python would keep bytecode in the package folder, which is not ours."""
    shutil.rmtree(place, ignore_errors=True)
    # Windows can neither remove nor replace the interpreter of a sidecar that is still running.
    for running in place.glob("Scripts/*.exe"):
        running.rename(running.with_name(f"old-{os.urandom(4).hex()}"))
    venv.create(place, symlinks=sys.platform != "win32")
    site, scripts = (
        Path(sysconfig.get_path(name, "venv", {"base": place, "platbase": place}))
        for name in ("purelib", "scripts")
    )
    for name in SOURCES:
        if (source := package / name).is_dir():
            skipped = shutil.ignore_patterns("__pycache__", "src")
            shutil.copytree(
                source, site / "dsh_takeback" / name, ignore=skipped, copy_function=shutil.copyfile
            )
        else:
            shutil.copyfile(source, site / "dsh_takeback" / name)
    # Relative, because Python 3.12 can read this file in the system's code page.
    lines = (f"{os.path.relpath(part, site)}\n" for part in sorted(libraries.iterdir(), reverse=True))
    (site / "libraries.pth").write_text("".join(lines), "ascii")
    run = "-I -m dsh_takeback.plugin.cli"
    if sys.platform == "win32":
        (scripts / "dsh-takeback.cmd").write_text(f'@"%~dp0python.exe" {run} %*\n', "ascii")
    else:
        script = f'#!/bin/sh\nexec {shlex.quote(str(scripts / "python"))} {run} "$@"\n'
        (scripts / "dsh-takeback").write_bytes(os.fsencode(script))
        (scripts / "dsh-takeback").chmod(0o755)


def remove_unused(top: Path) -> None:
    """The environments of packages that have gone, and the libraries that no other needs."""
    needed = set()
    for built in top.glob("*/built"):
        with suppress(FileNotFoundError):
            package, libraries = (built.parent / "uses").read_text("utf-8").rsplit("\n", 1)
            if Path(package, "package.json").exists():
                needed.add(libraries)
                continue
        built.unlink()
        shutil.rmtree(built.parent, ignore_errors=True)
    for unused in [each for each in top.glob(f"{LIBRARIES}*") if each.name not in needed]:
        # Renamed first, so that what is left of it is not taken for whole.
        with suppress(OSError):
            shutil.rmtree(unused.rename(top / f"{LIBRARIES}old-{os.urandom(4).hex()}"))


def build(package: Path, folder: Path, stamp: str, uv: str | None) -> None:
    built = folder / "built"
    with (folder.parent / "lock").open("ab") as lock:
        wait_for_lock(lock)
        if built.exists() and built.read_text("utf-8") == stamp:
            return  # Another process has done it meanwhile.
        libraries = provide_libraries(package, folder.parent, uv)
        built.unlink(missing_ok=True)
        make_environment(package, libraries, folder / "venv")
        (folder / "uses").write_text(f"{package}\n{libraries.name}", "utf-8")
        built.write_text(stamp, "utf-8")
        remove_unused(folder.parent)


if __name__ == "__main__":
    build(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], next(iter(sys.argv[4:]), None))
