"""Which tests run on which system, and what differs there."""

import shutil
import stat
import sys

import pytest

from tests.support.runtimes import CURRENT

WINDOWS = sys.platform == "win32"

only_on_linux = pytest.mark.linux
"""It needs what Windows or Wine lacks: links, modes, signals, mounts, inotify, a shell, or odd names."""
only_on_windows = pytest.mark.windows
_FIXTURES_OF_LINUX = {"exfat_disk", "open_page"}


def runs_here(item):
    if not WINDOWS:
        return not item.get_closest_marker("windows")
    given = item.callspec.params if hasattr(item, "callspec") else {}
    has_hint, is_other_host = given.get("engine") is True, given.get("host_version", CURRENT) != CURRENT
    return not (
        item.get_closest_marker("linux")
        or has_hint
        or is_other_host
        or _FIXTURES_OF_LINUX & {*item.fixturenames}
    )


def as_on_windows(state):
    """Without links, and with the one permission that there is: to write a file."""
    return {
        path: (
            stat.S_IFDIR | 0o777 if stat.S_ISDIR(mode) else stat.S_IFREG | (0o666 if mode & 0o200 else 0o444),
            content,
        )
        for path, (mode, content) in state.items()
        if not stat.S_ISLNK(mode)
    }


def hiding(*patterns):
    """The start of a command that finds none of these programs in the system's own folders.

    Each such folder is replaced by one with links to the rest, since a mount on a link would hide its target.
    """
    script = """
        mount -t tmpfs none /dev/shm
        for top in /usr/local/bin /usr/bin; do
            rest=/dev/shm/hiding$top
            mkdir -p $rest $rest-whole
            mount --bind $top $rest-whole
            mount -t tmpfs none $rest
            find $rest-whole/ -maxdepth 1 -type l -exec cp -P -t $rest {} +
            find $rest-whole/ -maxdepth 1 -type f -exec ln -s -t $rest {} +
            (cd $rest; rm -f $1)
            mount --bind $rest $top
        done
        PATH=$2
        shift 2
        exec "$@"
    """
    inside = [shutil.which("unshare"), "--map-root-user", "--mount", "/bin/sh", "-ec"]
    return [*inside, f'set -- "$0" "$PATH" "$@"; PATH=/usr/bin:/bin; {script}', " ".join(patterns)]
