"""Exact bytes, modes and names, whatever git would make of them."""

import os
import random
import shutil

import pytest

from tests.cases import EARLIER, FILE, FOLDER, LATER, LINK, lay_out, restore_and_undo
from tests.engine import actions
from tests.folders import git, state_of, write_files
from tests.systems import only_on_linux

NAMES = [
    "文件 名.txt".encode(), b" leading and trailing ", b"quo\"te'", b"back\\slash", b"new\nline", b"cr\r",
    b"tab\t", b"-rf", b"--", b"*", b"?[a]", b":(top)x", b"\xff\xfe", b"\x1b[31m", b"!x", b"#x", b"...",
    b"e\xcc\x81", b"\xc3\xa9", b"README", b"readme", b"git~1", b".git ", b".g\xe2\x80\x8cit", b".gitmodules",
    b"manifest", b"files", b"\\303", b"n" * 255, b".takeback-0-1", b"CON", b"a:b",
]  # fmt: skip


def contents(seed):
    return {
        "mixed.txt": b"one\r\ntwo\nthree\r%d" % seed,
        "ident.c": b"$Id$ $Id: old $ %d\n" % seed,
        "secret.key": b"plain %d\n" % seed,
        "model.bin": random.Random(seed).randbytes(5_000_000),
        "utf16.txt": f"\ufeff{seed}\r\n".encode("utf-16-le"),
        "zeros": bytes(seed * 1_048_576),
        "commands": b"data 3\nabc\ndone\nM 100644 inline x\n%d" % seed,
    }


async def test_attributes_and_filters_never_alter_a_byte(engine, workspace):
    git(workspace, "init")
    git(workspace, "config", "filter.shout.clean", "tr a-z A-Z")
    git(workspace, "config", "core.autocrlf", "true")
    attributes = (
        "* text=auto eol=crlf export-ignore\n*.c ident\n*.key filter=shout\n"
        "*.bin filter=lfs diff=lfs merge=lfs -text\nutf16.txt working-tree-encoding=UTF-16\n"
    )
    write_files(workspace, contents(0) | {".gitattributes": attributes})
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    write_files(workspace, contents(1))
    await restore_and_undo(engine, checkpoint, expected)


@only_on_linux
@pytest.mark.parametrize("umask", [0o022, 0o077, 0o000])
async def test_modes_and_empty_folders_come_back_under_any_umask(engine, workspace, umask):
    files = {b"file%o" % mode: (FILE | mode, b"x") for mode in (0o600, 0o444, 0o755, 0o666, 0o654, 0o4755)}
    folders = {b"folder%o" % mode: (FOLDER | mode, None) for mode in (0o700, 0o555, 0o777, 0o1777, 0o2775)}
    inner = {b"folder555/a": (FILE | 0o400, b"a"), b"folder2775/empty": (FOLDER | 0o755, None)}
    lay_out(workspace, expected := files | folders | inner)
    checkpoint = await engine.snapshot()
    usual = os.umask(umask)
    try:
        lay_out(workspace, {})
        await restore_and_undo(engine, checkpoint, expected)
        lay_out(workspace, {path: (mode & ~0o7777 | 0o711, data) for path, (mode, data) in expected.items()})
        await restore_and_undo(engine, checkpoint, expected)
    finally:
        os.umask(usual)


@only_on_linux
@pytest.mark.parametrize("shape", [b"%s", b"%s/%s"], ids=["files", "folders"])
async def test_any_name_is_restored(engine, workspace, shape):
    write_files(workspace, {shape.replace(b"%s", name): name for name in NAMES})
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    lay_out(workspace, {})
    preview = await restore_and_undo(engine, checkpoint, expected)
    assert len(actions(preview)) == len(NAMES)
    await engine.restore(checkpoint)
    for path in expected:
        os.chmod(os.path.join(bytes(workspace), path), 0o700)
    await restore_and_undo(engine, checkpoint, expected)


@only_on_linux
async def test_a_name_that_is_no_text_is_chosen_without_its_lookalike(engine, workspace):
    write_files(workspace, {b"\xff": "bytes", b"\\xff": "text"})
    checkpoint = await engine.snapshot()
    lay_out(workspace, {})
    await engine.restore(checkpoint, paths=("\\xff",))
    assert list(state_of(workspace)) == [b"\xff"]


@pytest.mark.parametrize(("first", "then"), [(EARLIER, LATER), (LATER, EARLIER)], ids=["back", "forth"])
async def test_every_kind_of_change_at_once(engine, workspace, first, then):
    lay_out(workspace, first)
    checkpoint = await engine.snapshot()
    lay_out(workspace, then)
    await restore_and_undo(engine, checkpoint, first)


@only_on_linux
async def test_swaps_of_type_touch_nothing_outside(engine, workspace, tmp_path):
    write_files(outside := tmp_path / "outside", {"inner": "not ours", "file": "not ours either"})
    untouched = state_of(outside)
    shapes = [
        {b"it": (FILE | 0o644, b"file")},
        {b"it": (FOLDER | 0o700, None), b"it/inner": (FILE | 0o644, b"ours")},
        {b"it": (FOLDER | 0o755, None)},
        {b"it": (LINK, bytes(outside))},
        {b"it": (LINK, b"../outside/file")},
        {b"it": (LINK, b"it")},
    ]
    for first in shapes:
        lay_out(workspace, first)
        checkpoint = await engine.snapshot()
        for then in shapes:
            lay_out(workspace, then)
            await restore_and_undo(engine, checkpoint, first)
    assert state_of(outside) == untouched


async def test_another_name_of_a_hard_linked_file_keeps_its_bytes(engine, workspace, tmp_path):
    write_files(workspace, {"a": "earlier"})
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    write_files(workspace, {"a": "later"})
    os.link(workspace / "a", tmp_path / "outside")
    await engine.restore(checkpoint)
    assert (state_of(workspace), (tmp_path / "outside").read_text()) == (expected, "later")


async def test_an_edit_of_the_same_size_with_its_time_put_back_is_seen(engine, workspace):
    write_files(workspace, {"a": "one", "b": "two"})
    for name in "ab":
        os.utime(workspace / name, (1, 1))
    await engine.snapshot()
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    write_files(workspace, {"a": "1!!"})
    os.utime(workspace / "a", (1, 1))
    await restore_and_undo(engine, checkpoint, expected)


async def test_files_that_are_not_in_the_plan_keep_their_inode_and_times(engine, workspace):
    def identities():
        statuses = {path.name: path.stat() for path in workspace.iterdir()}
        return {name: (each.st_ino, each.st_mtime_ns, each.st_ctime_ns) for name, each in statuses.items()}

    write_files(workspace, {str(number): str(number) for number in range(1000)})
    checkpoint = await engine.snapshot()
    write_files(workspace, {"500": "edited"})
    before = identities()
    await engine.restore(checkpoint)
    assert [name for name, identity in identities().items() if identity != before[name]] == ["500"]


async def test_deep_nesting_is_restored(engine, workspace):
    write_files(workspace, {"d/" * 200 + "file": "deep"})
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    shutil.rmtree(workspace / "d")
    await restore_and_undo(engine, checkpoint, expected)


@only_on_linux
async def test_files_of_nested_repositories_are_covered_and_no_git_folder_changes(
    engine, workspace, tmp_path
):
    def repository(folder, *, commit=True):
        write_files(folder, {"file": "earlier", ".gitignore": "*.log\n", "ignored.log": "asks the index"})
        git(folder, "init")
        if commit:
            git(folder, "add", ".")
            git(folder, "commit", "-m", "First")

    def git_data():
        found = {path: entry for path, entry in state_of(tmp_path).items() if b".git" in path.split(b"/")}
        return found, {path: os.lstat(tmp_path / os.fsdecode(path)).st_mtime_ns for path in found}

    for folder in (workspace, workspace / "nested", tmp_path / "library"):
        repository(folder)
    repository(workspace / "no-commit", commit=False)
    git(workspace, "-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "library", "submodule")
    git(tmp_path / "library", "worktree", "add", workspace / "worktree")
    expected, untouched, checkpoint = state_of(workspace), git_data(), await engine.snapshot()
    for folder in ("", "nested", "no-commit", "submodule", "worktree"):
        write_files(workspace / folder, {"file": "later", "added": "new"})
    await restore_and_undo(engine, checkpoint, expected)
    assert git_data() == untouched


async def test_a_repository_made_after_the_checkpoint_keeps_its_git_folder(engine, workspace):
    checkpoint = await engine.snapshot()
    write_files(workspace, {"clone/file": "x"})
    git(workspace / "clone", "init")
    expected = {path: entry for path, entry in state_of(workspace).items() if path != b"clone/file"}
    await restore_and_undo(engine, checkpoint, expected)


@only_on_linux
@pytest.mark.parametrize(
    "pointer",
    [(LINK, b".git"), (FILE | 0o644, b"gitdir: \0"), (FILE | 0o644, b"gitdir: " + b"long" * 2000)],
    ids=["loop", "nul", "too-long"],
)
async def test_a_git_entry_that_leads_nowhere_is_no_repository(engine, workspace, pointer):
    lay_out(workspace, expected := EARLIER | {b".git": pointer, b".gitignore": (FILE | 0o644, b"same")})
    checkpoint = await engine.snapshot()
    (workspace / "edited").unlink()
    await restore_and_undo(engine, checkpoint, expected)
