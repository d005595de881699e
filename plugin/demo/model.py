"""A model on loopback that plays scripts."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import anyio
from aiohttp import web

from dsh_takeback.plugin.demo import wire
from dsh_takeback.plugin.demo.steps import Delay, Pause, Reply, Step


@dataclass(frozen=True)
class ModelRequest:
    session_id: str
    conversation: list[wire.Said]
    body: dict[str, Any]

    def texts(self, role: str = "user") -> list[str]:
        """The `user` texts include the context that DSH adds by itself."""
        return [said.text for said in self.conversation if said.role == role]

    def mentions(self, text: str) -> bool:
        return any(text in said.text for said in self.conversation)

    def replies_since(self, index: int) -> int:
        return sum(said.role == "assistant" for said in self.conversation[index:])


class ScriptedModel:
    """The place in a script is read from the conversation, so forks, retries and restarts need no care."""

    def __init__(self) -> None:
        self.url = ""
        self.requests: list[ModelRequest] = []
        self.side_requests: list[ModelRequest] = []
        self.improvise: Callable[[ModelRequest], Reply] = lambda request: "Done."
        self.title: Callable[[ModelRequest], str] = lambda request: "Scripted session"
        self._scripts: dict[str, Sequence[Step]] = {}

    def script(self, prompt: str, *steps: Step) -> None:
        """Answer the message `prompt` with these steps, one reply to a request, and then `improvise`."""
        self._scripts[prompt.strip()] = steps

    def last_request(self, session_id: str) -> ModelRequest:
        return [request for request in self.requests if request.session_id == session_id][-1]

    def reset(self) -> None:
        for steps in self._scripts.values():
            for step in steps:
                if isinstance(step, Pause):
                    step.release()
        self._scripts.clear()
        self.requests.clear()
        self.side_requests.clear()

    @asynccontextmanager
    async def serving(self) -> AsyncIterator["ScriptedModel"]:
        app = web.Application(client_max_size=1 << 28)
        app.router.add_post("/v1/messages", partial(self._answer, wire.messages_stream))
        app.router.add_post("/chat/completions", partial(self._answer, wire.completions_stream))
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
            yield self
        finally:
            with anyio.CancelScope(shield=True):
                await runner.cleanup()

    async def _answer(self, encode: Callable[[wire.Parts], Iterator[str]], http: web.Request) -> web.Response:
        body = await http.json()
        session_id = http.headers.get("x-deepseek-harness-session-id", "")
        request = ModelRequest(session_id, wire.read_conversation(body), body)
        reply: Reply
        if body.get("tools"):
            self.requests.append(request)
            reply = await self._play(request)
        else:
            self.side_requests.append(request)
            reply = self.title(request)
        parts = reply if isinstance(reply, list) else [reply]
        return web.Response(text="".join(encode(parts)), content_type="text/event-stream")

    async def _play(self, request: ModelRequest) -> Reply:
        steps, played = self._find_script(request)
        for step in steps:
            if not isinstance(step, Delay | Pause):
                if not played:
                    return step
                played -= 1
            elif not played:
                await (anyio.sleep(step.seconds) if isinstance(step, Delay) else step.hold())
        return self.improvise(request)

    def _find_script(self, request: ModelRequest) -> tuple[Sequence[Step], int]:
        """The script of the latest message that has one, and how many of its replies were given."""
        for index, said in reversed(list(enumerate(request.conversation))):
            if said.role == "user":
                # DSH may join a message with text of its own, such as an attachment's description.
                for prompt in (said.text.strip(), *said.text.splitlines()):
                    if prompt in self._scripts:
                        return self._scripts[prompt], request.replies_since(index)
        return (), 0
