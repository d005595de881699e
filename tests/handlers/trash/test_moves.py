import json

import pytest

from dsh_takeback.adapters.sessions.protocol import HIDDEN_FILE, Placement
from dsh_takeback.handlers.core.errors import BadRequest
from dsh_takeback.handlers.core.processes import Presence
from dsh_takeback.handlers.core.trash_records import TrashEntry, TrashRecords
from tests.stored_sessions import files_under, locked_by_dsh


def hidden(home):
    return set(json.loads((home.path / "dsh-takeback" / HIDDEN_FILE).read_bytes()))


async def test_delete_takes_subagents_at_every_level_and_never_a_fork(home):
    logs = [home.store("root"), home.subagent("child", of="root"), home.subagent("grandchild", of="child")]
    home.store("fork", parentSession="root", isSeeded=True)
    home.store("fork-of-child", parentSession="child", isSeeded=True)
    home.subagent("child-of-fork", of="fork")
    before = files_under(home.path / "sessions")
    assert await home.change("trash/delete", "root") == {}
    assert hidden(home) == {"root", "child", "grandchild"}
    [item] = (await home.trashed()).values()
    assert (item["title"], item["cwd"], item["members"], item["turns"]) == ("Root", "/srv/shop", 3, 1)
    assert item["bytes"] == sum(log.stat().st_size for log in logs)
    assert await home.change("trash/restore", "root") == {}
    assert (hidden(home), await home.trashed()) == (set(), {})
    assert files_under(home.path / "sessions") == before


async def test_each_session_of_a_request_succeeds_or_fails_alone_and_a_repeat_is_harmless(home):
    home.store("one"), home.store("two"), home.subagent("child", of="two")
    for _ in range(2):
        failed = await home.change("trash/delete", "nobody", "one", "child", "one")
        assert [text.split(":")[0] for text in failed.values()] == ["not-found", "refused"]
        assert list(await home.trashed()) == ["one"]
    assert await home.change("trash/delete", "child", "two") == {}
    assert "Restore the session that started it" in (await home.change("trash/restore", "child"))["child"]
    for _ in range(2):
        assert list(await home.change("trash/restore", "nobody", "one")) == ["nobody"]
        assert list(await home.trashed()) == ["two"]


@pytest.mark.parametrize("operation", ["trash/delete", "trash/restore", "trash/purge", "ghosts/clean"])
async def test_an_id_never_becomes_a_path(home, operation):
    log = home.store("real")
    await home.change("trash/delete", "real")
    ids = [
        "",
        ".",
        "..",
        "../..",
        "real/",
        "./real",
        f"../{log.parent.parent.name}/real",
        str(log.parent),
        "*",
        "a\0",
    ]
    failed = await home.change(operation, *ids)
    assert [failed[one].split(":")[0] for one in ids] == ["not-found"] * len(ids)
    assert log.exists() and list(await home.trashed()) == ["real"]


async def test_a_request_for_too_many_sessions_is_refused(home):
    with pytest.raises(BadRequest, match="20000"):
        await home.api("trash/delete", sessionIds=["s"] * 20_001)


async def test_subagents_that_name_each_other_as_parent_are_one_finite_tree(home):
    home.subagent("a", of="b"), home.subagent("b", of="a")
    survey = await home.app.context.host.sessions.survey()
    assert [member.id for member in survey.tree("a")] == ["a", "b"]


async def test_a_session_that_another_process_has_open_is_not_deleted(home):
    home.store("root")
    with locked_by_dsh(home.subagent("child", of="root").parent):
        assert "another DSH process" in (await home.change("trash/delete", "root"))["root"]
    assert await home.change("trash/delete", "root") == {}


async def test_the_command_line_changes_nothing_while_a_host_runs(home):
    home.store("root")
    host = Presence(home.app.context.state.locks)
    host.announce()
    with pytest.raises(Exception, match="DSH is running"):
        await home.change("trash/delete", "root")
    assert await home.trashed() == {}
    assert (await home.api("trash/preview", sessionId="root"))["messages"][0]["text"] == "Words of root"


async def test_adopting_finds_the_members_on_disk_and_can_be_repeated(home):
    home.store("root"), home.subagent("child", of="root"), home.store("fork", parentSession="root")
    entries = [TrashEntry("root", 5, Placement(), subagent_ids=("fork",)), TrashEntry("gone", 5, Placement())]
    trash = TrashRecords(home.app.context)
    added, skipped = await trash.adopt(home.app.context.host.sessions, entries)
    assert (added, list(skipped), hidden(home)) == (["root"], ["gone"], {"root", "child"})
    assert (await trash.adopt(home.app.context.host.sessions, entries))[0] == []
    assert (await home.trashed())["root"]["deletedAt"] == 5
