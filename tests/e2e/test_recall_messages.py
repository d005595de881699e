"""What a recall says to others: slash commands, the note to the model, and events for other plugins."""

import json

import pytest

from dsh_takeback.plugin.demo.client import CallFailed, eventually
from tests.e2e.hosting import files_in, lines_in, plugin_row
from tests.support.steps import write

LISTENER = """
import { appendFileSync } from 'node:fs'
export function apply(ctx) {
  let forks = 0
  ctx.on('session/created', ({ header }) => {
    if (header.parentSession && !forks++) throw new Error('the first fork is refused')
  })
  for (const name of ['dsh-recall/complete', 'dsh-recall/failed']) {
    ctx.on(name, async () => { throw new Error('a careless listener') })
    ctx.on(name, payload => appendFileSync(HEARD, JSON.stringify({ name, ...payload }) + '\\n'))
  }
}
"""


async def test_slash_commands_make_a_checkpoint_and_change_no_file_with_no_page_open(dsh, workspace):
    session = await dsh.new_session(workspace)
    assert (await session.command("/recall"))["kind"] == "error"
    message = await session.send("write", write("a.txt", "A"))

    assert (await session.command("/checkpoint  before the 重构 "))["kind"] == "success"
    items = (await dsh.api("checkpoints/list", sessionId=session.id))["items"]
    assert items[-1]["label"] == "before the 重构"

    assert (await session.command("/recall"))["kind"] == "success"
    assert sorted(files_in(workspace)) == ["a.txt"]
    assert (await session.command("/undo-recall"))["kind"] == "error"

    await session.recall(message, scope="files")
    assert (await session.command("/undo-recall"))["kind"] == "success"
    assert files_in(workspace) == {}


async def test_the_model_is_told_once_of_a_files_only_recall_also_after_a_restart(new_dsh, model, workspace):
    dsh = await new_dsh()
    session = await dsh.new_session(workspace)
    await session.recall(await session.send("write", write("vanished.txt", "A")), scope="files")
    await dsh.restart()

    await session.send("carry on")
    await session.send("and again")

    said = "\n".join(model.last_request(session.id).texts())
    notes = [
        event["data"]
        for event in await session.log()
        if "dsh-takeback" in json.dumps(event["data"].get("source"))
    ]
    [text] = [note["content"][0]["text"] for note in notes]
    assert "vanished.txt" in text
    assert said.count(text) == 1 and said.index(text) < said.index("carry on")
    assert list((await session.messages()).values()) == ["write", "carry on", "and again"]


async def test_a_note_that_is_cut_off_with_a_recalled_message_is_given_again(dsh, model, workspace):
    session = await dsh.new_session(workspace)
    await session.recall(await session.send("write", write("vanished.txt", "A")), scope="files")

    fork = dsh.session((await session.recall(await session.send("carry on")))["sessionId"])
    await fork.send("carry on otherwise")

    assert "\n".join(model.last_request(fork.id).texts()).count("vanished.txt") == 1


@pytest.mark.hosts("0.1.5", "0.2.1")
async def test_other_plugins_hear_of_a_recall_and_of_a_failed_one(new_dsh, workspace, tmp_path):
    heard = tmp_path / "heard.jsonl"
    listener = plugin_row(tmp_path, "listener", LISTENER.replace("HEARD", json.dumps(str(heard))))
    dsh = await new_dsh(patches=[listener])
    session = await dsh.new_session(workspace)
    await session.send("first turn")
    message = await session.send("second turn", write("a.txt", "A"))
    with pytest.raises(CallFailed, match="the first fork is refused"):
        await session.recall(message)
    assert sorted(files_in(workspace)) == ["a.txt"]

    recalled = await session.recall(message)

    await eventually(lambda: len(lines_in(heard)) == 2)
    failed, complete = lines_in(heard)
    common = {"version": 1, "sessionId": session.id, "messageId": message, "root": str(workspace)}
    assert (
        failed.items() >= (common | {"name": "dsh-recall/failed", "stage": "fork", "scope": "both"}).items()
    )
    assert isinstance(complete.pop("time"), int) and isinstance(complete.pop("cutSeq"), int)
    assert complete == common | {
        "name": "dsh-recall/complete",
        "childSessionId": recalled["sessionId"],
        "scope": "both",
        "count": 1,
        "chatReverted": True,
        "archiveRequested": True,
    }

    plan = await session.preview(message, scope="files")
    (workspace / "since.txt").write_text("by hand")
    with pytest.raises(CallFailed):
        await dsh.api("recall/apply", planId=plan["planId"])
    await eventually(lambda: len(lines_in(heard)) == 3)
    assert lines_in(heard)[2].items() >= {"stage": "execute", "code": "stale"}.items()


ADDS_CONTEXT = """
export const apply = ctx => ctx.on('agent/created', () => void ctx.on('agent/pre-step', async (_, next) => {
  const decision = await next(), content = [{ type: 'text', text: 'It is noon.' }]
  const context = { id: crypto.randomUUID(), role: 'user', content, source: { kind: 'plugin:clock' } }
  return { ...decision, messages: [...decision.messages, context] }
}, { prepend: true }))
"""


@pytest.mark.hosts("0.2.1")
async def test_a_recall_of_the_first_message_asks_no_model_whatever_other_plugins_add(
    new_dsh, workspace, tmp_path
):
    dsh = await new_dsh(patches=[plugin_row(tmp_path, "clock", ADDS_CONTEXT)])
    session = await dsh.new_session(workspace)
    applied = await session.recall(await session.send("first", "Hello."))
    logged = [event["type"] for event in await dsh.session(applied["sessionId"]).log()]
    assert "turn/end" in logged and "step/start" not in logged
