"""The settings in the plugin's row reach only the sidecar, which notes them for the command line."""

from collections.abc import Mapping
from contextlib import suppress

import msgspec

from dsh_takeback.adapters.durable import write_durably
from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.core.state import StateFolder

_FILE = "row-settings.json"


def record_row_settings(state: StateFolder, overrides: Mapping[str, object]) -> None:
    with suppress(Refused):
        if recorded_row_settings(state) == overrides:
            return
    with suppress(OSError):
        write_durably(state.root / _FILE, msgspec.json.encode(overrides))


def recorded_row_settings(state: StateFolder) -> dict[str, object]:
    """Of the profile that was started last."""
    path = state.root / _FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, object])
    except FileNotFoundError:
        return {}
    except (OSError, msgspec.DecodeError) as failure:
        raise Refused("{path} cannot be read: {cause}. Remove it.", path=path, cause=failure) from None
