"""What a snapshot does not know is never taken for absent."""

import os
import shutil

import pytest

from dsh_takeback.handlers.core.errors import NoCheckpoint, Refused, Stale, TakebackError
from tests.cases import EARLIER, lay_out, refused, remove, restore_and_undo, stores_in
from tests.engine import actions, open_engine, reasons, without_budget
from tests.folders import git, state_of, write_files
from tests.systems import only_on_linux


def without_object(store, name):
    """Leaves the store's other objects loose."""
    oid = git(store, "rev-parse", name).decode().strip()
    packs = [path.read_bytes() for path in store.glob("objects/pack/*.pack")]
    for path in store.glob("objects/pack/*"):
        path.unlink()
    for pack in packs:
        git(store, "unpack-objects", input=pack)
    (store / "objects" / oid[:2] / oid[2:]).unlink()


LOSSES = {
    "state folder": lambda store, ref: shutil.rmtree(store.parents[1]),
    "store": lambda store, ref: shutil.rmtree(store),
    "ref": lambda store, ref: (store / ref).unlink(),
    "content of the ref": lambda store, ref: (store / ref).write_bytes(b""),
    "packs": lambda store, ref: [path.unlink() for path in store.glob("objects/pack/*")],
    "file": lambda store, ref: without_object(store, f"{ref}:files/folder/b"),
    "folder": lambda store, ref: without_object(store, f"{ref}:files/folder"),
    "manifest": lambda store, ref: without_object(store, f"{ref}:manifest"),
}


@only_on_linux
@pytest.mark.parametrize("after_preview", [False, True], ids=["before-preview", "after-preview"])
@pytest.mark.parametrize("loss", LOSSES)
async def test_a_checkpoint_that_lost_a_part_is_an_error_and_new_ones_work(
    home, workspace, loss, after_preview
):
    async with open_engine(home, workspace, hint=True) as engine:
        write_files(workspace, {"a": "earlier", "folder/b": "earlier too"})
        earlier, checkpoint = state_of(workspace), await engine.snapshot()
        ref = f"refs/snapshots/{engine.context.catalog.checkpoints.get(checkpoint).snapshot_id}"
        write_files(workspace, {"a": "later", "folder/b": "later too", "c": "added"})
        preview = after_preview and await engine.preview(checkpoint)
        LOSSES[loss](*stores_in(home), ref)

        before = state_of(workspace)
        try:
            await engine.apply(preview or await engine.preview(checkpoint))
        except TakebackError as failure:
            assert "Unexpected" not in str(failure) and state_of(workspace) == before
        else:
            # A plan that is already made needs only the files.
            assert after_preview and "ref" in loss and state_of(workspace) == earlier

        lay_out(workspace, earlier)
        again = await engine.snapshot()
        lay_out(workspace, {})
        await restore_and_undo(engine, again, earlier)


async def test_after_every_file_is_deleted_all_come_back(engine, workspace):
    lay_out(workspace, EARLIER)
    checkpoint = await engine.snapshot()
    lay_out(workspace, {})
    await restore_and_undo(engine, checkpoint, EARLIER)


@pytest.mark.parametrize("rules", [".gitignore", ".git/info/exclude"])
@without_budget
async def test_what_was_ignored_survives_the_loss_of_the_rule(engine, workspace, rules):
    git(workspace, "init")
    files = {".env": "KEY=1", "data/set.csv": "1,2", "large.db": bytes(2 << 20)}
    write_files(workspace, files | {rules: ".env\ndata/\n*.db\n"})
    async with engine.turn() as checkpoint:
        write_files(workspace, {rules: "", "data/new.csv": "3,4"})
    expected = state_of(workspace)
    if rules == ".gitignore":
        expected[b".gitignore"] = (expected[b".gitignore"][0], b".env\ndata/\n*.db\n")
    preview = await restore_and_undo(engine, checkpoint.id, expected)
    assert {"data": "ignored-folder", "large.db": "ignored-large"}.items() <= reasons(preview).items()


@without_budget
async def test_a_new_ignore_rule_hides_nothing_that_the_checkpoint_stored(engine, workspace):
    write_files(workspace, {"src/a": "earlier", "src/gone": "earlier", "large": bytes(2 << 20)})
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    write_files(workspace, {".gitignore": "src/\nlarge\n", "src/a": "later", "large": b"1" * (2 << 20)})
    write_files(workspace, {"src/new": "never seen"})
    (workspace / "src/gone").unlink()
    await restore_and_undo(engine, checkpoint, expected | {b"src/new": state_of(workspace)[b"src/new"]})


@pytest.mark.parametrize("sizes", [(10, 11), (11, 10), (11, 12)], ids=["grows", "shrinks", "stays-large"])
async def test_a_file_on_either_side_of_the_size_limit_is_left_and_listed(home, workspace, sizes):
    async with open_engine(home, workspace, maxFileBytes=10) as engine:
        write_files(workspace, {"folder/file": bytes(sizes[0])})
        checkpoint = await engine.snapshot()
        write_files(workspace, {"folder/file": bytes(sizes[1])})
        preview = await restore_and_undo(engine, checkpoint, state_of(workspace))
    assert (actions(preview), reasons(preview)) == ({}, {"folder/file": "too-large"})


@pytest.mark.parametrize(
    ("rule", "is_excluded_first"),
    [
        ("home/dsh-takeback/exclude.txt", True),
        ("home/dsh-takeback/exclude.txt", False),
        ("project/out/CACHEDIR.TAG", True),
    ],
)
async def test_a_path_that_only_one_side_excludes_is_left(
    engine, workspace, tmp_path, rule, is_excluded_first
):
    write_files(tmp_path, {"project/out/a": "earlier"} | ({rule: "out/"} if is_excluded_first else {}))
    checkpoint = await engine.snapshot()
    write_files(tmp_path, {"project/out/a": "later", "project/out/b": "new", rule: "out/"})
    if is_excluded_first:
        (tmp_path / rule).unlink()
    preview = await restore_and_undo(engine, checkpoint, state_of(workspace))
    assert reasons(preview) == {"out": "excluded"}


@only_on_linux
async def test_a_fifo_is_neither_read_nor_removed(engine, workspace):
    write_files(workspace, {"was-a-file": "x"})
    checkpoint = await engine.snapshot()
    (workspace / "was-a-file").unlink()
    for name in ("was-a-file", ".gitignore"):
        os.mkfifo(workspace / name)
    preview = await restore_and_undo(engine, checkpoint, state_of(workspace))
    assert reasons(preview) == {"was-a-file": "special", ".gitignore": "special"}


@only_on_linux
@pytest.mark.parametrize("fate", ["moved", "replaced", "made anew"])
async def test_a_folder_that_is_gone_or_another_is_never_a_routine_plan(engine, workspace, fate):
    lay_out(workspace, EARLIER)
    checkpoint = await engine.snapshot()
    routine = await engine.preview(checkpoint)
    remove(workspace) if fate == "made anew" else workspace.rename(workspace.with_name("elsewhere"))
    if fate != "moved":
        write_files(workspace, {"theirs": "another project"})

    assert [warning.code for warning in (await engine.preview(checkpoint)).warnings] == ["workspace-replaced"]
    assert routine.warnings == []
    with pytest.raises(Stale):
        await engine.apply(routine)
    preview = await engine.preview(checkpoint)
    with pytest.raises(Refused, match="acknowledged"):
        await engine.apply(preview)
    assert os.path.exists(workspace / "theirs") == (fate != "moved")
    await engine.apply(preview, acknowledged=True)
    assert state_of(workspace) == EARLIER


@pytest.mark.parametrize("change", [{"a": "again"}, {"created": "new"}, {"gone": "back by hand"}])
async def test_a_plan_is_stale_after_any_change_to_what_it_would_do(engine, workspace, change):
    write_files(workspace, {"a": "earlier", "gone": "earlier"})
    checkpoint = await engine.snapshot()
    write_files(workspace, {"a": "later"})
    (workspace / "gone").unlink()
    preview = await engine.preview(checkpoint)
    write_files(workspace, change)
    async with refused(workspace, Stale, match=next(iter(change))):
        await engine.apply(preview)


async def test_a_checkpoint_that_was_dropped_after_the_preview_changes_nothing(engine, workspace):
    checkpoint = await engine.snapshot()
    write_files(workspace, {"a": "added"})
    preview = await engine.preview(checkpoint)
    await engine.drop(checkpoint)
    await engine.compact()
    async with refused(workspace, NoCheckpoint):
        await engine.apply(preview)
