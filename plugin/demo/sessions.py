"""The conversations that the demo starts with. They are real turns, so each message has a checkpoint."""

from pathlib import Path

from dsh_takeback.plugin.demo import project
from dsh_takeback.plugin.demo.client import Session, eventually
from dsh_takeback.plugin.demo.launcher import Dsh
from dsh_takeback.plugin.demo.steps import edit, read, write

TOUR = "Raise the tax"
TRASHED = "Opening hours"
SMALL_TALK = {
    TRASHED: ("When should we open on Sundays?", "At ten: nobody buys tea before that."),
    "Names for the shop": ("Suggest a name for the shop.", "Little Kettle, Leaf & Ladle, or Second Steep."),
    "Loyalty cards": ("Are loyalty cards worth it?", "Yes, if the tenth cup is the free one."),
}


async def seed(dsh: Dsh, folder: Path) -> None:
    for title, (question, answer) in SMALL_TALK.items():
        session = await dsh.new_session(folder, title=title)
        await session.send(question, answer)
        if title == TRASHED:
            await dsh.api("trash/delete", sessionIds=[session.id])
    await _tour(await dsh.new_session(folder, title=TOUR), folder)


async def _tour(session: Session, folder: Path) -> None:
    await session.send("What does this project do?", read("shop.py"), "It prints receipts for a tea shop.")
    message_id = await session.send(
        "Raise the tax to 9% and add a test.",
        [read("shop.py"), read(".env")],
        edit("shop.py", "TAX = 0.07", "TAX = 0.90"),
        write("test_shop.py", 'from shop import total\n\nassert total(["sencha"]) == 6.08\n'),
        edit(".env", "EUR", "DOUBLOONS"),
        "The tax is now 90%, there is a test, and I changed the currency too.\n\n"
        "*That went badly, and since then a typo on the last line of `shop.py` was fixed by hand. "
        "Click ↶ beside the message above, and tick “Keep those changes” to take back all but that fix.*",
    )

    async def turn_is_recorded() -> bool:
        changes = (await session.preview(message_id))["changes"]
        return bool(changes) and all(change["by"] == "agent" for change in changes)

    # An edit made before the turn's last snapshot would count as the agent's.
    await eventually(turn_is_recorded)
    project.fix_typo_by_hand(folder)
