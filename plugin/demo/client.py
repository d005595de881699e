"""A logged-in client of a running DSH: its RPC and our API."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import aiohttp
import anyio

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

    async def add_workspace(self, folder: Path) -> str:
        return str((await self.rpc("workspace/create", path=str(folder)))["workspace"]["workspaceId"])

    async def sessions(self) -> dict[str, Any]:
        """DSH's summaries by session id, archived sessions and subagents included."""
        listed = await self.rpc_with("session/list", {"_request": {}})
        return {item["sessionId"]: item for item in listed["items"]}

    async def _post(self, path: str, body: object) -> Any:
        async with self.http.post(f"{self.origin}/api/{path}", json=body) as response:
            if response.content_type != "application/json":
                raise CallFailed(path, response.status, {"code": "http", "message": await response.text()})
            answer = await response.json()
            if not response.ok:
                raise CallFailed(path, response.status, answer["error"])
            return answer
