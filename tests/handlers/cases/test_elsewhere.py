"""The agent leaves the workspace: a file that a tool names, and a folder that the session moves to."""

import shutil

import anyio
import pytest

from dsh_takeback.handlers.core.errors import Stale
from dsh_takeback.handlers.core.events import Problem
from dsh_takeback.handlers.workspaces import policies
from tests.cases import refused, stores_in
from tests.engine import PAST_ONE_TICK, actions, open_engine, reasons, told
from tests.folders import git, state_of, write_files
from tests.systems import only_on_linux


@pytest.fixture
async def sibling(workspace):
    folder = workspace.with_name("sibling")
    write_files(folder, {"a": "earlier", "deep/b": "earlier", ".env": "KEY", "dist/app": ""})
    write_files(folder, {".gitignore": ".env\ndist/"})
    await anyio.sleep(PAST_ONE_TICK)
    return folder


async def write(engine, path, content="by the agent", **fields):
    async with engine.step(writes=path, **fields) as step_id:
        write_files(path.parent, {path.name: content})
    return step_id


def is_stored(home, content):
    return content in git(*stores_in(home), "cat-file", "--batch-all-objects", "--batch")


async def goes_back_and_forth(engine, checkpoint, folder, earlier, **choices):
    later, preview = state_of(folder), await engine.preview(checkpoint, **choices)
    applied = await engine.apply(preview)
    assert state_of(folder) == earlier
    await engine.undo(applied)
    assert state_of(folder) == later
    return preview


@pytest.mark.parametrize("turns_before", [0, 1])
@pytest.mark.parametrize("keep_others", [False, "auto"])
async def test_a_file_that_a_tool_names_goes_back(engine, sibling, turns_before, keep_others):
    earlier, checkpoints = state_of(sibling), []
    for names in [*[()] * turns_before, ("a", "new/er/c"), ("a", "deep/b")]:
        async with engine.turn(shell=False) as checkpoint:
            checkpoints.append(checkpoint.id)
            for name in names:
                await write(engine, sibling / name, f"in turn {len(checkpoints)}")
    preview = await goes_back_and_forth(engine, checkpoints[0], sibling, earlier, keep_others=keep_others)
    assert actions(preview) == {
        f"{sibling.as_posix()}/a": "modify",
        f"{sibling.as_posix()}/deep/b": "modify",
        f"{sibling.as_posix()}/new/er/c": "delete",
    }
    assert (reasons(preview), told(preview), is_stored(engine.context.state.home, b"KEY")) == ({}, [], False)
    await engine.restore(checkpoints[-1], keep_others=keep_others)
    assert (sibling / "a").read_text() == f"in turn {turns_before + 1}"


async def test_it_goes_back_to_a_step(engine, sibling):
    async with engine.turn(shell=False):
        steps = [await write(engine, sibling / "a", text) for text in ("one", "two", "three")]
    for step_id, text in zip(steps, ("earlier", "one", "two"), strict=True):
        await engine.apply(await engine.preview_step(step_id))
        assert (sibling / "a").read_text() == text


async def test_the_persons_later_edit_of_it_is_kept(engine, sibling):
    lines = "".join(f"line {number}\n" for number in range(20))
    write_files(sibling, {"a": lines})
    async with engine.turn(shell=False) as checkpoint:
        await write(engine, sibling / "a", "agent\n" + lines)
    write_files(sibling, {"a": "agent\n" + lines + "mine\n", "new": "mine"})
    await engine.restore(checkpoint.id, keep_others="auto")
    assert ((sibling / "a").read_text(), (sibling / "new").exists()) == (lines + "mine\n", True)


async def test_a_folder_that_a_tool_made_stays_for_the_persons_file_in_it(engine, sibling):
    async with engine.turn(shell=False) as checkpoint:
        await write(engine, sibling / "new/c")
    write_files(sibling, {"new/mine": "mine"})
    await engine.restore(checkpoint.id)
    assert [path.name for path in (sibling / "new").iterdir()] == ["mine"]


@only_on_linux
@pytest.mark.parametrize("when", ["before the plan", "after the plan"])
@pytest.mark.parametrize("moves", [False, True])
async def test_it_is_never_reached_through_a_link_that_was_put_there_since(engine, sibling, when, moves):
    other = sibling.with_name("other")
    async with engine.turn(shell=False) as checkpoint:
        await write(engine, sibling / "deep/b", folder=str(sibling / "deep") if moves else "")
    preview = await engine.preview(checkpoint.id)
    sibling.rename(other)
    sibling.symlink_to(other)
    if when == "after the plan":
        async with refused(other, Stale):
            await engine.apply(preview)
    else:
        preview = await engine.preview(checkpoint.id)
        assert actions(preview) == {} and reasons(preview)
        await engine.apply(preview)
    assert (other / "deep/b").read_text() == "by the agent"


async def test_a_file_of_dshs_or_ours_is_neither_stored_nor_touched(engine):
    home = engine.context.state.home
    write_files(home, {"credentials": "TOKEN", "dsh-takeback/mine": "TOKEN"})
    async with engine.turn(shell=False) as checkpoint:
        for name in ("credentials", "dsh-takeback/mine"):
            await write(engine, home / name)
    assert (actions(await engine.preview(checkpoint.id)), is_stored(home, b"TOKEN")) == ({}, False)


@pytest.mark.parametrize("pattern", [".env", "/.env", "sibling/.env", "{}/.env", "{}/", "sibling/"])
@pytest.mark.parametrize("moves", [False, True])
async def test_a_sensitive_file_can_be_excluded_there_too(home, workspace, sibling, pattern, moves):
    async with open_engine(home, workspace, baseExcludes=[pattern.format(sibling)]) as engine:
        async with engine.turn(shell=False) as checkpoint:
            await write(engine, sibling / ".env", folder=str(sibling) if moves else "")
        preview = await engine.preview(checkpoint.id)
    assert (actions(preview), is_stored(home, b"KEY")) == ({}, False)


@pytest.mark.parametrize("turns_before", [0, 1])
@pytest.mark.parametrize("script", ["inside", "whole"])
async def test_a_folder_that_the_session_moves_to_is_covered(engine, sibling, turns_before, script):
    earlier, checkpoints = state_of(sibling), []
    for number in range(turns_before + 1):
        async with engine.turn(shell=False) as checkpoint:
            checkpoints.append(checkpoint.id)
            if number == turns_before:
                async with engine.step(folder=str(sibling)):
                    shutil.rmtree(sibling if script == "whole" else sibling / "deep")
                    write_files(sibling, {} if script == "whole" else {"a": "later", "new": "", ".env": ""})
    preview = await engine.preview(checkpoints[0], keep_others="auto")
    applied = await engine.apply(preview)
    rebuilt = (b"dist",) * (script == "whole")
    assert state_of(sibling) == {path: each for path, each in earlier.items() if not path.startswith(rebuilt)}
    assert told(preview) == [
        f"Deleted, and has to be built or installed again: {sibling.as_posix()}/dist"
    ] * len(rebuilt)
    await engine.undo(applied)
    assert not (sibling if script == "whole" else sibling / "deep").exists()


async def test_a_file_named_before_the_move_goes_back_to_its_first_bytes(engine, sibling):
    earlier = state_of(sibling)
    async with engine.turn(shell=False) as checkpoint:
        await write(engine, sibling / "a")
        async with engine.step(folder=str(sibling)):
            write_files(sibling, {"a": "again", "deep/b": "later"})
    await goes_back_and_forth(engine, checkpoint.id, sibling, earlier, keep_others="auto")


async def test_the_persons_changes_in_such_a_folder_stay_unless_they_are_named(engine, sibling):
    async with engine.turn(shell=False) as checkpoint, engine.step(folder=str(sibling)):
        write_files(sibling, {"a": "later"})
    write_files(sibling, {"deep/b": "mine"})
    preview = await engine.preview(checkpoint.id)
    assert (actions(preview), reasons(preview)[f"{sibling.as_posix()}/deep/b"]) == (
        {f"{sibling.as_posix()}/a": "modify"},
        "elsewhere",
    )
    await engine.restore(checkpoint.id, paths=(f"{sibling.as_posix()}/deep/b",))
    assert (sibling / "deep/b").read_text() == "earlier"


async def test_such_a_folder_is_covered_again_for_a_recall_days_later(engine, sibling, monkeypatch):
    earlier = state_of(sibling)
    async with engine.turn(shell=False) as checkpoint, engine.step(folder=str(sibling)):
        write_files(sibling, {"a": "later", "new": ""})
    later = policies.now() + 3 * policies.DAY_MS
    monkeypatch.setattr(policies, "now", lambda: later)
    async with engine.turn():
        pass
    await goes_back_and_forth(engine, checkpoint.id, sibling, earlier, keep_others="auto")


async def test_a_move_to_the_folder_above_covers_the_rest_of_it(engine, workspace, sibling):
    write_files(workspace, {"code": "earlier"})
    async with engine.turn(shell=False) as checkpoint, engine.step(folder=str(workspace.parent)):
        write_files(workspace.parent, {"sibling/a": "later", "project/code": "later"})
    preview = await engine.preview(checkpoint.id)
    assert actions(preview) == {"code": "modify", f"{sibling.as_posix()}/a": "modify"}
    assert ([each for each in preview.uncovered if not each.routine], told(preview)) == ([], [])


@pytest.mark.settings(maxIgnoredFiles=2)
async def test_an_ignored_worktree_is_covered_whatever_the_budget(engine, workspace):
    write_files(workspace, {".gitignore": ".agents/", "a": "earlier", "b": "", "c": ""})
    for command in ("init", "add .", "commit -m one", "worktree add .agents/worktrees/fix"):
        git(workspace, *command.split())
    tree = workspace / ".agents/worktrees/fix"
    earlier = state_of(tree)
    async with engine.turn(shell=False) as checkpoint, engine.step(folder=str(tree)):
        write_files(tree, {"a": "later", "new": ""})
    await goes_back_and_forth(engine, checkpoint.id, tree, earlier, keep_others="auto")
    await engine.restore(checkpoint.id)
    assert git(tree, "status", "--porcelain") == b""


@pytest.mark.settings(maxWorkspaceFiles=3)
async def test_a_folder_that_is_too_large_is_said_to_be_so_and_named_files_still_go_back(engine, sibling):
    async with engine.turn(shell=False) as checkpoint:
        await write(engine, sibling / "a", folder=str(sibling))
    assert actions(await engine.preview(checkpoint.id)) == {f"{sibling.as_posix()}/a": "modify"}
    assert [event.problem.code for event in engine.events if isinstance(event, Problem)] == ["not-covered"]


async def test_the_command_line_can_name_it(cli, home, workspace, sibling):
    async with open_engine(home, workspace) as engine, engine.turn(shell=False) as checkpoint:
        await write(engine, sibling / "a")
        await write(engine, sibling / "deep/b")
    assert "+by the agent" in cli("diff", checkpoint.id, "../sibling/a")
    cli("restore", checkpoint.id, "--skip", "../sibling/a", "--yes")
    assert [(sibling / name).read_text() for name in ("a", "deep/b")] == ["by the agent", "earlier"]


@pytest.mark.parametrize("keep_others", [False, "auto"])
async def test_an_undo_brings_back_what_is_stored_on_demand_beside_the_rest(
    engine, workspace, sibling, keep_others
):
    write_files(workspace, {".gitignore": "dist/", "dist/old": ""})
    paths = [sibling / "a", sibling / "new", workspace / "code", workspace / "dist/app"]
    async with engine.turn(shell=False) as checkpoint:
        for path in paths:
            await write(engine, path)
    await engine.restore(
        operation_id=(await engine.restore(checkpoint.id)).operation_id, keep_others=keep_others
    )
    assert {path.read_text() for path in paths} == {"by the agent"}


@pytest.mark.settings(maxFileBytes=5, maxWorkspaceFiles=3)
@pytest.mark.parametrize("turns_before", [0, 1])
@pytest.mark.parametrize("moves", [False, True])
async def test_a_change_to_what_could_not_be_stored_there_is_told(engine, sibling, turns_before, moves):
    checkpoints = []
    for number in range(turns_before + 1):
        async with engine.turn(shell=False) as checkpoint:
            checkpoints.append(checkpoint.id)
            await anyio.sleep(PAST_ONE_TICK)
            if number == turns_before and moves:
                async with engine.step(folder=str(sibling)):
                    shutil.rmtree(sibling / "deep")
            elif number == turns_before:
                await write(engine, sibling / "a")
    path = sibling if moves else sibling / "a"
    lost = f"Changed, and cannot come back because it was not stored: {path.as_posix()}"
    assert told(await engine.preview(checkpoints[0], keep_others="auto")) == [lost]


async def test_each_file_that_a_patch_mentions_goes_back(engine, workspace, sibling):
    write_files(workspace, {"node_modules/lib.js": "earlier"})
    paths = [sibling / "a", sibling / "new", workspace / "node_modules/lib.js"]
    earlier = state_of(sibling), state_of(workspace)
    async with engine.turn(shell=False) as checkpoint, engine.step(mentions=tuple(map(str, paths))):
        for path in paths:
            path.write_text("patched")
    await engine.restore(checkpoint.id, keep_others=True)
    assert (state_of(sibling), state_of(workspace)) == earlier
