"""Each checkpoint is described in its commit's message, from which a lost catalog is rebuilt."""

import os
from collections.abc import Iterable
from contextlib import suppress
from operator import attrgetter
from typing import Literal

import msgspec

from dsh_takeback.handlers.core.records import Checkpoint
from dsh_takeback.handlers.snapshots.store import Store

_DISOWNED = "disowned"


class _Described(msgspec.Struct, rename="camel", omit_defaults=True):
    """No session id and no message text."""

    id: str
    kind: Literal["message", "named", "safety", "imported"]
    time: int
    message_id: str | None = None
    label: str | None = None
    held_by: str | None = None


def describe(checkpoints: Iterable[Checkpoint]) -> bytes:
    fields = attrgetter(*_Described.__struct_fields__)
    return msgspec.json.encode([_Described(*fields(checkpoint)) for checkpoint in checkpoints])


def disown(store: bytes, checkpoint_ids: Iterable[str]) -> None:
    """A commit may describe a checkpoint that then failed or was dropped. It must not come back."""
    with suppress(OSError), open(os.path.join(store, _DISOWNED.encode()), "a") as file:
        file.writelines(f"{checkpoint_id}\n" for checkpoint_id in checkpoint_ids)


async def described_checkpoints(store: Store, workspace_id: str) -> list[Checkpoint]:
    disowned: set[str] = set()
    with suppress(FileNotFoundError):
        disowned.update((store.path / _DISOWNED).read_text().split())
    found: dict[str, Checkpoint] = {}
    # A later commit that describes the same checkpoint holds more of it.
    for snapshot_id, description in (await store.descriptions()).items():
        for each in msgspec.json.decode(description or b"[]", type=list[_Described]):
            fields = msgspec.structs.asdict(each)
            found[each.id] = Checkpoint(
                **fields, workspace_id=workspace_id, state="ready", snapshot_id=snapshot_id
            )
    return [checkpoint for checkpoint in found.values() if checkpoint.id not in disowned]
