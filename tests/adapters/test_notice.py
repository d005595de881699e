import msgspec

from dsh_takeback.adapters.notice import HostError, Notice, notice


def test_a_notice_or_an_error_given_as_a_value_is_both_text_and_a_cause():
    error = HostError("failed", "No {thing}.", thing="disk")
    for cause in (error, error.notice):
        told = notice("tasks", "{count} stay. {cause}", count=2, cause=cause)
        assert (told.message, told.values) == ("2 stay. No disk.", {"count": "2", "cause": "No disk."})
        assert told.causes == {"cause": error.notice}
        assert msgspec.json.decode(msgspec.json.encode(told), type=Notice) == told


def test_a_notice_without_causes_is_stored_and_read_without_the_field():
    stored = {"code": "failed", "message": "No.", "template": "No.", "values": {}}
    assert msgspec.to_builtins(notice("failed", "No.")) == stored
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(stored), type=Notice) == notice("failed", "No.")
