"""Reads what hooks.js forwards."""

import os
from typing import Any

import msgspec

from dsh_takeback.adapters.dsh.tools import effect_of, written_path
from dsh_takeback.adapters.events import SessionEvent, ToolEvent

_EVENTS = {kind.__name__: kind for base in (SessionEvent, ToolEvent) for kind in base.__subclasses__()}


def read_event(fields: dict[str, Any]) -> SessionEvent:
    kind = _EVENTS[fields["type"]]
    if issubclass(kind, ToolEvent):
        tool, arguments = fields["tool"], fields["arguments"]
        fields["effect"] = effect_of(tool, arguments)
        if path := written_path(tool, arguments):
            fields["writes"] = os.path.abspath(os.path.join(fields["folder"], path))
    return msgspec.convert(fields, kind)
