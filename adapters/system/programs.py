"""Finding git, and starting and ending programs."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from glob import escape, glob
from itertools import chain
from typing import Any

_GIT_ON_WINDOWS = (
    ("ProgramFiles", "Git/cmd"),
    ("ProgramFiles(x86)", "Git/cmd"),
    ("LOCALAPPDATA", "Programs/Git/cmd"),
    ("USERPROFILE", "scoop/apps/git/current/cmd"),
    ("LOCALAPPDATA", "GitHubDesktop/app-*/resources/app/git/cmd"),
)
_GIT_ELSEWHERE = (
    "/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/home/linuxbrew/.linuxbrew/bin",
    "~/.nix-profile/bin", "/run/current-system/sw/bin", "/usr/bin",
)  # fmt: skip
_INSTALLING_GIT = {
    "/usr/bin/dnf": "sudo dnf install git",
    "/usr/bin/pacman": "sudo pacman -S git",
    "/usr/bin/zypper": "sudo zypper install git",
    "/sbin/apk": "sudo apk add git",
}


def find_git() -> str | None:
    """Not by `shutil.which`, which on Windows looks first in the current folder, where an agent wrote."""
    name = "git.exe" if sys.platform == "win32" else "git"
    for folder in chain(os.get_exec_path(), _usual_folders_of_git()):
        program = os.path.join(folder.strip('"'), name)
        if os.path.isabs(program) and os.path.isfile(program) and os.access(program, os.X_OK):
            return program
    return None


def _usual_folders_of_git() -> Iterator[str]:
    """A desktop app is started with a PATH that may lack them."""
    if sys.platform == "win32":
        import winreg

        for hive in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            with suppress(OSError), winreg.OpenKey(hive, r"Software\GitForWindows") as key:
                yield os.path.join(winreg.QueryValueEx(key, "InstallPath")[0], "cmd")
        for variable, pattern in _GIT_ON_WINDOWS:
            if top := os.environ.get(variable):
                yield from map(os.path.normpath, sorted(glob(f"{escape(top)}/{pattern}"), reverse=True))
    else:
        yield from map(os.path.expanduser, _GIT_ELSEWHERE)


def command_that_installs_git() -> str:
    if sys.platform == "win32":
        return "winget install --id Git.Git"
    elif sys.platform == "darwin":
        return "xcode-select --install"
    else:
        found = (command for program, command in _INSTALLING_GIT.items() if os.path.exists(program))
        return next(found, "sudo apt install git")


def apart() -> dict[str, Any]:
    """Options for a process that a Ctrl+C does not reach, and that opens no window."""
    if sys.platform == "win32":
        # It shares our console if there is one. CREATE_NO_WINDOW would start another for each process.
        hidden = subprocess.STARTUPINFO(
            dwFlags=subprocess.STARTF_USESHOWWINDOW, wShowWindow=subprocess.SW_HIDE
        )
        return {"startupinfo": hidden, "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    else:
        return {"start_new_session": True}


def kill_with_children(pid: int) -> None:
    """Of a process that was started `apart`."""
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.NoSuchProcess):
            top = psutil.Process(pid)
            for process in (top, *top.children(recursive=True)):
                with suppress(psutil.Error):
                    process.kill()
    else:
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)


def give_way(pid: int) -> None:
    """The process gets the processor only when nothing else wants it."""
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.Error):
            psutil.Process(pid).nice(psutil.IDLE_PRIORITY_CLASS)
    else:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, pid, 19)
