"""Taking back a part: by time of change, by path and by hunk."""

import shutil

import pytest

from dsh_takeback.handlers.core.errors import BadRequest, Stale
from tests.engine import actions, reasons
from tests.folders import state_of, write_files
from tests.systems import only_on_linux


def numbered(**changed):
    return "".join(f"{changed.get(f'line{number}', number)}\n" for number in range(1, 31))


def attribution(preview):
    return {change.path: change.by for change in preview.changes}


async def test_a_recall_and_its_undo_give_back_each_state(engine, workspace):
    write_files(workspace, {"a": "1", "gone/deep/b": "2", "swap": "file"})
    (workspace / "empty").mkdir(0o700)
    before, checkpoint = state_of(workspace), await engine.snapshot()
    shutil.rmtree(workspace / "gone")
    (workspace / "swap").unlink()
    (workspace / "empty").rmdir()
    write_files(workspace, {"a": "changed", "new/c": "3", "swap/inner": "4"})
    after, preview = state_of(workspace), await engine.preview(checkpoint)
    assert actions(preview) == {
        "a": "modify",
        "empty": "restore",
        "gone/deep/b": "restore",
        "new/c": "delete",
        "swap": "modify",
        "swap/inner": "delete",
    }
    applied = await engine.apply(preview)
    assert state_of(workspace) == before
    await engine.undo(applied)
    assert state_of(workspace) == after


async def test_keep_others_takes_back_only_what_changed_during_this_conversation(engine, workspace):
    write_files(workspace, {".gitignore": ".env\n", ".env": "good", "code": numbered()})
    async with engine.turn() as checkpoint:
        write_files(workspace, {".env": "broken", "code": numbered(line2="agent"), "added": "agent"})
    write_files(workspace, {"code": numbered(line2="agent", line25="hand"), "notes": "hand"})
    async with engine.turn("two"):
        write_files(workspace, {"second": "other"})
    present = state_of(workspace)
    assert attribution(await engine.preview(checkpoint.id)) == {
        ".env": "agent",
        "added": "agent",
        "code": "mixed",
        "notes": "outside",
        "second": "other-session",
    }
    preview = await engine.preview(checkpoint.id, keep_others=True)
    assert reasons(preview) == {"notes": "kept", "second": "kept"}
    applied = await engine.apply(preview)
    assert {path.name: path.read_text() for path in workspace.iterdir()} == {
        ".gitignore": ".env\n",
        ".env": "good",
        "code": numbered(line25="hand"),
        "notes": "hand",
        "second": "other",
    }
    await engine.undo(applied)
    assert state_of(workspace) == present


async def test_edits_by_hand_between_several_turns_are_all_kept(engine, workspace):
    write_files(workspace, {"code": numbered()})
    async with engine.turn() as checkpoint:
        write_files(workspace, {"code": numbered(line2="a")})
    write_files(workspace, {"code": numbered(line2="a", line10="hand")})
    async with engine.turn():
        write_files(workspace, {"code": numbered(line2="b", line10="hand", line20="b")})
    write_files(workspace, {"code": numbered(line2="b", line10="hand", line20="b", line29="hand")})
    await engine.restore(checkpoint.id, keep_others=True)
    assert (workspace / "code").read_text() == numbered(line10="hand", line29="hand")


@pytest.mark.parametrize(
    ("first", "by_agent", "by_hand"),
    [
        (numbered(), numbered(line2="a"), numbered(line2="b")),
        (None, "new\n", "new\nmore\n"),
        ("\0a", "\0b", "\0c"),
    ],
    ids=["same line", "new file", "binary"],
)
async def test_a_conflict_is_listed_and_left_alone(engine, workspace, first, by_agent, by_hand):
    write_files(workspace, {"code": first} if first else {})
    async with engine.turn() as checkpoint:
        write_files(workspace, {"code": by_agent})
    write_files(workspace, {"code": by_hand})
    preview = await engine.preview(checkpoint.id, keep_others=True)
    assert (actions(preview), reasons(preview)) == ({}, {"code": "conflict"})
    await engine.apply(preview)
    assert (workspace / "code").read_text() == by_hand


async def test_a_folder_of_the_agents_stays_for_a_file_put_in_it_by_hand(engine, workspace):
    async with engine.turn() as checkpoint:
        write_files(workspace, {"made/agent": "1"})
    write_files(workspace, {"made/hand": "2"})
    await engine.restore(checkpoint.id, keep_others=True)
    assert set(state_of(workspace)) == {b"made", b"made/hand"}


async def test_changes_while_two_sessions_work_at_once_are_not_claimed_for_either(engine, workspace):
    async with engine.turn() as checkpoint, engine.turn("two"):
        write_files(workspace, {"whose": "?"})
    assert attribution(await engine.preview(checkpoint.id)) == {"whose": "mixed"}
    assert reasons(await engine.preview(checkpoint.id, keep_others=True)) == {"whose": "conflict"}


async def test_what_an_earlier_recall_took_back_no_longer_counts(engine, workspace):
    write_files(workspace, {"code": "0"})
    async with engine.turn() as first:
        write_files(workspace, {"code": "1"})
    async with engine.turn() as second:
        write_files(workspace, {"code": "2"})
    write_files(workspace, {"code": "hand"})
    await engine.restore(second.id)
    assert attribution(await engine.preview(first.id)) == {"code": "agent"}


async def test_an_ignored_file_changed_between_turns_comes_back_only_if_picked(engine, workspace):
    write_files(workspace, {".gitignore": "*.env\n", "a.env": "old", "missing.env": "old"})
    async with engine.turn() as checkpoint:
        pass
    write_files(workspace, {"a.env": "new", "new.env": "new"})
    (workspace / "missing.env").unlink()
    preview = await engine.preview(checkpoint.id)
    assert actions(preview) == {"missing.env": "restore"}
    assert [(each.path, each.pickable) for each in preview.uncovered] == [("a.env", True), ("new.env", True)]
    picked = await engine.preview(checkpoint.id, paths=(".", "a.env"))
    assert actions(picked) == {"a.env": "modify", "missing.env": "restore"}


async def test_an_ignored_path_that_a_write_tool_touches_is_covered(engine, workspace):
    write_files(workspace, {".gitignore": "dist/\nout/\n", "dist/app.js": "old", "dist/other.js": "old"})
    before = state_of(workspace)
    async with engine.turn() as checkpoint:
        for path in ("dist/app.js", "dist/app.js", "dist/new/b.js", "out/c.js"):
            await engine.tool(writes=path)
            write_files(workspace, {path: "agent"})
    after, preview = state_of(workspace), await engine.preview(checkpoint.id)
    assert actions(preview) == {"dist/app.js": "modify", "dist/new/b.js": "delete", "out/c.js": "delete"}
    assert reasons(preview) == {"dist": "ignored-folder"}
    applied = await engine.apply(preview)
    assert state_of(workspace) == before
    await engine.undo(applied)
    assert state_of(workspace) == after


async def test_a_chosen_file_brings_its_folders_and_takes_away_those_it_empties(engine, workspace):
    write_files(workspace, {"old/a": "1", "old/b": "2"})
    checkpoint = await engine.snapshot()
    shutil.rmtree(workspace / "old")
    write_files(workspace, {"new/deep/c": "3", "both/d": "4", "both/e": "5"})
    await engine.restore(checkpoint, paths=("old/a", "new/deep/c", "both/d"))
    assert set(state_of(workspace)) == {b"old", b"old/a", b"both", b"both/e"}


async def test_a_choice_that_needs_a_path_removed_says_so_in_the_preview(engine, workspace):
    write_files(workspace, {"swap/a": "1"})
    checkpoint = await engine.snapshot()
    shutil.rmtree(workspace / "swap")
    write_files(workspace, {"swap": "file"})
    assert actions(await engine.preview(checkpoint, paths=("swap/a",))) == {
        "swap": "modify",
        "swap/a": "restore",
    }


async def test_a_file_cannot_replace_a_folder_that_holds_something_uncovered(engine, workspace):
    write_files(workspace, {"swap": "file"})
    checkpoint = await engine.snapshot()
    (workspace / "swap").unlink()
    write_files(workspace, {"swap/node_modules/x": "1"})
    preview = await engine.preview(checkpoint)
    assert (actions(preview), reasons(preview)) == (
        {},
        {"swap": "in-the-way", "swap/node_modules": "excluded"},
    )


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
async def test_one_hunk_is_taken_back_byte_for_byte(engine, workspace, ending):
    def text(**changed):
        return numbered(**changed).replace("\n", ending).removesuffix(ending).encode() + b"\xff"

    write_files(workspace, {"code": text()})
    checkpoint = await engine.snapshot()
    write_files(workspace, {"code": text(line2="two\nmore", line30="end"), "other": "1"})
    diff = await engine.recall.previews.diff((await engine.preview(checkpoint)).plan_id, "code")
    assert (diff.kind, diff.added, diff.removed, len(diff.hunks)) == ("text", 2, 3, 2)
    preview = await engine.preview(checkpoint, hunks={"code": (diff.hunks[1].id,)})
    assert [(change.path, change.merged) for change in preview.changes] == [("code", True)]
    await engine.apply(preview)
    assert (workspace / "code").read_bytes() == text(line2="two\nmore")


@only_on_linux
async def test_what_is_no_text_gets_a_summary(engine, workspace):
    write_files(workspace, {"binary": b"\0a", "large": "a" * 4_100_000, "mode": "same"})
    (workspace / "link").symlink_to("here")
    checkpoint = await engine.snapshot()
    write_files(workspace, {"binary": b"\0b", "large": "b"})
    (workspace / "mode").chmod(0o600)
    (workspace / "link").unlink()
    (workspace / "folder").mkdir()
    plan_id = (await engine.preview(checkpoint)).plan_id
    for kind in ("binary", "large", "mode", "link", "folder"):
        assert (await engine.recall.previews.diff(plan_id, kind)).kind == kind
    assert (await engine.recall.previews.diff(plan_id, "link")).after.target == "here"


@pytest.mark.parametrize(
    "choices", [{"paths": ("same",)}, {"paths": ("../a",)}, {"hunks": {"a": ("0",)}}, {"hunks": {"none": ()}}]
)
async def test_a_path_or_hunk_that_is_not_in_the_plan_is_a_bad_request(engine, workspace, choices):
    write_files(workspace, {"a": "1\n", "same": "1"})
    checkpoint = await engine.snapshot()
    write_files(workspace, {"a": "2\n"})
    with pytest.raises(BadRequest):
        await engine.preview(checkpoint, **choices)


async def test_a_partial_plan_is_stale_only_for_its_own_paths(engine, workspace):
    write_files(workspace, {"a": "1", "b": "1"})
    checkpoint = await engine.snapshot()
    write_files(workspace, {"a": "2", "b": "2"})
    only_a, only_b = (
        await engine.preview(checkpoint, paths=("a",)),
        await engine.preview(checkpoint, paths=("b",)),
    )
    write_files(workspace, {"b": "3"})
    with pytest.raises(Stale):
        await engine.apply(only_b)
    await engine.apply(only_a)
    assert [(workspace / name).read_text() for name in "ab"] == ["1", "3"]


async def test_undo_is_stale_once_a_written_path_has_changed_and_can_then_be_previewed(engine, workspace):
    write_files(workspace, {"a": "1"})
    checkpoint = await engine.snapshot()
    write_files(workspace, {"a": "2"})
    applied = await engine.restore(checkpoint)
    write_files(workspace, {"a": "3", "later": "x"})
    with pytest.raises(Stale):
        await engine.undo(applied)
    await engine.restore(operation_id=applied.operation_id)
    assert [(workspace / name).read_text() for name in ("a", "later")] == ["2", "x"]


async def test_edits_by_hand_are_still_kept_after_a_recall_and_its_undo(engine, workspace):
    middle = "\n" * 9
    write_files(workspace, {"code": f"first{middle}last", ".gitignore": ".env", ".env": "old"})
    async with engine.turn() as checkpoint:
        write_files(workspace, {"code": f"agent{middle}last"})
    write_files(workspace, {"code": f"agent{middle}mine", "notes": "mine", ".env": "mine"})
    await engine.undo(await engine.restore(checkpoint.id, paths=(".", ".env")))

    assert attribution(await engine.preview(checkpoint.id)) == {"code": "mixed", "notes": "outside"}
    await engine.restore(checkpoint.id, keep_others=True)
    kept = [(workspace / name).read_text() for name in ("code", "notes", ".env")]
    assert kept == [f"first{middle}mine", "mine", "mine"]
