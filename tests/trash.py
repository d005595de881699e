"""Short ways to use the trash of a running host."""

import json

from dsh_takeback.adapters.offline import OfflineHost
from dsh_takeback.handlers.core.catalog.records import Operation
from dsh_takeback.handlers.core.ids import new_id, now
from dsh_takeback.plugin.app import open_app
from dsh_takeback.plugin.demo.client import eventually

LONG_COMMAND = "sh -c 'echo $$ > pid; exec sleep 120'"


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


async def long_command_in(workspace):
    """The process id of `LONG_COMMAND`, once it runs."""
    file = workspace / "pid"
    return int(await eventually(lambda: file.exists() and file.read_text()))


def archive(home, *session_ids):
    """Writes DSH's records, with just these archived."""
    (home / "storages").mkdir(exist_ok=True)
    stored = {"global": {"archivedSessionIds": session_ids}, "tables": {"workspaces": {}}}
    (home / "storages/workspace.json").write_text(json.dumps(stored))


def recalled(app, original, fork):
    """Writes the row that a recall of the conversation leaves."""
    row = {"workspace_id": "", "kind": "recall", "state": "done", "scope": "conversation", "time": now()}
    app.context.catalog.operations.put(
        Operation(id=new_id(), session_id=original, result_session_id=fork, **row)
    )


def offline_app(home):
    """As the command line has it."""
    return open_app(home, OfflineHost(home), lambda event: None, resident=False)


async def open_trash(page, settings="Settings", title="Session Trash"):
    # DSH closes its settings when it opens a blank session, so let it do that first.
    await page.locator("[role=textbox][contenteditable=true]").wait_for()
    await page.get_by_role("button", name=settings, exact=True).click()
    await page.get_by_role("dialog").get_by_text(title, exact=True).click()
    return page.get_by_role("region", name=title)
