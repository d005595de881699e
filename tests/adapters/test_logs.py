import random
import tracemalloc

import pytest
import zstandard

from dsh_takeback.adapters.logs import lines
from dsh_takeback.adapters.logs.lines import UnreadableLog
from dsh_takeback.adapters.logs.reader import latest_remarks, read_header, read_messages, summarise
from dsh_takeback.adapters.notice import HostError
from dsh_takeback.adapters.offline import OfflineHost
from dsh_takeback.adapters.sessions.layout import folder_name, project_key
from tests.stored_sessions import answered, append, compress, line, said, store_session, titled, turn

TALK = [*turn("One?", "First.", "m1"), titled("Old"), *turn("二?", "Second.", "m2"), titled("New")]
BOTH_KINDS = pytest.mark.parametrize("name", ["session.v4.jsonl.zstd", "session.v4.jsonl"])


def latest(log, count=20):
    return [remark.text for remark in latest_remarks(log, count, max_length=200_000)]


@pytest.mark.parametrize("generation", ["session", "session.v3", "session.v4"])
@pytest.mark.parametrize("suffix", [".jsonl", ".jsonl.zstd"])
def test_every_generation_is_read_past_events_that_we_do_not_know(tmp_path, generation, suffix):
    packed = {"type": "text-chunks", "seq0": 3, "time0": 1, "data": {"texts": ["a", "b"]}}
    unknown = {"seq": 9, "type": "from/the-future", "data": None}
    context = said("It is noon.", kind="time-context")
    log = store_session(tmp_path, "/w", [packed, *TALK, unknown, context], id="s", name=generation + suffix)
    summary = summarise(log)
    assert (summary.title, summary.turns, summary.message_ids, summary.blank) == (
        "New",
        2,
        ("m1", "m2"),
        False,
    )
    assert (read_header(log).id, read_header(log).cwd) == ("s", "/w")
    assert [message.text for message in read_messages(log)] == ["One?", "二?"]
    assert latest(log) == ["One?", "First.", "二?", "Second."]
    assert latest(log, 3) == ["First.", "二?", "Second."]


@BOTH_KINDS
def test_a_log_torn_at_any_byte_of_its_last_frame_keeps_all_before_it(tmp_path, name):
    log = store_session(tmp_path, "/w", TALK, name=name)
    whole = log.stat().st_size
    append(log, [answered("Torn off")])
    content = log.read_bytes()
    for size in range(whole, len(content)):
        log.write_bytes(content[:size])
        assert summarise(log).message_ids == ("m1", "m2")
        assert latest(log) == ["One?", "First.", "二?", "Second."]


@pytest.mark.parametrize("seed", range(8))
def test_reading_from_the_end_agrees_with_reading_from_the_start(tmp_path, seed):
    chance = random.Random(seed)
    log = store_session(tmp_path, "/w")
    texts = []
    with log.open("ab") as file:
        for _ in range(30):
            sizes = [chance.choice([1, 40, 70_000]) for _ in range(chance.randint(1, 3))]
            batch = [chance.choice([chance.randbytes(size).hex(), "a" * 2 * size]) for size in sizes]
            options = {"write_checksum": chance.random() < 0.5, "write_content_size": chance.random() < 0.5}
            file.write(zstandard.ZstdCompressor(**options).compress(b"".join(line(said(t)) for t in batch)))
            texts += batch
    assert latest(log, 1000) == [message.text for message in read_messages(log)] == texts
    assert latest(log, 7) == texts[-7:]


@BOTH_KINDS
def test_the_preview_does_not_read_the_middle_of_a_log(tmp_path, name):
    log = store_session(tmp_path, "/w", name=name)
    with log.open("ab") as file:
        file.write(b"not a log\n" * 20)
    append(log, TALK)
    assert latest(log, 2) == ["二?", "Second."]
    for read in (summarise, latest):
        with pytest.raises(UnreadableLog, match="damaged"):
            read(log)


def test_a_plain_log_saved_by_an_editor_reads_the_same(tmp_path):
    log = store_session(tmp_path, "/w", TALK, name="session.jsonl")
    clean = read_header(log), summarise(log), latest(log)
    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert (read_header(log), summarise(log), latest(log)) == clean


def test_half_a_surrogate_pair_does_not_make_a_log_unreadable(tmp_path):
    log = store_session(tmp_path, "/w", [*turn("cut \ud83d"), titled("cut \ud83d")])
    assert (summarise(log).title, latest(log)[0]) == ("cut ?", "cut ?")


def test_a_waiting_prompt_is_content(tmp_path):
    def spliced(**data):
        return {"type": "agent/inbox/spliced", "data": {"target": "next-turn", "start": 0, **data}}

    log = store_session(tmp_path, "/w", [spliced(inserted=[said("Later")["data"]])])
    assert not summarise(log).blank
    append(log, [spliced(inserted=[], removedCount=1)])
    assert summarise(log).blank


@pytest.mark.parametrize("read", [summarise, latest])
@pytest.mark.parametrize(("ending", "limit"), [(b"\n", "frame.*256 MiB"), (b"", "event.*64 MiB")])
def test_a_frame_that_expands_past_the_limit_is_refused_in_bounded_memory(tmp_path, read, ending, limit):
    log = store_session(tmp_path, "/w")
    with log.open("ab") as file, zstandard.ZstdCompressor(1).stream_writer(file, closefd=False) as frame:
        for _ in range(300):
            frame.write(b'{"type":"x","data":"' + b"a" * (1 << 20) + b'"}' + ending)
    tracemalloc.start()
    with pytest.raises(UnreadableLog, match=limit):
        read(log)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (8 << 20 if ending else 80 << 20)


def test_the_limit_is_on_one_frame_and_not_on_the_log(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "MAX_FRAME_BYTES", 150_000)
    log = store_session(tmp_path, "/w")
    with log.open("ab") as file:
        file.write(compress(line(said("a" * 100_000))) * 10)
    assert len(read_messages(log)) == 10


def test_names_are_escaped_as_dsh_escapes_them():
    assert [folder_name(name) for name in ("..", "../a", "a~😀")] == [
        "~002E~002E",
        "..~002Fa",
        "a~007E~D83D~DE00",
    ]
    assert [project_key(cwd) for cwd in ("/", "C:\\a b/项", None)] == [
        "--root--",
        "--C-a~0020b-~9879--",
        "_no-cwd",
    ]


async def test_the_offline_host_reads_the_newest_generation_and_refuses_what_needs_dsh(tmp_path):
    store_session(tmp_path, "/w", turn("Stale"), id="s", name="session.jsonl.zstd")
    store_session(tmp_path, "/w", TALK, id="s", name="session.v4.jsonl.zstd")
    store_session(tmp_path, "/w", turn("Stale"), id="s", name="session.v3.jsonl.zstd")
    host = OfflineHost(tmp_path)
    conversation = await host.conversation("s")
    assert (conversation.cwd, conversation.message_ids) == ("/w", ("m1", "m2"))
    assert [message.text for message in await host.messages("s")] == ["One?", "二?"]
    for session_id in ("nobody", "", ".", "..", "../--w--/s", "s\0", "s" * 9000):
        with pytest.raises(HostError, match="There is no session"):
            await host.conversation(session_id)
    with pytest.raises(HostError, match="needs a running DSH"):
        await host.fork_before("s", "m2")


async def test_a_listing_says_when_it_is_partial(tmp_path):
    sessions = OfflineHost(tmp_path).sessions
    assert (await sessions.listing()).held_message_ids is None
    log = store_session(tmp_path, "/w", TALK, id="s")
    store_session(tmp_path, "/w", turn("Task", message_id="task"), parentSession="s", origin="subagent")
    (log.parent.parent / "empty").mkdir()
    assert (await sessions.listing()).held_message_ids == {"m1", "m2"}
    append(log, turn("Three?", message_id="m3"))
    assert (await sessions.listing()).held_message_ids == {"m1", "m2", "m3"}
    with log.open("ab") as file:
        file.write(b"not a frame")
    listing = await sessions.listing()
    assert listing.held_message_ids is None
    assert "damaged" in listing.gap.message


def with_image(**attachment):
    event = said("Look")
    event["data"]["content"].append({"type": "image", "attachment": {"attachmentId": "a", **attachment}})
    return event


@pytest.mark.parametrize(
    ("read", "event"),
    [
        (summarise, said("Hi", message_id=7)),
        (summarise, said("Hi", message_id="cut \ud83d")),
        (read_messages, said("Hi", message_id=[1])),
        (read_messages, said("Hi") | {"time": "noon"}),
        (read_messages, said("Hi") | {"time": 10**30}),
        (read_messages, with_image(attachmentId=None)),
        (read_messages, with_image(mediaType=1)),
    ],
)
def test_a_field_that_could_not_be_passed_on_is_damage(tmp_path, read, event):
    with pytest.raises(UnreadableLog, match="damaged"):
        read(store_session(tmp_path, "/w", [event]))


@pytest.mark.parametrize(
    "field", [{"cwd": "/cut \ud83d"}, {"parentSession": "\ud83d"}, {"createdAt": 10**30}]
)
def test_a_header_that_could_not_be_passed_on_is_damage(tmp_path, field):
    log = tmp_path / "session.jsonl"
    append(log, [{"type": "session", "id": "s", **field}])
    with pytest.raises(UnreadableLog, match="damaged"):
        read_header(log)
