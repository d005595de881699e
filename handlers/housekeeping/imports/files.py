"""Reads another plugin's files, whatever shell or editor saved them."""

import json
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.core.settings import decode_text

Time = float | datetime
"""Milliseconds since the epoch, or ISO 8601."""

_MAX_BYTES = 64 << 20
_YEAR_5138_MS = 1e14
_YEAR_1973_MS = 1e11
"""A time before this is in seconds. Taken as it is, any retention would remove the item at once."""


def read_text(path: Path) -> str:
    """Empty if there is no such file."""
    if not path.is_file():
        return ""
    if path.stat().st_size > _MAX_BYTES:
        raise Refused("{path} is larger than 64 MiB.", path=path)
    return decode_text(path, path.read_bytes())


def read_json(path: Path) -> object:
    """None if there is no such file."""
    try:
        return json.loads(read_text(path)) if path.exists() else None
    except json.JSONDecodeError as failure:
        raise Refused(
            "{path}, line {line}: {cause}", path=path, line=failure.lineno, cause=failure.msg
        ) from None
    except (ValueError, RecursionError) as failure:
        raise Refused("{path}: {cause}", path=path, cause=failure) from None


def as_type[T](value: object, kind: type[T], path: Path) -> T:
    try:
        converted = msgspec.convert(value, kind, strict=False)
        # JSON can hold half of a surrogate pair, which nothing else can.
        msgspec.json.encode(converted)
    except (msgspec.ValidationError, UnicodeError) as failure:
        raise Refused("{path}: {cause}", path=path, cause=failure) from None
    return converted


def milliseconds(time: float | datetime) -> int:
    if isinstance(time, datetime):
        found = time.replace(tzinfo=time.tzinfo or UTC).timestamp() * 1000
    else:
        found = time * 1000 if time < _YEAR_1973_MS else time
    if not 0 <= found < _YEAR_5138_MS:
        raise Refused("{time} is not a plausible time.", time=time)
    return int(found)
