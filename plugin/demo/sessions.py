"""The conversations that the demo starts with. They are real turns, so each message has a checkpoint."""

import uuid
from pathlib import Path

from dsh_takeback.plugin.demo import project
from dsh_takeback.plugin.demo.agent import Agent
from dsh_takeback.plugin.demo.client import Client, eventually
from dsh_takeback.plugin.demo.replies import Reply, bash, edit, read, write

TOUR = "Raise the tax"
LONG_TURN = "A page for every tea"
TRASHED = "Opening hours"
DEGREES = {
    "gyokuro": 55,
    "sencha": 70,
    "matcha": 75,
    "jasmine": 80,
    "genmaicha": 85,
    "oolong": 90,
    "darjeeling": 90,
    "assam": 95,
    "rooibos": 100,
}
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
        await eventually(turn_is_over, timeout=600)

    for title, (question, answer) in SMALL_TALK.items():
        session_id = await new_session(title)
        await send(session_id, question, answer)
        if title == TRASHED:
            await dsh.api("trash/delete", sessionIds=[session_id])

    await send(await new_session(LONG_TURN), "Write a brewing guide, one page a tea.", *_long_turn())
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
        "Click ↶ beside the message above and press Enter: that fix stays.*",
    )
    project.fix_typo_by_hand(folder)


def _long_turn() -> list[Reply]:
    """Nine good steps, and three that spoil them."""
    pages = [
        write(f"guide/{tea}.md", f"# {tea.title()}\n\nWater at {degrees} °C.\n")
        for tea, degrees in DEGREES.items()
    ]
    return [
        *pages,
        edit("guide/sencha.md", "70 °C", "boiling point"),
        write("guide/index.md", "All teas are the same.\n"),
        bash("rm guide/assam.md; rm guide/oolong.md"),
        "The guide is done, and I simplified it.\n\n"
        "*The last three steps spoilt it. Open History, then this message's steps, and go back to step 10. "
        "Or point at a tool above and click “Back to here”.*",
    ]
