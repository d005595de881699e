import pytest

from dsh_takeback.adapters.dsh.cuts import Cut, Landmark, cut_before
from dsh_takeback.adapters.notice import HostError

INBOX = "agent/inbox/spliced"
# Gaps in seq stand for events that are no marks: settings at 0-2, and a late title at 23.
OUTLINE = [
    Landmark(INBOX, 3),
    Landmark("turn/start", 4, turn=1),
    Landmark(INBOX, 5),
    Landmark("step/start", 6, turn=1, step=1),
    Landmark("user/message", 7, message_id="opening"),
    Landmark("user/message", 8),
    Landmark("assistant/message", 9, step_id="first step"),
    Landmark(INBOX, 10),
    Landmark(INBOX, 11),
    Landmark("step/end", 13, turn=1, step=1),
    Landmark(INBOX, 14),
    Landmark("step/start", 15, turn=1, step=2),
    Landmark("user/message", 16, message_id="steer one"),
    Landmark("user/message", 17, message_id="steer two"),
    Landmark("assistant/message", 18, step_id="steered step"),
    Landmark("step/end", 21, turn=1, step=2),
    Landmark(INBOX, 24),
    Landmark("turn/start", 25, turn=2),
    Landmark("step/start", 27, turn=2, step=1),
    Landmark("user/message", 29, message_id="next turn"),
    Landmark("step/end", 32, turn=2, step=1),
    Landmark("step/start", 33, turn=2, step=2),
    Landmark("assistant/message", 34, step_id="later step"),
]


@pytest.mark.parametrize(
    ("message", "cut"),
    [
        ("opening", Cut(2, ())),
        ("first step", Cut(8, ("opening",), open_turn=1, open_step=1)),
        ("steered step", Cut(17, ("opening", "steer one", "steer two"), open_turn=1, open_step=2)),
        ("later step", Cut(32, ("opening", "steer one", "steer two", "next turn"), open_turn=2)),
        ("steer one", Cut(13, ("opening",), open_turn=1)),
        ("steer two", Cut(16, ("opening", "steer one"), open_turn=1, open_step=2)),
        ("next turn", Cut(23, ("opening", "steer one", "steer two"))),
    ],
)
def test_the_cut_keeps_all_that_came_before_the_message(message, cut):
    assert cut_before(reversed(OUTLINE), message) == cut


def test_a_log_that_begins_with_the_inbox_keeps_one_event():
    outline = [
        Landmark(INBOX, 0),
        Landmark("turn/start", 1, turn=1),
        Landmark("user/message", 4, message_id="first"),
    ]
    assert cut_before(outline, "first") == Cut(0, ())


def test_an_unknown_message_is_not_found():
    with pytest.raises(HostError) as failure:
        cut_before(OUTLINE, "other")
    assert failure.value.notice.code == "not-found"
