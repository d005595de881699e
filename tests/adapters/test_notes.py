import os
from pathlib import Path

from dsh_takeback.adapters import notes
from tests.systems import only_on_linux


@only_on_linux
def test_a_note_is_synced_with_the_folders_that_name_it(tmp_path, monkeypatch):
    synced, fsync = set(), os.fsync
    monkeypatch.setattr(os, "fsync", lambda file: (synced.add(os.fstat(file).st_ino), fsync(file)))
    notes.leave(tmp_path, "one", "Files were put back.")
    [note] = tmp_path.glob("notes/*")
    assert {path.stat().st_ino for path in (note, note.parent, tmp_path)} <= synced
    synced.clear()
    notes.discard(tmp_path, "one")
    assert not note.exists() and note.parent.stat().st_ino in synced


def test_discarding_a_note_takes_what_a_kill_left_half_written(tmp_path, monkeypatch):
    with monkeypatch.context() as killed:
        for owner, step in ((os, "replace"), (Path, "unlink")):
            killed.setattr(owner, step, lambda *arguments, **options: None)
        notes.leave(tmp_path, "one", "secret.txt was put back.")
    assert list(tmp_path.glob("notes/*"))
    notes.discard(tmp_path, "one")
    assert list(tmp_path.glob("notes/*")) == []
