"""Reads what hooks.js forwards."""

import os
from typing import Any

import msgspec

from dsh_takeback.adapters.dsh.tools import effect_of, patched_paths, written_path
from dsh_takeback.adapters.events import SessionEvent, ToolEvent

_EVENTS = {kind.__name__: kind for base in (SessionEvent, ToolEvent) for kind in base.__subclasses__()}


def read_event(fields: dict[str, Any]) -> SessionEvent:
    kind = _EVENTS[fields["type"]]
    if issubclass(kind, ToolEvent):
        tool, arguments = fields["tool"], fields["arguments"]
        fields["effect"] = effect_of(tool, arguments)
        # From 0.2.3 on a single call can run on another machine, whose paths mean nothing here.
        if fields.get("is_local", True):
            path = written_path(tool, arguments)
            fields["writes"] = _placed(path, fields) if path else None
            fields["mentions"] = [_placed(each, fields) for each in patched_paths(tool, arguments)]
    return msgspec.convert(fields, kind)


def _placed(path: str, fields: dict[str, Any]) -> str:
    return os.path.abspath(os.path.join(str(fields["folder"]), path))
