"""Mounts this installation in a DSH profile, and tells the shim which interpreter runs it."""

import sys
from pathlib import Path

import msgspec

from dsh_takeback.adapters.durable import write_durably
from dsh_takeback.adapters.profile import PACKAGE_FOLDER, Profile
from dsh_takeback.handlers.core.state import StateFolder


def install(home: Path, profile_name: str) -> Profile:
    profile = Profile(home, profile_name)
    profile.create()
    profile.check()
    # Recorded first: a running DSH may load the plugin as soon as it is mounted.
    record = StateFolder.open(home).root / "interpreters.json"
    interpreters = _recorded(record) | {str(PACKAGE_FOLDER): sys.executable}
    write_durably(record, msgspec.json.format(msgspec.json.encode(interpreters)))
    profile.mount(PACKAGE_FOLDER)
    return profile


def _recorded(record: Path) -> dict[str, str]:
    """shim/python.js reads this file. The shim builds an environment for a package that is not in it."""
    try:
        return msgspec.json.decode(record.read_bytes(), type=dict[str, str])
    except (FileNotFoundError, msgspec.DecodeError):
        return {}
