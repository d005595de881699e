"""A manifest that makes no sense is refused before any of it is used."""

import msgspec
import pytest

from dsh_takeback.handlers.core.errors import NoCheckpoint
from dsh_takeback.handlers.store.manifest import Manifest

SOUND = {"version": 2, "identity": None, "umask": 0o22}


@pytest.mark.parametrize(
    "fields",
    [
        {"bare": [b"../outside"]},
        {"bare": [b"/absolute"]},
        {"bare": [b""]},
        {"modes": {b"\0": 0o100600}},
        {"modes": {b"a": -1}},
        {"modes": {b"a": 0o100600}, "bare": [b"a"]},
        {"umask": 1 << 40},
        {"left_out": {b"a": "no such reason"}},
    ],
    ids=str,
)
def test_nonsense_is_refused(fields):
    with pytest.raises(NoCheckpoint, match="cannot be read"):
        Manifest.decode(msgspec.msgpack.encode(SOUND | fields))


@pytest.mark.parametrize(
    "content", [b"", b"\xc1", b"\x81\xa1\xff\x00", b"\x81\xa1a" + b"\x91" * 100_000], ids=len
)
def test_what_is_no_manifest_is_refused(content):
    with pytest.raises(NoCheckpoint):
        Manifest.decode(content)


def test_odd_names_are_not():
    names = {b"...", b"..a/.b", b"a\n..", b"\xff"}
    assert Manifest.decode(msgspec.msgpack.encode(SOUND | {"bare": names})).bare == names
