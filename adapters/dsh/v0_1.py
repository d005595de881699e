"""DSH from 0.1.1-rc.2, where an exact fork is a new agent seeded with a log that we close ourselves."""

from dsh_takeback.adapters.dsh.cuts import Cut
from dsh_takeback.adapters.dsh.live import LiveHost


class Dsh01(LiveHost):
    name = "0.1"

    async def _create_fork(self, session_id: str, cut: Cut) -> str:
        closers: list[object] = []
        if cut.open_step is not None:
            closers.append({"type": "step/end", "data": {"turn": cut.open_turn, "step": cut.open_step}})
        if cut.open_turn is not None:
            ended = {"turn": cut.open_turn, "reason": {"kind": "completed"}}
            closers.append({"type": "turn/end", "data": ended})
        return await self._calls.call(
            "fork.seeded", str, sessionId=session_id, atSeq=cut.seq, closers=closers
        )
