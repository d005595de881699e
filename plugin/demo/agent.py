"""A model that answers any message by changing the sample project, and commits that.

Its paths are absolute, so that it never edits a folder of the person's own that they open in the demo.
"""

from collections.abc import Iterator
from pathlib import Path

from dsh_takeback.plugin.demo.model import ModelRequest
from dsh_takeback.plugin.demo.replies import Reply, bash, edit, quoted, read, write

TEAS = ["matcha", "darjeeling", "jasmine", "assam", "genmaicha", "keemun"]
HINT = "Click ↶ beside your message to take it back, files and commit included."


class Agent:
    def __init__(self, project: Path) -> None:
        self._project = project
        self.script: list[Reply] = []
        """Replies to give first, whatever is asked."""
        self._turns: dict[str, Iterator[Reply]] = {}

    async def reply_to(self, request: ModelRequest) -> Reply:
        if not request.body.get("tools"):
            return "A new tea"
        if self.script:
            return self.script.pop(0)
        last_role = next((said.role for said in reversed(request.conversation) if said.role != "user"), None)
        if last_role != "tool" or request.session_id not in self._turns:
            self._turns[request.session_id] = self._add_a_tea(request)
        return next(self._turns[request.session_id], "Done.")

    def _add_a_tea(self, request: ModelRequest) -> Iterator[Reply]:
        """What to do next is read from the files, so a recalled change is made again."""
        shop, outdated = self._project / "shop.py", self._project / "old-prices.txt"
        tea = next(tea for tea in _teas() if not self._page(tea).exists())
        yield [f"Whatever you ask, I add a tea. This time it is {tea}.", read(shop)]
        yield edit(shop, "MENU = {\n", f'MENU = {{\n    "{tea}": 4.10,\n')
        if request.mentions(f"teas/{tea}.md"):
            # DSH refuses to write a file that has gone since the session saw it, until it is read again.
            yield read(self._page(tea))
        yield write(self._page(tea), f"# {tea.title()}\n\nSteep for three minutes.\n")
        report = f"I put {tea} on the menu in `shop.py` and wrote `teas/{tea}.md`."
        if outdated.exists():
            yield bash(f"rm {quoted(outdated)}")
            report += " I also deleted `old-prices.txt`."
        yield bash(self._commit(f"Add {tea} to the menu"))
        yield f"{report} It is all committed.\n\n{HINT}"

    def _commit(self, subject: str) -> str:
        """It is empty if a recall took back the same change and left its commit."""
        git = f"git --git-dir {quoted(self._project / '.git')} --work-tree {quoted(self._project)}"
        return f"{git} add -A; {git} commit --allow-empty -m {quoted(subject)}"

    def _page(self, tea: str) -> Path:
        return self._project / "teas" / f"{tea}.md"


def _teas() -> Iterator[str]:
    yield from TEAS
    yield from (f"blend-{number}" for number in range(1, 1_000_000))
