"""What later versions of DSH change, and what stays off where the plugin does not know its way."""

import re

import aiohttp
import pytest
from playwright.async_api import expect

from dsh_takeback.plugin.demo.client import CallFailed, eventually
from tests.e2e.chat import show, titled_session
from tests.e2e.hosting import codes_of, files_in, plugin_row, until_quiet
from tests.e2e.test_browser_settings import open_settings
from tests.folders import git, write_files
from tests.support.runtimes import STAND_IN
from tests.support.steps import bash, call, subagent, write

pytestmark = pytest.mark.hosts(STAND_IN)


@pytest.mark.parametrize("how", ["delete", "recall", "DSH's own archive"])
async def test_a_worktree_keeps_its_ignored_files(dsh, workspace, how):
    write_files(workspace, {".gitignore": ".env\n.agents/\n"})
    tree = workspace / ".agents/worktrees/fix"
    for command in ("init", "add .", "commit -m first", f"worktree add {tree}"):
        git(workspace, *command.split())
    (tree / ".env").write_text("only here")
    session = await dsh.new_session(workspace)
    message = await session.send("go there", call("working_directory", cd=str(tree)))
    if how == "delete":
        assert (await dsh.api("trash/delete", sessionIds=[session.id]))["failed"] == []
    elif how == "recall":
        await session.recall(message, scope="conversation")
    else:
        await dsh.probe("archiveAsNewer", sessionId=session.id)
    assert session.id in await dsh.archived()
    assert (tree / ".env").exists() == (how != "DSH's own archive")


async def test_sessions_in_a_database_can_be_deleted_and_recalled_but_not_purged(
    new_dsh, model, workspace, tmp_path
):
    dsh = await new_dsh(env={"NEWER_DATABASE": str(tmp_path / "database")})
    assert codes_of((await dsh.api("status"))["problems"]) == ["session-storage"]
    session = await dsh.new_session(workspace, title="Soup")
    model.script("stir", "Stirred.")
    message = await session.send("cook", subagent("stir"), write("soup.txt", "hot"), "Cooked.")
    await until_quiet(session, message)
    blank = await dsh.new_session(workspace)
    found = await dsh.api("ghosts/scan")
    assert (found["items"], codes_of(found["warnings"])) == ([], ["session-storage"])

    assert (await dsh.api("trash/delete", sessionIds=[session.id]))["failed"] == []
    [item] = (await dsh.api("trash/list"))["items"]
    assert (item["title"], item["members"], set(await dsh.sessions())) == ("Soup", 2, {blank.id})
    said = (await dsh.api("trash/preview", sessionId=session.id))["messages"]
    assert [each["text"] for each in said][:2] == ["cook", "Cooked."]
    [refusal] = (await dsh.api("trash/purge", sessionIds=[session.id]))["failed"]
    assert "no way to remove" in refusal["message"]
    await dsh.api("storage/clean")

    assert (await dsh.api("trash/restore", sessionIds=[session.id]))["failed"] == []
    assert session.id in (await dsh.sessions()).keys() - await dsh.archived()
    await session.recall(message)
    assert files_in(workspace) == {}


async def test_with_files_on_another_machine_no_folder_here_is_stored_or_restored(new_dsh, workspace):
    dsh = await new_dsh(env={"NEWER_REMOTE": "1"})
    session = await dsh.new_session(workspace)
    message = await session.send("write", write("a.txt", "A"))
    assert codes_of((await dsh.api("status"))["problems"]) == ["remote-files"]
    for attempt in (session.preview(message), dsh.api("checkpoints/create", sessionId=session.id)):
        with pytest.raises(CallFailed, match="another machine"):
            await attempt
    assert not list(dsh.state.glob("stores/*"))
    assert (await dsh.api("trash/delete", sessionIds=[session.id]))["failed"] == []


DIES_AFTER_FORKING = """
export const apply = ctx => ctx.on('session/event', async (session, { type }) => {
  if (!process.env.DIE || type !== 'session/title' || !session.header.isSeeded) return
  await ctx.get('sessions').flush(session)
  process.kill(process.pid, 'SIGKILL')
})
"""


async def test_a_recall_is_finished_if_only_the_host_dies_after_its_fork(new_dsh, workspace, tmp_path):
    dsh = await new_dsh(patches=[plugin_row(tmp_path, "die", DIES_AFTER_FORKING)], env={"DIE": "1"})
    session = await dsh.new_session(workspace)
    await session.send("one")
    message = await session.send("two", write("a.txt", "A"))
    await session.rename("Renamed since")
    with pytest.raises(aiohttp.ClientError):
        await session.recall(message)
    dsh.env = {}
    await dsh.restart()

    async def is_finished():
        return session.id in await dsh.archived()

    await eventually(is_finished)
    [fork] = (await dsh.sessions()).keys() - {session.id}
    assert (list((await dsh.session(fork).messages()).values()), files_in(workspace)) == (["one"], {})


async def test_a_move_into_a_worktree_is_recalled_and_git_stays_clean(dsh, workspace):
    write_files(workspace, {"a.txt": "A"})
    for command in ("init", "add .", "commit -m first"):
        git(workspace, *command.split())
    session = await dsh.new_session(workspace)
    # In this host the tool of that name fails, so the other two do its work.
    enter = bash("git worktree add .agents/worktrees/fix; echo '*' > .agents/worktrees/.gitignore")
    moving = call("enter_worktree"), enter, call("working_directory", cd=".agents/worktrees/fix")
    fork = dsh.session((await session.recall(await session.send("go there", *moving)))["sessionId"])
    await fork.send("write here", write("new.txt", "N"))
    assert git(workspace, "status", "--short") == b"?? new.txt\n"


BREAKS_THE_PAGE = """
let loader
Object.defineProperty(window, '__ModuleLoader__', { get: () => loader, set(real) {
  loader = new Proxy(real, { get: (_, name) => name !== 'load' ? real[name] : module => real.load(
    module.id !== 'dsh-takeback' ? module : { ...module, factory(require) {
      const plugin = module.factory(require)
      return { ...plugin, apply(context) {
        const slots = new Proxy(context.slots, { get: (all, member) => ({
          inject: (slot, start) => slot.includes('header.utilities') || all.inject(slot, start),
        })[member] ?? all[member] })
        plugin.apply(new Proxy(context, { get: (_, member) => member === 'slots' ? slots : context[member] }))
      } }
    } }) })
} })
"""


@pytest.mark.hosts("0.2.1")
async def test_a_slot_that_the_page_lacks_costs_only_its_control(dsh, workspace, open_page):
    session = await titled_session(dsh, workspace)
    await session.send("write", write("a.txt", "A"))
    page = await open_page(dsh, before=lambda page: page.add_init_script(BREAKS_THE_PAGE))
    chat = await show(page, session)
    await chat.preview("write")
    await expect(page.get_by_role("button", name="History")).to_have_count(0)
    await chat.apply()
    await open_settings(page, "Doctor")
    await expect(page.get_by_text("it is not shown")).to_have_text(
        [re.compile(r": conversation\.session\.header\.utilities")]
    )
