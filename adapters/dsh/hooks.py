"""Reads what hooks.js forwards."""

import os
from typing import Any

import msgspec

from dsh_takeback.adapters.events import SessionEvent, ToolAboutToRun

_EVENTS = {kind.__name__: kind for kind in SessionEvent.__subclasses__()}


def read_event(fields: dict[str, Any]) -> SessionEvent:
    kind = _EVENTS[fields["type"]]
    if kind is ToolAboutToRun and (path := _written_path(fields["tool"], fields["arguments"])):
        fields["writes"] = os.path.abspath(os.path.join(fields["folder"], path))
    return msgspec.convert(fields, kind)


def _written_path(tool: str, arguments: dict[str, str]) -> str | None:
    match tool:
        case "write" | "edit":
            return arguments.get("file_path")
        case "str_replace_editor" if arguments.get("command") != "view":
            return arguments.get("path")
    return None
