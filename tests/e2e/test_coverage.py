"""Ignored data and folders outside the workspace, on the real hosts."""

import os

import pytest

from tests.benchmarks.trees import digests, write_random
from tests.e2e.hosting import codes_of
from tests.folders import git, state_of, write_files
from tests.support.steps import bash, call, write


async def test_after_git_clean_all_is_back_but_what_can_be_rebuilt_and_the_model_is_told(
    dsh, workspace, model
):
    rules = ".env\ninstance/\n.vscode/\ndata/\nnode_modules/\ndist/\n"
    write_files(workspace, {".gitignore": rules, "package.json": "{}", "package-lock.json": "{}"})
    for command in ("init", "add .", "commit -m one"):
        git(workspace, *command.split())
    write_files(workspace, {name: os.urandom(99) for name in (".env", "instance/a.db", ".vscode/tasks.json")})
    for part in range(4):
        write_random(workspace / f"data/raw/{part}.parquet", 50 if dsh.version.startswith("0.2") else 1)
    expected = digests(workspace)
    write_files(workspace, {"node_modules/x/index.js": "", "dist/app.js": ""})
    session = await dsh.new_session(workspace)
    await session.send("hello")
    message = await session.send("tidy up", bash("git clean -fdx"))
    assert not (workspace / "data").exists()

    recalled = await session.recall(message, keepOthers="auto")

    assert (digests(workspace), git(workspace, "status", "--porcelain")) == (expected, b"")
    assert codes_of(recalled["warnings"]) == ["lost", "dependencies"]
    await dsh.session(recalled["sessionId"]).send("go on")
    heard = str(model.requests[-1])
    assert "installed again: dist, node_modules" in heard and "run: npm ci" in heard


async def unconfined(dsh, workspace):
    session = await dsh.new_session(workspace)
    assert (await session.command("/permission danger-full-access"))["kind"] == "success"
    write_files(sibling := workspace.with_name("sibling"), {"a.txt": "earlier", "deep/b.txt": "earlier"})
    return session, sibling


async def test_a_file_outside_goes_back_in_its_own_conversation_only(dsh, workspace):
    (session, sibling), (other, _) = await unconfined(dsh, workspace), await unconfined(dsh, workspace)
    earlier, others_message = state_of(sibling), await other.send("first", write("own.txt", "1"))
    message = await session.send(
        "reach out",
        call("read", file_path="../sibling/a.txt"),
        write("../sibling/a.txt", "later"),
        write(f"{sibling}/new/c.txt", "new"),
    )
    later = state_of(sibling)
    assert later[b"a.txt"][1] == b"later"
    await other.recall(others_message)
    assert state_of(sibling) == later
    recalled = await session.recall(message, keepOthers="auto")
    assert state_of(sibling) == earlier
    await dsh.api("recall/undo", operationId=recalled["operationId"])
    assert state_of(sibling) == later


@pytest.mark.hosts("0.2.1")
@pytest.mark.parametrize("in_one_turn", [True, False])
async def test_a_folder_that_the_agent_moves_to_and_wrecks_comes_back(dsh, workspace, in_one_turn):
    session, sibling = await unconfined(dsh, workspace)
    earlier, wreck = state_of(sibling), bash("rm -r deep; echo later > a.txt; touch new")
    message = await session.send("go", call("working_directory", cd=str(sibling)), *[wreck] * in_one_turn)
    if not in_one_turn:
        await session.send("wreck it", wreck)
    later = state_of(sibling)
    assert set(later) == {b"a.txt", b"new"}
    recalled = await session.recall(message, keepOthers="auto")
    assert state_of(sibling) == earlier
    await dsh.api("recall/undo", operationId=recalled["operationId"])
    assert state_of(sibling) == later
