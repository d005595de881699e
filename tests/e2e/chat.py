"""A conversation in the browser, by the names that a person sees."""

import re
import uuid

from playwright.async_api import expect

from tests.browser import COMPOSER, show_session
from tests.e2e.hosting import files_in
from tests.folders import write_files
from tests.support.steps import bash

LINES = "".join(f"line {number}\n" for number in range(1, 31))


class Chat:
    def __init__(self, page):
        self.page = page
        self.composer = page.locator(COMPOSER)
        self.messages = page.locator("[data-chat-flow-kind=user], [data-chat-flow-kind=steering]")
        self.dialog = page.get_by_role("dialog").last
        self.confirm = self.dialog.get_by_role("button", name=re.compile("^Recall( and leave|$)"))
        self.git = self.dialog.get_by_role("group", name="Git", exact=True)
        self.git_box = self.git.get_by_role("checkbox")
        self.tool_rows = page.locator("[data-chat-call-id]")
        self.toasts = page.locator(".tb-toast")

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def box(self, name):
        return self.dialog.get_by_role("checkbox", name=name, exact=True)

    def row(self, text):
        return self.dialog.get_by_role("listitem").filter(has_text=text)

    async def press(self, name, *, on):
        """Click a button beside the message that has this text."""
        message = self.messages.filter(has_text=on)
        await message.hover()
        await self.button(name, message).click()

    async def preview(self, text):
        await self.press("Recall", on=text)
        await expect(self.confirm).to_be_enabled()

    async def unfold(self):
        """DSH folds away the tool rows of a finished turn, and 0.2 does so twice over."""
        await expect(self.tool_rows.first).to_be_attached()
        for selector in ("button[data-turn-process]", "button[data-process-activity]"):
            folded = self.page.locator(f"{selector}[aria-expanded=false]:visible")
            while await folded.count():
                await folded.first.click()

    async def back_to(self, text):
        """Click Back to here on the tool row that has this text."""
        await self.unfold()
        row = self.tool_rows.filter(has_text=text)
        await row.hover()
        await self.button("Back to here", row).click()
        await expect(self.confirm).to_be_enabled()

    async def choose(self, name):
        await self.dialog.get_by_role("radio", name=name).check()

    async def open_file(self, name):
        await self.dialog.get_by_role("button", name=name).click()

    async def apply(self):
        """Confirm, and wait until all that follows from it has happened."""
        await self.confirm.click()
        await expect(self.button("Undo", self.toasts)).to_be_visible()

    async def undo(self):
        await self.button("Undo", self.toasts).click()
        await expect(self.toasts.filter(has_text="Undone.")).to_be_visible()

    async def type(self, text):
        await self.composer.click()
        await self.page.keyboard.insert_text(text)
        await expect(self.composer).to_contain_text(text)

    async def send(self, text):
        await self.type(text)
        await self.page.keyboard.press("Enter")

    async def shows(self, *texts):
        await expect(self.messages).to_have_text([re.compile(re.escape(text)) for text in texts])

    async def has_draft(self, *paragraphs):
        await expect(self.composer).to_have_text(" ".join(paragraphs), use_inner_text=True)


async def titled_session(dsh, workspace):
    return await dsh.new_session(workspace, title=f"Chat {uuid.uuid4().hex[:8]}")


async def show(page, session, *, whole=True):
    """Of a long conversation DSH loads only the end, so it is not `whole`."""
    summary = (await session.client.sessions())[session.id]
    await show_session(page, summary["projections"]["values"]["title"])
    chat = Chat(page)
    if whole:
        await expect(chat.messages).to_have_count(len(await session.messages()))
    return chat


async def after_work(dsh, workspace, open_page, contents, command):
    """Opens a conversation whose second message, "do the work", ran `command` on these files."""
    write_files(workspace, contents)
    session = await titled_session(dsh, workspace)
    await session.send("say hello")
    await session.send("do the work", bash(command))
    return await show(await open_page(dsh), session)


def texts_in(folder):
    return {name: content.decode() for name, (content, _) in files_in(folder).items()}


def texts_outside_git(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix(): (folder / path).read_text() for path in paths if path.parts[0] != ".git"}


async def without_socket(page):
    """Our socket fails its handshake, as behind a proxy that forwards none. DSH's own is left alone."""
    await page.add_init_script("""
        window.WebSocket = class extends WebSocket {
          constructor(url, ...rest) { super(String(url).replace('takeback/events', 'nowhere'), ...rest) }
        }""")
