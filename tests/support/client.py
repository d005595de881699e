"""What a test does with a running DSH: sessions, our websocket, and the probe."""

import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp
import anyio

from dsh_takeback.plugin.demo.client import PATIENCE_SECONDS, CallFailed, Client, eventually
from tests.support.model import ScriptedModel
from tests.support.steps import Step


class ProbingClient(Client):
    model: ScriptedModel
    version: str

    async def probe(self, operation: str, /, **request: object) -> Any:
        """An operation of probe.mjs."""
        return (await self._post(f"probe/{operation}", request))["value"]

    async def ready(self, timeout: float = PATIENCE_SECONDS) -> None:
        """Wait until the plugin's `status` says so."""
        seen: object = None

        async def is_ready() -> bool:
            nonlocal seen
            try:
                seen = status = await self.api("status")
            except CallFailed as failure:
                seen = failure
                return False
            return bool(status["ready"])

        try:
            await eventually(is_ready, timeout)
        except TimeoutError:
            raise TimeoutError(f"The plugin did not become ready: {seen}") from None

    async def new_session(self, folder: Path, *, title: str | None = None, **options: object) -> "Session":
        created = await self.rpc("session/create", workspaceId=await self.add_workspace(folder), **options)
        session = self.session(created["sessionId"])
        if title is not None:
            await session.rename(title)
        return session

    def session(self, session_id: str) -> "Session":
        return Session(self, session_id)

    async def archived(self) -> set[str]:
        return set(await self.probe("archived"))

    @asynccontextmanager
    async def events(self) -> AsyncIterator["Events"]:
        async with self.http.ws_connect(f"{self.origin}/takeback/events") as socket:
            yield Events(socket)


class Events:
    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self.socket = socket
        self.seen: list[dict[str, Any]] = []

    async def next(self, kind: str, /, **fields: object) -> dict[str, Any]:
        """The next event of this type that has these fields."""
        wanted = {"type": kind, **fields}
        with anyio.fail_after(PATIENCE_SECONDS):
            while True:
                event: dict[str, Any] = await self.socket.receive_json()
                self.seen.append(event)
                if wanted.items() <= event.items():
                    return event


@dataclass(frozen=True)
class Session:
    """Stays usable across restarts of its host."""

    client: ProbingClient
    id: str

    async def send(self, text: str, *steps: Step, attachments: tuple[object, ...] = ()) -> str:
        """Send a message that the model answers with `steps`, and wait for idle. Returns its id."""
        message_id = await self.start(text, *steps, attachments=attachments)
        await self.idle()
        return message_id

    async def start(
        self, text: str, *steps: Step, mode: str = "queue", attachments: tuple[object, ...] = ()
    ) -> str:
        """As `send`, without waiting. While a turn runs, the message is queued."""
        if steps:
            self.client.model.script(text, *steps)
        request_id = str(uuid.uuid4())
        content = [{"type": "text", "text": text}, *attachments]
        await self.client.rpc(
            "session/prompt", sessionId=self.id, requestId=request_id, mode=mode, content=content
        )
        return str(await eventually(lambda: self.client.probe("message", requestId=request_id)))

    async def steer(self, text: str, *steps: Step) -> str:
        return await self.start(text, *steps, mode="steer")

    async def idle(self) -> None:
        """Subagents and background jobs may still be at work."""
        await self.client.probe("idle", sessionId=self.id)

    async def cancel(self) -> None:
        await self.client.rpc("session/cancel", sessionId=self.id)

    async def rename(self, title: str) -> None:
        await self.client.rpc("session/rename", sessionId=self.id, title=title)

    async def fork(self) -> "Session":
        """DSH's own Fork, after the last finished turn."""
        return self.client.session((await self.client.rpc("session/fork", sessionId=self.id))["sessionId"])

    async def command(self, line: str) -> Any:
        """Run a slash command and return its result."""
        attachments = "images" if self.client.version.startswith("0.1.2") else "submittedAttachments"
        arguments: dict[str, object] = {"agentId": self.id, "line": line, attachments: []}
        return (await self.client.rpc_with("commands/execute", arguments))["result"]

    async def log(self) -> list[dict[str, Any]]:
        return list(await self.client.probe("events", sessionId=self.id))

    async def messages(self) -> dict[str, str]:
        """The text of each of the person's messages, by id, oldest first."""
        logged = [event["data"] for event in await self.log() if event["type"] == "user/message"]
        return {
            message["id"]: "".join(block.get("text", "") for block in message["content"])
            for message in logged
            if message["source"]["kind"] == "user"
        }

    async def message_ids(self) -> list[str]:
        return list(await self.messages())

    async def checkpoint(self, message_id: str) -> dict[str, Any]:
        """That message's checkpoint, once it is no longer pending."""

        async def settled() -> object:
            items = (await self.client.api("checkpoints/list", sessionId=self.id))["items"]
            return next((i for i in items if i["messageId"] == message_id and i["state"] != "pending"), None)

        return dict(await eventually(settled))

    async def preview(self, message_id: str, **choices: object) -> Any:
        return await self.client.api("recall/preview", sessionId=self.id, messageId=message_id, **choices)

    async def recall(self, message_id: str, **choices: object) -> Any:
        """Preview and apply. Returns the answer of `recall/apply`."""
        plan = await self.preview(message_id, **choices)
        return await self.client.api("recall/apply", planId=plan["planId"])
