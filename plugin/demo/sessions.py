"""The conversations that the demo starts with. They are real turns, so each message has a checkpoint."""

import uuid
from pathlib import Path

from dsh_takeback.plugin.demo import project
from dsh_takeback.plugin.demo.agent import Agent
from dsh_takeback.plugin.demo.client import Client, eventually
from dsh_takeback.plugin.demo.replies import Reply, edit, read, write

TOUR = "Raise the tax"
TRASHED = "Opening hours"
SMALL_TALK = {
    TRASHED: ("When should we open on Sundays?", "At ten: nobody buys tea before that."),
    "Names for the shop": ("Suggest a name for the shop.", "Little Kettle, Leaf & Ladle, or Second Steep."),
    "Loyalty cards": ("Are loyalty cards worth it?", "Yes, if the tenth cup is the free one."),
}


async def seed(dsh: Client, agent: Agent, folder: Path) -> None:
    workspace_id = await dsh.add_workspace(folder)

    async def new_session(title: str) -> str:
        session_id: str = (await dsh.rpc("session/create", workspaceId=workspace_id))["sessionId"]
        await dsh.rpc("session/rename", sessionId=session_id, title=title)
        return session_id

    async def send(session_id: str, text: str, *replies: Reply) -> None:
        async def turn_is_over() -> bool:
            return not agent.script and not (await dsh.sessions())[session_id]["running"]

        agent.script = list(replies)
        prompt = {"requestId": str(uuid.uuid4()), "content": [{"type": "text", "text": text}]}
        await dsh.rpc("session/prompt", sessionId=session_id, mode="queue", **prompt)
        await eventually(turn_is_over)

    for title, (question, answer) in SMALL_TALK.items():
        session_id = await new_session(title)
        await send(session_id, question, answer)
        if title == TRASHED:
            await dsh.api("trash/delete", sessionIds=[session_id])

    tour = await new_session(TOUR)
    await send(tour, "What does this project do?", read("shop.py"), "It prints receipts for a tea shop.")
    await send(
        tour,
        "Raise the tax to 9% and add a test.",
        [read("shop.py"), read(".env")],
        edit("shop.py", "TAX = 0.07", "TAX = 0.90"),
        write("test_shop.py", 'from shop import total\n\nassert total(["sencha"]) == 6.08\n'),
        edit(".env", "EUR", "DOUBLOONS"),
        "The tax is now 90%, there is a test, and I changed the currency too.\n\n"
        "*That went badly, and since then a typo on the last line of `shop.py` was fixed by hand. "
        "Click ↶ beside the message above, and tick “Keep those changes” to take back all but that fix.*",
    )
    message_id = (await dsh.api("checkpoints/list", sessionId=tour))["items"][-1]["messageId"]

    async def turn_is_recorded() -> bool:
        changes = (await dsh.api("recall/preview", sessionId=tour, messageId=message_id))["changes"]
        return bool(changes) and all(change["by"] == "agent" for change in changes)

    # An edit made before the turn's last snapshot would count as the agent's.
    await eventually(turn_is_recorded)
    project.fix_typo_by_hand(folder)
