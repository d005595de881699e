"""Short ways to use the trash of a running host."""

from dsh_takeback.adapters.offline import OfflineHost
from dsh_takeback.plugin.app import open_app


async def change(client, operation, *session_ids):
    """The failures, as `code: message` by id."""
    outcome = await client.api(operation, sessionIds=session_ids)
    failed = {failure["id"]: f"{failure['code']}: {failure['message']}" for failure in outcome["failed"]}
    assert sorted([*outcome["done"], *failed]) == sorted(set(session_ids))
    return failed


async def trashed(client):
    return {item["id"]: item for item in (await client.api("trash/list"))["items"]}


async def ghosts(client):
    return {ghost["id"]: ghost["kind"] for ghost in (await client.api("ghosts/scan"))["items"]}


async def talk(dsh, workspace, title=None):
    session = await dsh.new_session(workspace, title=title)
    await session.send("Hello", "Good morning.")
    return session


def folder_of(dsh, session_id):
    return next(dsh.home.glob(f"sessions/*/{session_id}"), None)


def offline_app(home):
    """As the command line has it."""
    return open_app(home, OfflineHost(home), lambda event: None, resident=False)


async def open_trash(page, settings="Settings", title="Session Trash"):
    # DSH closes its settings when it opens a blank session, so let it do that first.
    await page.locator("[role=textbox][contenteditable=true]").wait_for()
    await page.get_by_role("button", name=settings, exact=True).click()
    await page.get_by_role("dialog").get_by_text(title, exact=True).click()
    return page.get_by_role("region", name=title)
