import os
import shutil

import pytest

from dsh_takeback.adapters.host import Conversation
from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.core.ids import now
from tests.systems import only_on_linux
from tests.trash import archive


async def scan(home):
    return {ghost["id"]: ghost for ghost in (await home.api("ghosts/scan"))["items"]}


async def test_the_scan_finds_each_kind_and_leaves_the_living_alone(home):
    home.store("alive"), home.subagent("child", of="alive"), home.store("fork", parentSession="gone")
    home.store("blank", []), home.store("new", [], createdAt=now())
    orphans = home.subagent("orphan", of="gone"), home.subagent("its-child", of="orphan")
    home.store("junk").write_bytes(b"not zstd")
    with home.store("damaged").open("ab") as log:
        log.write(b"not a frame")
    torn = home.store("torn")
    torn.write_bytes(torn.read_bytes()[:-9])
    for name in ("empty", "being-made"):
        (torn.parents[1] / name).mkdir()
    os.utime(torn.parents[1] / "empty", (0, 0))
    archive(home.path, "alive", "stale")
    ghosts = await scan(home)
    assert {id: ghost["kind"] for id, ghost in ghosts.items()} == {
        "blank": "blank",
        "orphan": "orphan",
        "stale": "stale-record",
        "junk": "unreadable",
        "damaged": "unreadable",
        "empty": "unreadable",
    }
    assert ghosts["orphan"]["bytes"] == sum(log.stat().st_size for log in orphans)
    assert "damaged" in ghosts["junk"]["reason"]["message"]

    before = home.on_disk()
    failed = await home.change("ghosts/clean", *ghosts, "alive", "fork")
    assert failed == {
        "stale": "unavailable: This needs a running DSH. Start it, and do this on its page.",
        "alive": "not-found: alive is not a ghost.",
        "fork": "not-found: fork is not a ghost.",
    }
    assert (home.on_disk(), list(await scan(home))) == (before, ["stale"])
    assert await home.change("trash/purge", *await home.trashed()) == {}
    assert home.on_disk() == {"alive", "child", "fork", "new", "torn", "being-made"}


async def test_cleaning_a_copy_never_takes_the_real_session(home):
    one, two = home.store("one").parent, home.store("two").parent
    shutil.copytree(one, one.with_name("one.bak"))
    shutil.copytree(two, two.parents[1] / ".trash" / "two")
    ghosts = await scan(home)
    assert {id: ghost["cleanable"] for id, ghost in ghosts.items()} == {"one.bak": False, "two": False}
    failed = await home.change("ghosts/clean", "one.bak", "two")
    assert "one.bak" in failed["one.bak"] and ".trash" in failed["two"]
    assert await home.trashed() == {}


@only_on_linux
async def test_nothing_counts_as_gone_while_a_folder_cannot_be_seen(home, tmp_path):
    home.subagent("child", of="elsewhere")
    archive(home.path, "elsewhere")
    (home.path / "sessions/--unplugged--").symlink_to(tmp_path / "unplugged")
    answer = await home.api("ghosts/scan")
    assert answer["items"] == [] and "--unplugged--" in answer["warnings"][0]["message"]


async def test_a_new_home_has_no_ghosts_and_broken_records_do_not_stop_the_scan(home):
    assert await home.api("ghosts/scan") == {"items": [], "warnings": []}
    home.store("blank", [])
    archive(home.path)
    (home.path / "storages/workspace.json").write_text("{")
    answer = await home.api("ghosts/scan")
    assert [ghost["id"] for ghost in answer["items"]] == ["blank"]
    assert "workspace.json" in answer["warnings"][0]["message"]


async def test_a_session_in_which_only_a_checkpoint_was_taken_is_no_ghost(home, workspace):
    home.store("marked", []), home.store("blank", [])
    conversation = Conversation("marked", str(workspace), ())
    await home.app.recall.take_named(home.app.workspaces.at(str(workspace)), "x", conversation)
    assert list(await scan(home)) == ["blank"]
    assert list(await home.change("ghosts/clean", "marked", "blank")) == ["marked"]


async def test_beside_a_database_of_sessions_nothing_is_a_ghost_or_is_purged(home):
    log = home.store("imported")
    (log.parents[1] / "only-a-lock").mkdir()
    os.utime(log.parents[1] / "only-a-lock", (0, 0))
    assert list(await scan(home)) == ["only-a-lock"]
    assert await home.change("trash/delete", "imported") == {}
    (log.parents[2] / ".segments/sessions.sqlite.session-locks").mkdir(parents=True)
    assert await scan(home) == {}
    assert (await home.api("trash/list"))["purgeOff"]["code"] == "session-storage"
    with pytest.raises(Refused, match="only DSH can read"):
        await home.change("trash/delete", "only-a-lock")
    assert "in the database" in (await home.change("trash/purge", "imported"))["imported"]
    assert log.exists()


async def test_a_log_of_a_newer_format_is_no_ghost(home):
    home.store("newer", name="session.v5.jsonl.zstd").write_bytes(b"not known")
    assert await scan(home) == {}
