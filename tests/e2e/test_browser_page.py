"""The client in its surroundings: a server that is not ready, a proxy, another language, other plugins."""

import json
import re
import signal

import aiohttp
import anyio
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server
from playwright.async_api import expect

from tests.e2e.chat import show, texts_in, titled_session
from tests.e2e.hosting import python_without_git, signal_sidecar
from tests.folders import write_files
from tests.support.steps import bash

pytestmark = pytest.mark.hosts("0.2.1")


async def test_without_git_there_is_one_notice_and_no_button(new_dsh, workspace, tmp_path, open_page):
    dsh = await new_dsh(ready=False, config={"python": python_without_git(tmp_path)})
    session = await titled_session(dsh, workspace)
    await session.send("say hello")
    chat = await show(await open_page(dsh), session)
    await expect(chat.toasts).to_contain_text("git", ignore_case=True)
    await chat.send("and again")
    await chat.shows("say hello", "and again")
    await expect(chat.toasts).to_have_count(1)
    await expect(chat.button("Recall")).to_have_count(0)
    await expect(chat.button("History")).to_have_count(0)

    await chat.button("Dismiss").click()
    async with chat.page.expect_response("**/takeback/status"):
        await chat.page.reload()
    await chat.shows("say hello", "and again")
    await expect(chat.toasts).to_have_count(0)


async def test_the_page_recovers_from_a_crash_and_tells_of_a_failed_checkpoint(new_dsh, workspace, open_page):
    dsh = await new_dsh(config={"maxWorkspaceFiles": 2})
    session = await titled_session(dsh, workspace)
    await session.send("say hello")
    chat = await show(await open_page(dsh, locale="zh-CN"), session)
    await expect(chat.button("撤回")).to_be_visible()
    async with chat.page.expect_websocket(lambda socket: "takeback" in socket.url):
        signal_sidecar(dsh, signal.SIGKILL)
    await dsh.ready()

    write_files(workspace, dict.fromkeys("abc", ""))
    await session.send("too many files")
    await session.send("still too many")
    await expect(chat.page.get_by_role("img", name="没有检查点")).to_have_count(2)
    await expect(chat.toasts).to_have_count(1)
    await chat.press("撤回", on="still too many")
    # The reason is a sentence of the server's inside another.
    reason = await chat.toasts.inner_text()
    assert re.search("[\u4e00-\u9fff]", reason)
    await expect(chat.dialog.get_by_role("note")).to_contain_text(reason.strip())


async def test_the_page_follows_a_reload_of_the_plugin_and_can_leave_an_edit_as_a_draft(
    new_dsh, workspace, open_page
):
    dsh = await new_dsh()
    session = await titled_session(dsh, workspace)
    await session.send("first try", bash("touch added.txt"))
    chat = await show(await open_page(dsh), session)
    await expect(chat.button("Recall")).to_be_visible()
    async with chat.page.expect_websocket(lambda socket: "takeback" in socket.url):
        dsh.configure(editSubmitsImmediately=False)
    await dsh.ready()

    await chat.press("Edit and resend", on="first try")
    await chat.page.get_by_role("textbox", name="Edited message").fill("second try")
    await chat.button("Continue").click()
    await chat.apply()
    await chat.has_draft("second try")
    await chat.shows()
    assert texts_in(workspace) == {}


def behind_prefix(origin, http):
    """A reverse proxy that serves DSH under /dsh/ and nothing else."""

    async def relay(source, sink):
        async for message in source:
            await (sink.send_str if isinstance(message.data, str) else sink.send_bytes)(message.data)
        await sink.close()

    async def forward(request):
        url = origin + request.raw_path.removeprefix("/dsh")
        headers = {name: request.headers[name] for name in FORWARDED if name in request.headers}
        if request.headers.get("Upgrade") == "websocket":
            async with http.ws_connect(url, headers=headers) as upstream, anyio.create_task_group() as relays:
                await (browser := web.WebSocketResponse()).prepare(request)
                relays.start_soon(relay, upstream, browser)
                relays.start_soon(relay, browser, upstream)
            return browser
        body = await request.read()
        async with http.request(
            request.method, url, headers=headers, data=body, allow_redirects=False
        ) as got:
            kept = {name: got.headers[name] for name in RETURNED if name in got.headers}
            await (response := web.StreamResponse(status=got.status, headers=kept)).prepare(request)
            async for chunk in got.content.iter_any():
                await response.write(chunk)
            return response

    app = web.Application()
    app.router.add_route("*", "/dsh/{rest:.*}", forward)
    return Server(app)


FORWARDED = ("Host", "Origin", "Cookie", "Content-Type")
RETURNED = ("Content-Type", "Location", "Set-Cookie")


async def test_requests_and_the_socket_work_behind_a_path_prefix(dsh, workspace, open_page):
    session = await titled_session(dsh, workspace)
    await session.send("do the work", bash("touch added.txt"))
    page = await open_page(dsh)
    async with (
        aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as http,
        behind_prefix(dsh.origin, http) as proxy,
    ):
        async with page.expect_websocket(lambda socket: "/dsh/takeback/events" in socket.url) as opened:
            await page.goto(dsh.login_url.replace(dsh.origin, str(proxy.make_url("/dsh"))))
        chat = await show(page, session)
        await chat.preview("do the work")
        async with (await opened.value).expect_event(
            "framereceived", lambda data: "recall.completed" in data
        ):
            await chat.apply()
        assert texts_in(workspace) == {}
        await page.close()


async def test_chinese_follows_the_host_for_our_words_and_the_servers(dsh, workspace, open_page):
    session = await titled_session(dsh, workspace)
    await session.send("开始", bash("touch 新文件"))
    chat = await show(await open_page(dsh, locale="zh-CN"), session)
    workspace.rename(workspace.with_name("别处"))
    workspace.mkdir()
    (workspace / "另一个").touch()
    await chat.press("撤回", on="开始")
    await chat.box("全部撤回").check()
    await expect(chat.row("另一个")).to_contain_text("删除")
    await expect(chat.dialog.get_by_role("alert")).to_contain_text("文件夹")
    assert re.findall("[A-Za-z]+", (await chat.dialog.inner_text()).replace(str(workspace), "")) == []


@pytest.mark.hosts("0.1.2a3", "0.2.1")
async def test_slash_commands_are_described_and_answered_in_chinese(dsh, workspace, open_page):
    session = await titled_session(dsh, workspace)
    await session.send("开始")
    await session.command("/checkpoint 好的")
    await session.command("/undo-recall")
    chat = await show(await open_page(dsh, locale="zh-CN"), session)
    await expect(chat.page.locator(".tb-command")).to_contain_text(["检查点 好的 已保存", "没有可以撤销"])
    await chat.type("/undo")
    await expect(chat.page.get_by_text("撤销上一次撤回")).to_be_visible()


NEIGHBOUR = """
window.__ModuleLoader__.load({ id: 'neighbour', factory: require => ({ inject: ['slots'], apply({ slots }) {
  const { createElement: h } = require('react'), name = 'conversation.chat.node'
  const Badge = props => {
    const inner = slots.entries(name).find(({ options }) => options.key === 'user' && !options.priority)
    return h('div', null, h(inner.component, props), h('i', null, 'from the neighbour'))
  }
  slots.inject(name, () => slots.register({ name, key: 'user', priority: -1, locale: 'chat' }, Badge))
} }) })
"""


async def test_another_plugin_that_wraps_messages_keeps_working(new_dsh, workspace, tmp_path, open_page):
    (folder := tmp_path / "neighbour").mkdir()
    exports = {".": "./index.js", "./client": "./client.js", "./package.json": "./package.json"}
    manifest = {
        "name": "neighbour",
        "type": "module",
        "exports": exports,
        "dsh": {"client": {"platform": "web"}},
    }
    (folder / "package.json").write_text(json.dumps(manifest))
    (folder / "index.js").write_text("export function apply() {}")
    (folder / "client.js").write_text(NEIGHBOUR)
    dsh = await new_dsh(patches=[{"insert": [{"id": "neighbour", "name": str(folder / "index.js")}]}])
    session = await titled_session(dsh, workspace)
    await session.send("say hello")
    chat = await show(await open_page(dsh), session)
    await expect(chat.messages).to_contain_text("from the neighbour")
    await chat.preview("say hello")
