"""Each checkpoint is described in its commit's message, from which a lost catalog is rebuilt."""

import os
from collections.abc import Iterable
from contextlib import suppress
from operator import attrgetter
from typing import Literal

import msgspec

from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.store.repository import Store

_DISOWNED = "disowned"
_DESCRIBED_LATER = "described"


class _Described(msgspec.Struct, rename="camel", omit_defaults=True):
    """No session id and no message text."""

    id: str
    kind: Literal["message", "named", "safety", "imported"]
    time: int
    message_id: str | None = None
    label: str | None = None
    held_by: str | None = None
    rank: int = 0


def describe(checkpoints: Iterable[Checkpoint]) -> bytes:
    fields = attrgetter(*_Described.__struct_fields__)
    return msgspec.json.encode([_Described(*fields(checkpoint)) for checkpoint in checkpoints])


def describe_later(store: Store, snapshot_id: SnapshotId, checkpoint: Checkpoint) -> None:
    """For a snapshot that is already stored. A line in a file spares a recall the wait for another commit."""
    with open(store.path / _DESCRIBED_LATER, "ab") as file:
        # The line break comes first, so that a line which a full disk cut short spoils no other.
        file.write(b"\n%s %s" % (snapshot_id.encode(), describe([checkpoint])))


def disown(store: bytes, checkpoint_ids: Iterable[str]) -> None:
    """A commit may describe a checkpoint that then failed or was dropped. It must not come back."""
    with suppress(OSError), open(os.path.join(store, _DISOWNED.encode()), "a") as file:
        file.writelines(f"\n{checkpoint_id}" for checkpoint_id in checkpoint_ids)


async def described_checkpoints(store: Store, workspace_id: str) -> list[Checkpoint]:
    in_commits = await store.descriptions()
    lines = (line.partition(b" ") for line in _read(store, _DESCRIBED_LATER).split(b"\n"))
    later = [(SnapshotId(name.decode(errors="replace")), description) for name, _, description in lines]
    found: dict[str, Checkpoint] = {}
    # A later commit that describes the same checkpoint holds more of it.
    for snapshot_id, description in [*in_commits.items(), *(each for each in later if each[0] in in_commits)]:
        with suppress(msgspec.DecodeError, UnicodeError):
            for each in msgspec.json.decode(description, type=list[_Described]):
                fields = msgspec.structs.asdict(each)
                found[each.id] = Checkpoint(
                    **fields, workspace_id=workspace_id, state="ready", snapshot_id=snapshot_id
                )
    disowned = set(_read(store, _DISOWNED).split())
    return [checkpoint for checkpoint in found.values() if checkpoint.id.encode() not in disowned]


def _read(store: Store, name: str) -> bytes:
    with suppress(FileNotFoundError):
        return (store.path / name).read_bytes()
    return b""
