"""Where to cut a log so that the model sees exactly what came before a message."""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from dsh_takeback.adapters.notice import HostError


class Landmark(msgspec.Struct, frozen=True, rename="camel"):
    """The start of a turn, either end of a step, a change to the inbox, a person's message or our note."""

    type: str
    seq: int
    turn: int | None = None
    step: int | None = None
    message_id: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Cut:
    seq: int
    """The last event that is kept."""
    kept: tuple[str, ...]
    """The person's messages up to there."""
    open_turn: int | None = None
    open_step: int | None = None
    note: str | None = None
    """Our note to the model that came with the message. It is cut off with it, yet still true."""


def cut_before(outline: Iterable[Landmark], message_id: str) -> Cut:
    kept: list[str] = []
    inbox_changes: set[int] = set()
    turn = step = note = None
    seq, open_turn, open_step = 0, None, None
    for landmark in sorted(outline, key=lambda landmark: landmark.seq):
        match landmark.type:
            case "agent/inbox/spliced":
                inbox_changes.add(landmark.seq)
            case "turn/start":
                # Not the previous turn's end: a title or a compaction can lie between two turns.
                turn, seq, open_turn, open_step = landmark.turn, landmark.seq - 1, None, None
                while seq > 0 and seq in inbox_changes:
                    seq -= 1
            case "step/start":
                step, note = landmark.step, None
            case "step/end":
                seq, open_turn, open_step = landmark.seq, turn, None
            case _ if landmark.note:
                note = landmark.note
            case _ if landmark.message_id == message_id:
                return Cut(seq, tuple(kept), open_turn, open_step, note)
            case _ if landmark.message_id:
                kept.append(landmark.message_id)
                seq, open_turn, open_step, note = landmark.seq, turn, step, None
    raise HostError("not-found", "The session has no message {id}.", id=message_id)
