"""`dsh-takeback demo`, as a person runs it."""

import os
import re
import signal
import subprocess
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import aiohttp
import anyio
import psutil
from anyio.streams.buffered import BufferedByteReceiveStream
from playwright.async_api import expect

from dsh_takeback.plugin.demo import project, sessions
from dsh_takeback.plugin.demo.client import eventually
from tests.browser import COMPOSER, show_session
from tests.e2e.chat import Chat, texts_outside_git
from tests.folders import git
from tests.support.client import ProbingClient
from tests.systems import hiding

COMMAND = [str(Path(sysconfig.get_path("scripts")) / "dsh-takeback"), "demo", "--no-open"]


async def test_the_demo_commits_recalls_keeps_a_hand_edit_restores_a_session_and_cleans_up(open_page):
    async with await anyio.open_process(
        COMMAND, stdin=subprocess.DEVNULL, stderr=None, start_new_session=True
    ) as demo:
        try:
            welcome = await BufferedByteReceiveStream(demo.stdout).receive_until(b"Ctrl+C", 4096)
            login_url, folder = re.search(r"Open (\S+).*project is (.+?)\n", welcome.decode(), re.S).groups()
            started = psutil.Process(demo.pid).children(recursive=True)
            async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:
                dsh = ProbingClient()
                dsh.http, dsh.origin = http, login_url.partition("/?")[0]
                (await http.get(login_url)).release()
                await take_the_tour(dsh, await open_page(SimpleNamespace(login_url=login_url)), Path(folder))
        finally:
            if demo.returncode is None:
                os.killpg(demo.pid, signal.SIGINT)  # as a terminal does
            await demo.wait()
    assert demo.returncode == 0
    assert not Path(folder).parent.exists()
    assert psutil.wait_procs(started, timeout=20)[1] == []


async def is_idle(session):
    """The demo has no probe to ask."""
    return not (await session.client.sessions())[session.id]["running"]


async def last_message(session):
    items = (await session.client.api("history/list", sessionId=session.id))["items"]
    return [item["id"] for item in items if item["kind"] == "message"][-1]


async def take_the_tour(dsh, page, folder):
    by_title = {
        item["projections"]["values"].get("title"): key for key, item in (await dsh.sessions()).items()
    }
    tour = dsh.session(by_title[sessions.TOUR])
    seeded = texts_outside_git(folder)

    await show_session(page, "Loyalty cards")
    await page.get_by_text("tenth cup").first.wait_for()
    chat, shown = dsh.session(by_title["Loyalty cards"]), Chat(page)
    for earlier_turns, scope in enumerate(["Files only", "Files and conversation"]):
        await page.locator(COMPOSER).fill(f"anything, {scope}")
        await page.keyboard.press("Enter")
        await page.get_by_text("to take it back").nth(earlier_turns).wait_for()
        await eventually(lambda: is_idle(chat))
        edited = texts_outside_git(folder)
        assert "matcha" in edited["shop.py"] and "teas/matcha.md" in edited and "old-prices.txt" not in edited
        assert git(folder, "log", "--format=%s") == b"Add matcha to the menu\nOpen the shop\n"
        assert git(folder, "status", "--short") == b""
        await shown.preview(f"anything, {scope}")
        await shown.choose(scope)
        await expect(shown.git).to_contain_text("1 commit on mainTaken backAdd matcha to the menu")
        await shown.apply()
        await shown.button("Dismiss", shown.toasts).click()
        assert git(folder, "log", "--format=%s") == b"Open the shop\n"
        assert texts_outside_git(folder) == seeded

    await tour.recall(await last_message(tour), keepOthers=True)
    long_turn = by_title[sessions.LONG_TURN]
    message = await last_message(dsh.session(long_turn))
    steps = (await dsh.api("steps/list", sessionId=long_turn, messageId=message))["items"]
    plan = await dsh.api("recall/preview", sessionId=long_turn, stepId=steps[9]["id"], keepOthers="auto")
    await dsh.api("recall/apply", planId=plan["planId"])
    guide = {
        f"guide/{tea}.md": f"# {tea.title()}\n\nWater at {degrees} °C.\n"
        for tea, degrees in sessions.DEGREES.items()
    }
    assert texts_outside_git(folder) == project.FILES | guide | {
        "shop.py": project.SHOP.replace("agian", "again")
    }

    [trashed] = (await dsh.api("trash/list"))["items"]
    await dsh.api("trash/restore", sessionIds=[trashed["id"]])
    await page.get_by_role("treeitem").filter(has_text=sessions.TRASHED).wait_for()


def test_without_git_the_demo_says_so_in_one_line_and_leaves_nothing(tmp_path):
    environment = os.environ | {"PATH": str(tmp_path), "TMPDIR": str(tmp_path)}
    done = subprocess.run([*hiding("git"), *COMMAND], env=environment, capture_output=True, text=True)
    assert done.returncode != 0
    assert "git" in done.stderr and done.stderr.count("\n") == 1
    assert list(tmp_path.glob("dsh-takeback-demo-*")) == []
