"""Real mounts. exFAT, which ignores case, needs a loop device and so root or sudo."""

import os
import subprocess
from contextlib import contextmanager


def _as_root(*command):
    subprocess.run([*["sudo"] * (os.geteuid() != 0), *command], check=True)


def _mount(place):
    options = f"loop,uid={os.geteuid()},gid={os.getegid()}"
    _as_root("mount", "-t", "exfat-fuse", "-o", options, place.with_suffix(".img"), place)


@contextmanager
def exfat(scratch):
    image, place = scratch / "exfat.img", scratch / "exfat"
    place.mkdir()
    image.touch()
    os.truncate(image, 256 << 20)
    subprocess.run(["mkfs.exfat", image], check=True, capture_output=True)
    _mount(place)
    try:
        yield place
    finally:
        _as_root("umount", "--lazy", place)
        image.unlink()


def mount_again(place):
    _as_root("sync", "--file-system", place)
    _as_root("umount", place)
    _mount(place)
