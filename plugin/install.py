"""Mounts this installation in a DSH profile, and tells the shim which interpreter runs it."""

import shutil
import sys
from pathlib import Path

import msgspec

from dsh_takeback.adapters.durable import write_durably
from dsh_takeback.adapters.profile import PACKAGE_FOLDER, Profile
from dsh_takeback.handlers.core.state import StateFolder

# Each file of the package that stands in the profile, and the file of this installation that it is a copy of.
_FORWARDING_PACKAGE = {
    "package.json": "package.json",
    "cordis.patch.yml": "cordis.patch.yml",
    "plugin/client/client.js": "plugin/client/client.js",
    "plugin/shim/index.js": "plugin/forward.js",
}


def install(home: Path, profile_name: str) -> Profile:
    profile = Profile(home, profile_name)
    profile.create()
    profile.check()
    # Recorded first: a running DSH may load the plugin as soon as it is mounted.
    record = StateFolder.open(home).root / "interpreters.json"
    interpreters = _recorded(record) | {str(PACKAGE_FOLDER): sys.executable}
    write_durably(record, msgspec.json.format(msgspec.json.encode(interpreters)))
    package = _forwarding_package(profile)
    for name, source in _FORWARDING_PACKAGE.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        write_durably(package / name, (PACKAGE_FOLDER / source).read_bytes())
    write_durably(package / "installation.url", f"{PACKAGE_FOLDER.as_uri()}/".encode())
    profile.mount(package)
    return profile


def uninstall(profile: Profile) -> bool:
    """Returns whether the plugin was in this profile. The store is not touched."""
    removed = profile.unmount()
    shutil.rmtree(_forwarding_package(profile), ignore_errors=True)
    return removed


def _forwarding_package(profile: Profile) -> Path:
    return profile.folder / ".dsh-takeback"


def _recorded(record: Path) -> dict[str, str]:
    """shim/python.js reads this file. The shim builds an environment for a package that is not in it."""
    try:
        return msgspec.json.decode(record.read_bytes(), type=dict[str, str])
    except (FileNotFoundError, msgspec.DecodeError):
        return {}
