"""Files in ignored folders, which are stored only when a tool is about to write them."""

import anyio
import pytest

from tests.cases import restore_and_undo
from tests.engine import PAST_ONE_TICK, actions, reasons
from tests.folders import state_of, write_files


@pytest.fixture
async def earlier(workspace):
    write_files(
        workspace, {".gitignore": "dist/\nout/\n", "dist/app.js": "before", "dist/other.js": "before"}
    )
    await anyio.sleep(PAST_ONE_TICK)
    return state_of(workspace)


async def edit(engine, *paths):
    for path in paths:
        await engine.tool(writes=path)
        write_files(engine.folder, {path: "edited"})


@pytest.mark.parametrize("shell", ["writes", "removes", "creates"])
async def test_what_a_shell_changed_before_the_edit_is_listed_and_left(engine, workspace, earlier, shell):
    path = "dist/new.js" if shell == "creates" else "dist/app.js"
    async with engine.turn() as checkpoint:
        await anyio.sleep(PAST_ONE_TICK)
        (workspace / path).unlink() if shell == "removes" else write_files(workspace, {path: "half-way"})
        await edit(engine, path, "dist/other.js")
    preview = await engine.preview(checkpoint.id)
    assert (actions(preview), reasons(preview)[path]) == ({"dist/other.js": "modify"}, "changed-early")


@pytest.mark.parametrize("turns_before", [0, 2])
@pytest.mark.parametrize("keep_others", [False, True])
async def test_an_edit_goes_back_to_any_earlier_checkpoint_and_is_the_agents(
    engine, workspace, earlier, turns_before, keep_others
):
    checkpoints = []
    for paths in [*[()] * turns_before, ("dist/app.js", "dist/new/b.js", "out/c.js"), ("dist/app.js",)]:
        async with engine.turn() as checkpoint:
            checkpoints.append(checkpoint.id)
            await edit(engine, *paths)
    preview = await restore_and_undo(engine, checkpoints[0], earlier, keep_others=keep_others)
    assert {change.by for change in preview.changes} == {"agent"}


async def test_a_file_that_changed_between_the_checkpoint_and_a_later_edit_is_listed(
    engine, workspace, earlier
):
    async with engine.turn() as checkpoint:
        await anyio.sleep(PAST_ONE_TICK)
        write_files(workspace, {"dist/app.js": "by a shell"})
    async with engine.turn():
        await edit(engine, "dist/app.js")
    preview = await engine.preview(checkpoint.id)
    assert (actions(preview), reasons(preview)["dist/app.js"]) == ({}, "changed-early")


@pytest.mark.parametrize("turns_before", [0, 1])
async def test_files_that_tools_add_to_an_ignored_folder_turn_by_turn_all_go(
    engine, workspace, earlier, turns_before
):
    checkpoints = []
    for paths in [*[()] * turns_before, ("dist/one.js",), ("dist/two.js", "dist/deep/three.js")]:
        async with engine.turn() as checkpoint:
            checkpoints.append(checkpoint.id)
            await edit(engine, *paths)
        await anyio.sleep(PAST_ONE_TICK)
    await restore_and_undo(engine, checkpoints[0], earlier)
