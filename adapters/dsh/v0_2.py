"""DSH from 0.2.1-rc.1, whose own fork cuts at any event and closes what is open there."""

from dsh_takeback.adapters.dsh.cuts import Cut
from dsh_takeback.adapters.dsh.live import LiveHost


class Dsh02(LiveHost):
    name = "0.2"

    async def _create_fork(self, session_id: str, cut: Cut) -> str:
        return await self._calls.call("fork.at", str, sessionId=session_id, atSeq=cut.seq)
