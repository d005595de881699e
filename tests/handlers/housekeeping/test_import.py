"""Moving over from dsh-recall-plugin and dsh-session-recycle."""

import json
import os
import shutil
import time

import pytest

from dsh_takeback.handlers.core.events import Progress
from tests.engine import actions, reasons
from tests.folders import git, state_of, write_files
from tests.other_plugins import RecallPlugin, recycle
from tests.stored_sessions import store_session, turn
from tests.systems import only_on_linux


@pytest.fixture
def source(home, workspace):
    return RecallPlugin(home, workspace)


def checkpoint_of(keeper, message_id):
    return keeper.context.catalog.checkpoints.of_message(message_id)


def skipped(report):
    return {each["item"]: each["reason"]["message"] for each in report["skipped"]}


@only_on_linux
async def test_every_snapshot_restores_after_the_source_is_gone_and_the_source_was_only_read(
    keeper, source, workspace
):
    write_files(
        workspace, {"a": "one", "swap/inner": "x", b'odd \xff\n"name': "y", "big": os.urandom(3 << 20)}
    )
    states = [state_of(workspace)]
    source.snapshot("m0")
    shutil.rmtree(workspace / "swap")
    write_files(workspace, {"a": "two\r\n", "swap": "now a file", "run": "#!/bin/sh"})
    (workspace / "run").chmod(0o755)
    (workspace / "link").symlink_to("a")
    states.append(state_of(workspace))
    source.snapshot("m1")
    (workspace / "swap").unlink()
    write_files(workspace, {"swap/again": "z"})
    states.append(state_of(workspace))
    source.snapshot("m2")
    untouched = state_of(source.top)
    assert await keeper.call("import/run") == {"checkpoints": 3, "sessions": 0, "known": 0, "skipped": []}
    assert state_of(source.top) == untouched
    assert Progress("import", "", 3, 3) in keeper.events
    shutil.rmtree(source.top)
    await keeper.clean()
    for number in (0, 2, 1):
        await keeper.restore(checkpoint_of(keeper, f"m{number}").id)
        assert state_of(workspace) == states[number]
    assert checkpoint_of(keeper, "m1").time == source.index[1]["time"]


@only_on_linux
async def test_a_restore_never_deletes_what_the_source_may_have_left_out(
    keeper, source, workspace, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    write_files(tmp_path, {"config/git/ignore": "*.swp"})
    (source.top / "exclude.txt").write_bytes("drafts/\r\n!.env\r\n".encode("utf-8-sig"))
    unseen = [".env", "sub/out/a", "drafts/a", "large", "a.swp", "vendor/lib/code", "plain/code"]
    write_files(workspace, dict.fromkeys(unseen, "precious") | {"large": bytes(2 << 20), "a": "old"})
    write_files(workspace, {".gitignore": ".env", "sub/.gitignore": "out/"})
    for nested in ("vendor/lib", "plain"):
        git(workspace / nested, "init", "--quiet")
    git(workspace / "vendor/lib", "commit", "--allow-empty", "--message", "Nested")
    (workspace / "empty").mkdir()
    (workspace / "a").chmod(0o600)
    source.snapshot("m", without=["drafts", "large", "a.swp", "plain"])
    await keeper.call("import/run")
    # Today nothing says any more that these were ignored, or a repository.
    shutil.rmtree(workspace / "vendor/lib/.git")
    write_files(workspace, {".gitignore": "", "sub/.gitignore": "", "a": "new", "added": "by the agent"})
    preview = await keeper.preview(checkpoint_of(keeper, "m").id)
    assert actions(preview) == {
        ".gitignore": "modify",
        "sub/.gitignore": "modify",
        "a": "modify",
        "added": "delete",
    }
    assert reasons(preview)[".env"] == reasons(preview)["vendor/lib"] == "not-recorded"
    await keeper.apply(preview)
    assert all((workspace / path).exists() for path in [*unseen, "empty"])
    assert (workspace / "a").stat().st_mode & 0o777 == 0o600


async def test_a_snapshot_with_no_file_deletes_nothing(keeper, source, workspace):
    write_files(workspace, {"a": "existed", "src/b": "existed"})
    source.git("tag", "snap-failed", source.git("commit-tree", "-m", "snapshot", source.git("write-tree")))
    source.snapshot("whole")
    await keeper.call("import/run")
    write_files(workspace, {"added": "later"})
    preview = await keeper.preview(checkpoint_of(keeper, "failed").id)
    assert actions(preview) == {} and reasons(preview)["a"] == "not-recorded"
    assert actions(await keeper.preview(checkpoint_of(keeper, "whole").id)) == {"added": "delete"}


async def test_what_the_index_says_was_skipped_is_left_alone(keeper, source, workspace):
    write_files(workspace, {"a": "1", "locked.xlsx": "existed", "sub/code": "existed", "stale": "outdated"})
    source.snapshot("noted", skipped=["locked.xlsx", "sub/"])
    write_files(workspace, {"stale": "unreadable by then"})
    source.snapshot("stale", without=["locked.xlsx", "sub/"], skipped=["stale"])
    await keeper.call("import/run")
    write_files(workspace, {"added": "later"})
    # That plugin keeps only some of its notes, so the second snapshot has none of the first two paths.
    for name, expected in {"noted": {"stale": "modify"}, "stale": {}}.items():
        preview = await keeper.preview(checkpoint_of(keeper, name).id)
        assert actions(preview) == {"added": "delete", **expected}
        assert reasons(preview)["locked.xlsx"] == reasons(preview)["sub"] == "not-recorded"


@only_on_linux
async def test_a_file_older_than_the_snapshot_that_lacks_it_stays_unless_it_was_moved(
    keeper, source, workspace
):
    write_files(workspace, {"a": "1", "large": "left out with no word", "old-name": "moved"})
    time.sleep(3.1)
    source.snapshot("m", without=["large"], time=int(time.time() * 1000))
    (workspace / "large").write_text("shrunk")
    (workspace / "old-name").rename(workspace / "new-name")
    write_files(workspace, {"added": "later"})
    await keeper.call("import/run")
    preview = await keeper.preview(checkpoint_of(keeper, "m").id)
    assert actions(preview) == {"added": "delete", "new-name": "delete", "old-name": "restore"}
    assert reasons(preview) == {"large": "not-recorded"}


async def test_what_we_exclude_is_not_imported(keeper, source, workspace):
    write_files(workspace, {"a": "1", "private/key": "hush"})
    source.snapshot("m")
    await keeper.call("excludes/write", text="private/")
    await keeper.call("import/run")
    assert not keeper.holds(b"hush")
    await keeper.call("excludes/write", text="")
    assert reasons(await keeper.preview(checkpoint_of(keeper, "m").id)) == {"private": "excluded"}


async def test_the_exclude_list_is_offered_until_it_is_taken_or_declined(keeper, source, workspace):
    write_files(workspace, {"secrets/key": "hush", "mine.log": "hush", "a": "1"})
    write_files(source.top, {"exclude.txt": "# theirs\r\n  secrets/ \r\n!mine.log\r\n*.tmp\r\n"})
    write_files(source.repository, {"info/exclude": ".git\nnode_modules/\nbase/\nsecrets/\n"})
    await keeper.call("excludes/write", text="*.log\n*.tmp")
    offer = ["base/", "secrets/", "!mine.log"]
    assert (await keeper.call("import/scan"))["excludes"] == offer
    assert (await keeper.call("import/run"))["excludes"] == offer
    await keeper.call("import/excludes", accept=True)
    await keeper.message()
    assert not keeper.holds(b"hush") and "excludes" not in await keeper.call("import/scan")
    write_files(source.top, {"exclude.txt": "unwanted/"})
    assert (await keeper.call("import/scan"))["excludes"] == ["unwanted/"]
    await keeper.call("import/excludes", accept=False)
    assert "excludes" not in await keeper.call("import/scan")
    assert "unwanted" not in keeper.context.state.excludes.read_text()


async def test_a_repeat_adds_only_what_is_new_and_brings_back_nothing_that_was_deleted(
    keeper, source, workspace
):
    ours = await keeper.message(b"ours")
    for message_id in (ours.message_id, "kept", "deleted"):
        write_files(workspace, {"data.bin": message_id})
        source.snapshot(message_id)
    await keeper.call("import/run")
    deleted = checkpoint_of(keeper, "deleted").id
    await keeper.call("storage/delete", workspaceId=keeper.workspace.id, checkpointIds=[deleted])
    source.snapshot("later")
    assert await keeper.call("import/run") == {"checkpoints": 1, "sessions": 0, "known": 3, "skipped": []}
    assert checkpoint_of(keeper, "deleted").state == "failed"
    assert await keeper.files_at(ours) == {"data.bin": b"ours"}


@only_on_linux
async def test_what_cannot_be_read_is_skipped_with_its_reason_and_the_rest_is_whole(
    keeper, source, workspace
):
    for name in ("first", "damaged", "untagged", "last"):
        write_files(workspace, {"a": name, f"{name}.txt": "added"})
        source.snapshot(name)
    expected = state_of(workspace)
    blob = source.git("rev-parse", "snap-damaged:a")
    (source.repository / "objects" / blob[:2] / blob[2:]).unlink()
    source.git("tag", "--delete", "snap-untagged")
    write_files(source.top, {"stray/index.json": "[]"})
    report = await keeper.call("import/run")
    assert report["checkpoints"] == 2
    assert skipped(report).keys() == {"damaged", "untagged", "dsh-recall-snapshots/stray"}
    assert blob in skipped(report)["damaged"]
    await keeper.restore(checkpoint_of(keeper, "first").id)
    await keeper.restore(checkpoint_of(keeper, "last").id)
    assert state_of(workspace) == expected


async def test_a_snapshot_with_a_path_that_leaves_the_workspace_is_skipped(keeper, source):
    blob = source.git("hash-object", "-w", "--stdin", input=b"x")
    inner = source.git("mktree", input=f"100644 blob {blob}\tfile\n".encode())
    tree = source.git("mktree", input=f"040000 tree {inner}\t..\n".encode())
    source.git("tag", "snap-odd", source.git("commit-tree", "-m", "odd", tree))
    assert "../file" in skipped(await keeper.call("import/run"))["odd"]


@only_on_linux
@pytest.mark.parametrize("oddity", ["line separator", "far future", "lost commit", "empty commit file"])
async def test_one_odd_tag_costs_no_other_snapshot(keeper, source, oddity):
    source.snapshot("m")
    seconds = 10**18 if oddity == "far future" else 1
    text = f"tree {source.git('write-tree')}\nauthor a <a> 1 +0000\ncommitter a <a> {seconds} +0000\n\n"
    commit = source.git("hash-object", "-w", "-t", "commit", "--stdin", input=text.encode())
    source.git("tag", "snap-a\u2028b" if oddity == "line separator" else "snap-odd", commit)
    if "commit" in oddity:
        (path := source.repository / "objects" / commit[:2] / commit[2:]).unlink()
        if oddity == "empty commit file":
            path.touch()
    report = await keeper.call("import/run")
    assert checkpoint_of(keeper, "m").state == "ready"
    assert report["checkpoints"] + len(report["skipped"]) == 2


@pytest.mark.parametrize("written", ["9999-12-31T23:59:59Z", "0001-01-01T00:00:00Z"])
async def test_a_time_that_cannot_be_true_gives_way_to_the_commits(keeper, source, written):
    source.snapshot("m", time=written)
    assert list(skipped(await keeper.call("import/run"))) == ["index.json"]
    assert abs(checkpoint_of(keeper, "m").time / 1000 - time.time()) < 600


@pytest.mark.parametrize("limit", ["retentionDays", "maxSnapshotsPerWorkspace"])
async def test_what_a_limit_would_drop_at_once_is_skipped_and_can_be_imported_later(keeper, source, limit):
    source.snapshot("old", time=1_600_000_000_000)
    source.snapshot("new", time=int(time.time() * 1000))
    await keeper.set(**{limit: 1})
    report = await keeper.call("import/run")
    assert (report["checkpoints"], list(skipped(report))) == (1, ["old"])
    assert (await keeper.clean())["dropped"] == 0
    await keeper.set(**{limit: 0})
    assert (await keeper.call("import/run"))["checkpoints"] == 1


@pytest.mark.parametrize("index", ["UTF-16", "one object", "broken", "missing"])
async def test_snapshots_are_imported_whatever_became_of_the_index(keeper, source, workspace, index):
    source.snapshot("m")
    (source.folder / "root.txt").write_bytes(f"{workspace}\r\n".encode("utf-8-sig"))
    contents = {
        "UTF-16": json.dumps(source.index).encode("utf-16"),
        "one object": json.dumps(source.index[0]).encode(),
        "broken": b'[\n{"id": ',
    }
    (path := source.folder / "index.json").unlink()
    if index in contents:
        path.write_bytes(contents[index])
    report = await keeper.call("import/run")
    assert keeper.ready() == [checkpoint_of(keeper, "m").id]
    assert ["line 2" in why for why in skipped(report).values()] == [True] * (index == "broken")
    assert (checkpoint_of(keeper, "m").time == source.index[0]["time"]) == (index in ("UTF-16", "one object"))


async def test_recycled_sessions_enter_the_trash_once(keeper, home, workspace):
    store_session(home, workspace, turn("Hello"), id="session-a")
    store_session(home, workspace, turn("Task"), id="helper", origin="subagent", parentSession="session-a")
    before = (path := recycle(home, "session-a", "session-gone")).read_bytes()
    report = await keeper.call("import/run")
    assert (report["sessions"], list(skipped(report))) == (1, ["session-gone"])
    [item] = (await keeper.call("trash/list"))["items"]
    assert (item["id"], item["deletedAt"], item["members"]) == ("session-a", 1_790_000_000_000, 2)
    assert (await keeper.call("trash/restore", sessionIds=["session-a"]))["done"] == ["session-a"]
    keeper.context.catalog.execute("DELETE FROM trash")  # As the next DSH does, once it has put it back.
    assert (await keeper.call("import/run"))["known"] == 1
    assert (await keeper.call("trash/list"))["items"] == [] and path.read_bytes() == before


@pytest.mark.parametrize("written", [1_790_000_000, "1790000000000", "2026-09-21T14:13:20Z"])
async def test_a_time_is_read_however_it_is_written(keeper, home, workspace, written):
    store_session(home, workspace, turn("Hello"), id="session-a")
    path = recycle(home, "session-a")
    path.write_text(path.read_text().replace("1790000000000", json.dumps(written)))
    await keeper.call("import/run")
    assert (await keeper.call("trash/list"))["items"][0]["deletedAt"] == 1_790_000_000_000


async def test_an_index_of_another_version_is_left_alone(keeper, home):
    recycle(home, "session-a", version=3)
    assert "version 3" in skipped(await keeper.call("import/run"))["dsh-session-recycle"]


@pytest.mark.parametrize("answer", ["import/run", "import/dismiss"])
async def test_the_import_is_offered_once_when_there_is_something(keeper, home, workspace, answer):
    await keeper.call("import/run")
    assert await keeper.call("import/scan") == {"sources": [], "offered": False}
    RecallPlugin(home, workspace).snapshot("m")
    assert await keeper.call("import/scan") == {"sources": ["dsh-recall-plugin"], "offered": True}
    await keeper.call(answer)
    assert await keeper.call("import/scan") == {"sources": ["dsh-recall-plugin"], "offered": False}
