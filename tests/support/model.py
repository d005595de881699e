"""A model on loopback that plays scripts."""

import json
import uuid
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager

import anyio

from dsh_takeback.plugin.demo.model import ModelRequest, Parts, serve_model
from dsh_takeback.plugin.demo.replies import Call, Reply
from tests.support.steps import Delay, Pause, Step


class Request(ModelRequest):
    def texts(self, role: str = "user") -> list[str]:
        """The `user` texts include the context that DSH adds by itself."""
        return [said.text for said in self.conversation if said.role == role]

    def replies_since(self, index: int) -> int:
        return sum(said.role == "assistant" for said in self.conversation[index:])


class ScriptedModel:
    """The place in a script is read from the conversation, so forks, retries and restarts need no care."""

    def __init__(self) -> None:
        self.url = ""
        self.requests: list[Request] = []
        self.side_requests: list[Request] = []
        self.improvise: Callable[[Request], Reply] = lambda request: "Done."
        self.title: Callable[[Request], str] = lambda request: "Scripted session"
        self._scripts: dict[str, Sequence[Step]] = {}

    def script(self, prompt: str, *steps: Step) -> None:
        """Answer the message `prompt` with these steps, one reply to a request, and then `improvise`"""
        self._scripts[prompt.strip()] = steps

    def last_request(self, session_id: str) -> Request:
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
        async with serve_model(self._reply_to, {"/chat/completions": _completions_stream}) as self.url:
            yield self

    async def _reply_to(self, asked) -> Reply:
        request = Request(asked.session_id, asked.conversation, asked.body)
        if not request.body.get("tools"):
            self.side_requests.append(request)
            return self.title(request)
        self.requests.append(request)
        steps, played = self._find_script(request)
        for step in steps:
            if not isinstance(step, Delay | Pause):
                if not played:
                    return step
                played -= 1
            elif not played:
                await (anyio.sleep(step.seconds) if isinstance(step, Delay) else step.hold())
        return self.improvise(request)

    def _find_script(self, request: Request) -> tuple[Sequence[Step], int]:
        """The script of the latest message that has one, and how many of its replies were given."""
        for index, said in reversed(list(enumerate(request.conversation))):
            if said.role == "user":
                # DSH may join a message with text of its own, such as an attachment's description.
                for prompt in (said.text.strip(), *said.text.splitlines()):
                    if prompt in self._scripts:
                        return self._scripts[prompt], request.replies_since(index)
        return (), 0


def _completions_stream(parts: Parts) -> Iterator[str]:
    """The format of DSH 0.1."""

    def chunk(delta: object, reason: str | None = None, **fields: object) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return f"data: {json.dumps({'choices': [choice], **fields})}\n\n"

    calls = [part for part in parts if isinstance(part, Call)]
    yield from (chunk({"content": part}) for part in parts if isinstance(part, str))
    for index, call in enumerate(calls):
        function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
        yield chunk(
            {
                "tool_calls": [
                    {
                        "index": index,
                        "id": f"call_{uuid.uuid4().hex}",
                        "type": "function",
                        "function": function,
                    }
                ]
            }
        )
    yield chunk({}, "tool_calls" if calls else "stop", usage={"prompt_tokens": 1, "completion_tokens": 1})
    yield "data: [DONE]\n\n"
