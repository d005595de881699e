"""A logged-in client of a running DSH: its RPC, our API and our websocket."""

import inspect
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp
import anyio

from dsh_takeback.plugin.demo.model import ScriptedModel
from dsh_takeback.plugin.demo.runtimes import Runtime
from dsh_takeback.plugin.demo.steps import Step

PATIENCE_SECONDS = 60.0


class CallFailed(Exception):
    def __init__(self, name: str, status: int, error: dict[str, Any]) -> None:
        self.status, self.error = status, error
        self.code: str = error["code"]
        self.message: str = error["message"]
        super().__init__(f"{name}: {status} {self.code}: {self.message}")


async def eventually(check: Callable[[], Any], timeout: float = PATIENCE_SECONDS) -> Any:
    """The first true value of `check()`, which may be async. For conditions that announce no event."""
    with anyio.fail_after(timeout):
        while True:
            value = check()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await anyio.sleep(0.025)


class Client:
    http: aiohttp.ClientSession
    """Holds the login cookie."""
    origin: str
    model: ScriptedModel
    runtime: Runtime

    @property
    def version(self) -> str:
        return self.runtime.name

    async def api(self, operation: str, /, **request: object) -> Any:
        """One of our operations. An error answer raises `CallFailed`."""
        return await self._post(f"takeback/{operation}", request)

    async def rpc(self, method: str, /, **request: object) -> Any:
        """One of DSH's methods, of the usual kind that takes a single `request`."""
        return await self.rpc_with(method, {"request": request})

    async def rpc_with(self, method: str, arguments: dict[str, object]) -> Any:
        call = {"type": "client-request", "rpcId": "test", "method": method, "payload": {"args": arguments}}
        result = (await self._post(method, call))["result"]
        if not result["ok"]:
            raise CallFailed(method, 200, result["error"])
        return result.get("value")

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

    async def add_workspace(self, folder: Path) -> str:
        return str((await self.rpc("workspace/create", path=str(folder)))["workspace"]["workspaceId"])

    async def new_session(self, folder: Path, *, title: str | None = None, **options: object) -> "Session":
        created = await self.rpc("session/create", workspaceId=await self.add_workspace(folder), **options)
        session = self.session(created["sessionId"])
        if title is not None:
            await session.rename(title)
        return session

    def session(self, session_id: str) -> "Session":
        return Session(self, session_id)

    async def sessions(self) -> dict[str, Any]:
        """DSH's summaries by session id, archived sessions and subagents included."""
        listed = await self.rpc_with("session/list", {"_request": {}})
        return {item["sessionId"]: item for item in listed["items"]}

    async def archived(self) -> set[str]:
        return set(await self.probe("archived"))

    @asynccontextmanager
    async def events(self) -> AsyncIterator["Events"]:
        async with self.http.ws_connect(f"{self.origin}/takeback/events") as socket:
            yield Events(socket)

    async def _post(self, path: str, body: object) -> Any:
        async with self.http.post(f"{self.origin}/api/{path}", json=body) as response:
            if response.content_type != "application/json":
                raise CallFailed(path, response.status, {"code": "http", "message": await response.text()})
            answer = await response.json()
            if not response.ok:
                raise CallFailed(path, response.status, answer["error"])
            return answer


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

    client: Client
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
