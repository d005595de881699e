"""Real mounts. exFAT, which ignores case, needs a loop device and so root or sudo."""

import os
import subprocess
from contextlib import contextmanager

_AS_ROOT = [] if os.geteuid() == 0 else ["sudo"]


@contextmanager
def exfat(scratch):
    image, place = scratch / "exfat.img", scratch / "exfat"
    place.mkdir()
    image.touch()
    os.truncate(image, 256 << 20)
    subprocess.run(["mkfs.exfat", image], check=True, capture_output=True)
    options = f"loop,uid={os.geteuid()},gid={os.getegid()}"
    subprocess.run([*_AS_ROOT, "mount", "-t", "exfat-fuse", "-o", options, image, place], check=True)
    try:
        yield place
    finally:
        subprocess.run([*_AS_ROOT, "umount", "--lazy", place], check=True)
        image.unlink()
