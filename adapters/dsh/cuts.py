"""Where to cut a log so that the model sees exactly what came before a message or a step."""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from dsh_takeback.adapters.notice import HostError


class Landmark(msgspec.Struct, frozen=True, rename="camel"):
    """The start of a turn, either end of a step, a change to the inbox, or any message."""

    type: str
    seq: int
    turn: int | None = None
    step: int | None = None
    message_id: str | None = None
    """If the person sent it."""
    step_id: str | None = None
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


def cut_before(outline: Iterable[Landmark], wanted: str) -> Cut:
    """`wanted` is the id of a message or of a step."""
    kept: list[str] = []
    inbox_changes: set[int] = set()
    turn = step = note = None
    # The last event before the next message, with the turn and step that are open there; and before a step.
    end: tuple[int, int | None, int | None] = (0, None, None)
    end_of_prompts = end
    for landmark in sorted(outline, key=lambda landmark: landmark.seq):
        match landmark.type:
            case "agent/inbox/spliced":
                inbox_changes.add(landmark.seq)
            case "turn/start":
                # Not the previous turn's end: a title or a compaction can lie between two turns.
                turn, seq = landmark.turn, landmark.seq - 1
                while seq > 0 and seq in inbox_changes:
                    seq -= 1
                end = end_of_prompts = (seq, None, None)
            case "step/start":
                step, note = landmark.step, None
            case "step/end":
                end = end_of_prompts = (landmark.seq, turn, None)
                step = None
            case "assistant/message" if landmark.step_id == wanted:
                return Cut(end_of_prompts[0], tuple(kept), *end_of_prompts[1:])
            case "user/message" if landmark.message_id == wanted:
                return Cut(end[0], tuple(kept), *end[1:], note)
            case "user/message":
                note = landmark.note or note
                # What a compaction or a command adds between steps belongs to none.
                if step is not None:
                    end_of_prompts = (landmark.seq, turn, step)
                if landmark.message_id:
                    kept.append(landmark.message_id)
                    end, note = (landmark.seq, turn, step), None
    raise HostError("not-found", "The session has no message {id}.", id=wanted)
