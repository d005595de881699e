"""The list of what a workspace's checkpoints leave out, and the choices that it offers."""

import shutil

import pytest

from dsh_takeback.handlers.core.errors import NotFound, Refused
from tests.engine import told
from tests.folders import git, state_of, write_files

FILES = {
    ".gitignore": "data*/\ndist/\n__pycache__/",
    "data [1]/a": b"D" * 600,
    "data [1]/deep/b": bytes(2500),
    "video": bytes(3000),
    "dist/app.js": bytes(50),
    "__pycache__/a.pyc": "",
}


@pytest.fixture
async def keeper(keeper):
    await keeper.set(maxIgnoredBytes=500, maxFileBytes=2000)
    write_files(keeper.folder, FILES)
    await keeper.message(b"1")
    return keeper


async def listed(keeper):
    items = (await keeper.call("coverage/list", workspaceId=keeper.workspace.id))["items"]
    return {item["path"]: item for item in items}


async def choose(keeper, path, treatment):
    file_id = (await listed(keeper))[path]["id"]
    await keeper.call("coverage/set", workspaceId=keeper.workspace.id, fileId=file_id, treatment=treatment)


async def test_it_lists_what_is_not_covered_with_its_size(keeper):
    assert [
        (path, *map(item.get, ("reason", "bytes", "files"))) for path, item in (await listed(keeper)).items()
    ] == [
        ("data [1]", "ignored-folder", 3100, 2),
        ("video", "too-large", 3000, 1),
        ("dist", "build-output", 50, 1),
    ]


@pytest.mark.parametrize("path", ["data [1]", "video", "dist"])
async def test_what_is_covered_comes_back_until_the_choice_is_withdrawn(keeper, workspace, path):
    earlier, place = state_of(workspace), workspace / path
    await choose(keeper, path, "cover")
    assert (await listed(keeper))[path]["reason"] is None
    for is_covered in (True, False):
        async with keeper.turn() as checkpoint:
            shutil.rmtree(place) if place.is_dir() else place.unlink()
        applied = await keeper.restore(checkpoint.id)
        assert (state_of(workspace) == earlier, told(applied) == []) == (is_covered, is_covered)
        if is_covered:
            await choose(keeper, path, "default")


async def test_what_is_never_to_be_stored_stays_out_of_this_workspace_alone(keeper):
    await choose(keeper, "data [1]", "never")
    await keeper.set(maxIgnoredBytes=100_000)
    other = keeper.beside("other")
    write_files(other.folder, FILES)
    for each in (keeper, other):
        await each.message(b"2")
    async with other.turn(shell=False), other.step(folder=str(keeper.folder)):
        pass
    assert not git(other.store, "log", "--all", "--oneline", "--", "outside/*/a")
    assert git(other.store, "log", "--all", "--oneline", "--", "outside/*/data.bin")
    assert (keeper.holds(b"D" * 600), other.holds(b"D" * 600)) == (False, True)
    assert (await listed(keeper))["data [1]"]["reason"] == "excluded"
    with pytest.raises(Refused, match="cannot be covered"):
        await choose(keeper, "data [1]", "cover")


async def test_what_cannot_fit_or_is_unknown_is_refused(keeper):
    await keeper.set(maxWorkspaceBytes=3050)
    with pytest.raises(Refused, match="too large to be covered"):
        await choose(keeper, "data [1]", "cover")
    with pytest.raises(NotFound):
        await keeper.call("coverage/set", workspaceId=keeper.workspace.id, fileId="2e2e", treatment="cover")
    assert keeper.context.settings.read().always_cover == ()
