"""Git goes back too, by mouse on the real hosts: what the plan shows, what is done, and what stays."""

from functools import partial

import pytest
from playwright.async_api import expect

from tests.e2e.chat import after_work as open_after_work
from tests.e2e.chat import show, titled_session
from tests.repositories import make_repository, seen_in, shell
from tests.support.steps import bash

newest = pytest.mark.hosts("0.2.1")

COMMIT = "echo agent >> a; git commit -am 'Extend <b>a'"


@pytest.fixture(autouse=True)
def earlier(workspace):
    make_repository(workspace)
    shell(workspace, "git config user.name Test; git config user.email test@example.invalid")
    return seen_in(workspace)


@pytest.fixture
def after_work(dsh, workspace, open_page):
    return partial(open_after_work, dsh, workspace, open_page, {})


@pytest.fixture
def remote(workspace):
    shell(workspace, "git init --bare ../far; git remote add origin ../far; git push -u origin main")


def log_and_status(folder):
    return shell(folder, "git log --format=%s; git status --short").splitlines()


async def settled(chat, verdict):
    await expect(chat.dialog.locator("footer")).to_contain_text(verdict)


async def test_a_commit_is_taken_back_and_that_is_undone(after_work, workspace, earlier):
    chat = await after_work(COMMIT)
    later = seen_in(workspace)
    await chat.preview("do the work")
    await expect(chat.git_box).to_be_checked()
    await expect(chat.git.get_by_role("listitem")).to_have_text(["1 commit on mainTaken backExtend <b>a"])
    await settled(chat, "Git goes back.")
    await chat.apply()
    await expect(chat.toasts).to_contain_text("Message recalled. 1 file went back. Git went back too.")
    assert (log_and_status(workspace), seen_in(workspace)) == (["on main", "first"], earlier)

    await chat.undo()
    await chat.shows("say hello", "do the work")
    assert (log_and_status(workspace), seen_in(workspace)) == (["Extend <b>a", "on main", "first"], later)


@newest
async def test_git_stays_if_it_is_unticked_and_the_undo_leaves_it_too(after_work, workspace):
    chat = await after_work(COMMIT)
    await chat.preview("do the work")
    await chat.choose("Conversation only")
    await expect(chat.git).to_be_hidden()
    await chat.choose("Files only")
    await chat.git_box.uncheck()
    await settled(chat, "Git stays as it is.")
    await chat.apply()
    await expect(chat.toasts).to_have_text("1 file went back.In git this stays: 1 commit on mainUndo")
    assert log_and_status(workspace) == ["Extend <b>a", "on main", "first", " M a"]
    await chat.undo()
    assert log_and_status(workspace) == ["Extend <b>a", "on main", "first"]


@newest
@pytest.mark.parametrize("scope", ["Files and conversation", "Files only", "Just this one"])
async def test_with_every_file_unticked_git_still_goes_back(after_work, workspace, scope):
    chat = await after_work(COMMIT)
    await chat.preview("do the work")
    await chat.choose(scope)
    await expect(chat.confirm).to_be_enabled()
    await chat.box("All files").uncheck()
    await expect(chat.dialog).to_contain_text("git go")
    await chat.apply()
    assert log_and_status(workspace) == ["on main", "first", " M a"]


@newest
async def test_a_deleted_repository_comes_back_and_history_undoes_that(after_work, workspace, earlier):
    chat = await after_work("rm -rf .git")
    await chat.preview("do the work")
    await expect(chat.git).to_contain_text("the repository deletedTaken back")
    await expect(chat.dialog.get_by_role("alert")).to_have_count(0)
    await chat.choose("Files only")
    await chat.git_box.uncheck()
    await expect(chat.dialog.locator("[aria-busy=false]")).to_contain_text("1 change stays")
    await expect(chat.confirm).to_be_disabled()
    await chat.git_box.check()
    await expect(chat.dialog).to_contain_text("Only git goes back.")
    await chat.apply()
    await expect(chat.toasts).to_have_text("Git went back.Undo")
    assert seen_in(workspace) == earlier

    await chat.button("History").click()
    await chat.button("Undo…", chat.row("with git")).click()
    await expect(chat.git_box).to_be_checked()
    await chat.button("Undo", chat.dialog).click()
    await expect(chat.toasts).to_contain_text("Undone. Git went back too.")
    assert not (workspace / ".git").exists()


@newest
async def test_a_step_that_left_a_rebase_in_conflict_goes_back_and_returns(after_work, workspace, earlier):
    chat = await after_work("git rebase side")
    later = seen_in(workspace)
    await chat.back_to("Run a command")
    await expect(chat.row("a rebase under way")).to_contain_text("Taken back")
    await chat.apply()
    assert seen_in(workspace) == earlier
    await chat.undo()
    assert seen_in(workspace) == later
    assert "rebase in progress" in shell(workspace, "git status")


@newest
async def test_the_persons_commit_on_top_goes_back_only_if_they_say_so(after_work, workspace, earlier):
    chat = await after_work(COMMIT)
    shell(workspace, "echo mine > b; git commit -am Mine")
    await chat.preview("do the work")
    await expect(chat.dialog).to_contain_text("in 1 file are kept. Other changes in git are kept.")
    await expect(chat.row("2 commits on main")).to_contain_text("by the agent and othersStays")
    await expect(chat.git_box).to_be_disabled()
    await chat.apply()
    await expect(chat.toasts).to_contain_text("In git this stays: 2 commits on main")
    assert log_and_status(workspace) == ["Mine", "Extend <b>a", "on main", "first", " M a"]

    await chat.undo()
    await chat.preview("do the work")
    await chat.box("Take back everything").check()
    await expect(chat.dialog).to_contain_text("Other changes in git go back only if git does.")
    await chat.git_box.check()
    await expect(chat.dialog).to_contain_text("Other changes in git go back too.")
    await chat.apply()
    assert seen_in(workspace) == earlier


@newest
async def test_the_persons_switch_of_branch_is_the_first_thing_said(after_work, workspace):
    chat = await after_work("echo agent > b")
    shell(workspace, "git checkout side")
    await chat.preview("do the work")
    await expect(chat.dialog.locator("fieldset > *").first).to_contain_text("You are on side now")
    await expect(chat.dialog.get_by_text("You are on side now")).to_have_count(1)
    await expect(chat.row("switched to side")).to_contain_text("not by the agentStays")
    await chat.apply()
    assert shell(workspace, "git branch --show-current; git status --short; cat b") == "side\n1\n"


@newest
async def test_a_pushed_commit_stays_and_the_model_is_told(after_work, workspace, remote, model):
    chat = await after_work(f"{COMMIT}; git push; git tag v1")
    await chat.preview("do the work")
    await expect(chat.git_box).not_to_be_checked()
    await expect(chat.row("1 commit on main")).to_contain_text("StaysA remote has commits of it")
    await chat.git_box.check()
    await settled(chat, "Git goes back in part.")
    await chat.apply()
    await expect(chat.toasts).to_contain_text("Git went back too.In git this stays: 1 commit on main")
    assert log_and_status(workspace) == ["Extend <b>a", "on main", "first", " M a"]
    assert shell(workspace, "git tag") == ""

    model.script("do the work", "Not again.")
    await chat.has_draft("do the work")
    await chat.composer.press("Enter")
    await expect(chat.page.get_by_text("Not again.")).to_be_visible()
    assert model.requests[-1].mentions("In git this stays: 1 commit on main")


@newest
async def test_a_held_lock_is_refused_and_a_moved_ref_gets_a_new_plan(after_work, workspace):
    chat = await after_work(COMMIT)
    later = seen_in(workspace)
    await chat.preview("do the work")
    (lock := workspace / ".git/index.lock").touch()
    await chat.confirm.click()
    await expect(chat.dialog.get_by_role("alert")).to_contain_text("index.lock exists, so git is at work")
    await expect(chat.confirm).to_be_enabled()
    assert lock.exists() and seen_in(workspace) == later

    lock.unlink()
    shell(workspace, "git commit --allow-empty -m Mine")
    await chat.confirm.click()
    await expect(chat.dialog).to_contain_text("Something in git has changed since the plan was made.")
    await expect(chat.row("2 commits on main")).to_contain_text("Stays")
    assert log_and_status(workspace) == ["Mine", "Extend <b>a", "on main", "first"]


@newest
async def test_thousands_of_tags_are_one_row_and_bury_nothing(after_work, workspace):
    shell(workspace, "git init -b main lib; git -C lib config include.path ../../.git/config")
    chat = await after_work(
        'for n in $(seq 12); do git commit --allow-empty -m "Commit $n"; done;'
        "seq 3000 | sed 's|.*|create refs/tags/v& HEAD|' | git update-ref --stdin;"
        "git -C lib commit --allow-empty -m Begin"
    )
    await chat.preview("do the work")
    rows = chat.git.get_by_role("listitem")
    await expect(rows).to_contain_text(["12 commits on main", "3,000 tags", "1 commit on mainin lib"])
    await chat.button("and 9 more").click()
    await expect(rows.first).to_contain_text("Commit 3and 2 more")
    await chat.open_file("3,000 tags")
    await expect(chat.row("new tag v1000")).to_be_attached()
    assert await rows.count() < 100
    await chat.git_box.uncheck()
    await chat.apply()
    await expect(chat.toasts).to_contain_text("12 commits on main, new tag v1, new tag v10 and 2,999 more")
    await chat.undo()
    await chat.preview("do the work")
    await chat.apply()
    assert shell(workspace, "git tag") == ""


@newest
async def test_an_edit_takes_the_commit_back_in_chinese(dsh, workspace, open_page, model, earlier):
    session = await titled_session(dsh, workspace)
    await session.send("do the work", bash(COMMIT))
    chat = await show(await open_page(dsh, locale="zh-CN"), session)
    model.script("do less", "Nothing, then.")
    await chat.press("编辑并重新发送", on="do the work")
    await chat.page.get_by_role("textbox", name="编辑后的消息").fill("do less")
    await chat.page.keyboard.press("Enter")
    await expect(chat.box("同时还原 git")).to_be_checked()
    await expect(chat.git).to_contain_text("main 上有 1 个新提交")
    await chat.button("撤回", chat.dialog).click()
    await expect(chat.toasts).to_contain_text("git 也已还原")
    assert seen_in(workspace) == earlier
