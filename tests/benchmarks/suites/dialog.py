"""The browser, from the click to the painted result"""

from collections import defaultdict

from playwright.async_api import expect

from dsh_takeback.plugin.demo.client import eventually
from tests.benchmarks import trees
from tests.benchmarks.figures import OURS
from tests.benchmarks.harness import files
from tests.benchmarks.processes import quiet, sidecar
from tests.browser import chromium, log_in, new_page
from tests.e2e.chat import show, titled_session
from tests.e2e.hosting import until_exists
from tests.support.steps import bash

# Timed in the page, so that Playwright's own round trips and polling are not counted.
CLICK_UNTIL_PAINTED = """
(button, selector) => new Promise((resolve, reject) => {
  const start = performance.now()
  const observer = new MutationObserver(() => {
    if (!document.querySelector(selector)) return
    observer.disconnect()
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)))
  })
  observer.observe(document.body, { childList: true, subtree: true })
  setTimeout(() => reject(new Error(`${selector} did not appear`)), 120_000)
  button.click()
})
"""


async def run(bench):
    many = bench.pick(10_000, quick=200)
    async with bench.dsh().running() as dsh, chromium() as browser:
        for size, changed in [*((size, 10) for size in bench.sizes), (many, many)]:
            await measure(bench, dsh, await new_page(browser), size, changed)


async def measure(bench, dsh, page, size, changed):
    folder, samples = bench.path(), defaultdict(list)
    names = trees.generate(folder, size)
    session = await titled_session(dsh, folder)
    started, done = bench.path(), bench.path()
    await session.start("do the work", bash(f"touch {started}; {until_exists(done)}"))
    await eventually(started.exists)
    edited = trees.edit(folder, names, changed, seed=0)  # while its command runs, so they are the agent's
    done.touch()
    await session.idle()
    await log_in(page, dsh)
    chat = await show(page, session)

    async def click(measure, button, selector):
        await expect(button).to_be_visible()
        await quiet(sidecar(dsh))
        samples[measure].append(await button.evaluate(CLICK_UNTIL_PAINTED, selector))

    async def close():
        await page.keyboard.press("Escape")
        await expect(page.get_by_role("dialog")).to_have_count(0)

    for _ in range(bench.rounds):
        await chat.messages.hover()
        await click("recall dialog", chat.button("Recall", chat.messages), "[role=dialog] .tb-path")
        await expect(chat.dialog).to_contain_text(f"{len(edited):,} modified")
        if changed > 1000:  # a long list begins with its folders closed
            await chat.dialog.get_by_role("button", name="pkg0/").click()
        await click("a file's diff", chat.dialog.get_by_role("button", name=".py").first, "[data-sign]")
        await expect(chat.dialog.locator("[data-sign='-']").last).to_contain_text("# edit 0")
        await close()
        await click("history", chat.button("History"), ".tb-entry")
        await expect(chat.dialog).to_contain_text("do the work")
        await close()
    await page.close()
    for name, values in samples.items():
        bench.record(name, f"{files(size)}, {len(edited):,} changed", {OURS: values})
