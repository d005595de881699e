"""A recall among databases, other repositories and ignored data, on the real hosts."""

import pytest

from dsh_takeback.plugin.demo.client import CallFailed
from tests.databases import Program, rows_in
from tests.e2e.hosting import changes_in, files_in
from tests.folders import state_of, write_files
from tests.support.steps import bash, write


async def test_the_code_goes_back_and_nothing_else_is_harmed(dsh, workspace):
    write_files(workspace, {".gitignore": "data/\ndist/\n", "data/set": "only copy", "code": "earlier"})
    write_files(workspace, {"dist/app.js": "earlier", ".hg/store": "earlier"})
    server = Program(workspace / "app.db").add(5)
    session = await dsh.new_session(workspace)
    message = await session.send("look around")
    await session.send(
        "work", write("dist/new.js", "new"), bash("mv data sets; echo later | tee code > .hg/store")
    )
    server.add(5)
    before, plan = state_of(workspace), await session.preview(message)

    assert changes_in(plan) == {
        "code": "modify",
        "dist/new.js": "delete",
        "data/set": "restore",
        "sets/set": "delete",
    }
    left = {each["path"]: each["reason"] for each in plan["uncovered"]}
    assert {"app.db-wal": "in-use", ".hg": "repository"}.items() <= left.items()
    applied = await dsh.api("recall/apply", planId=plan["planId"])
    assert state_of(workspace).keys() == before.keys() - {b"dist/new.js", b"sets", b"sets/set"} | {
        b"data",
        b"data/set",
    }
    await dsh.api("recall/undo", operationId=applied["operationId"])
    assert state_of(workspace) == before
    server.add(5).close()
    assert rows_in(workspace / "app.db") == 15


@pytest.mark.hosts("0.2.1")
async def test_a_plan_for_a_folder_that_was_replaced_must_be_acknowledged(dsh, workspace):
    session = await dsh.new_session(workspace)
    message = await session.send("hello")
    await session.preview(message)  # A turn with no tool can end before its checkpoint is complete.
    workspace.rename(workspace.with_name("elsewhere"))
    write_files(workspace, {"theirs": "another project"})
    plan = await session.preview(message)
    with pytest.raises(CallFailed, match="409 refused"):
        await dsh.api("recall/apply", planId=plan["planId"])
    assert list(files_in(workspace)) == ["theirs"]
    await dsh.api("recall/apply", planId=plan["planId"], acknowledged=True)
    assert files_in(workspace) == {}
