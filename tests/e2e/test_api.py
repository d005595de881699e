"""The routes on DSH's origin: who gets in, and what bad requests get."""

import io

import aiohttp
import pytest

from dsh_takeback.plugin.demo.client import CallFailed, eventually
from tests.e2e.hosting import files_in, plugin_row
from tests.support.steps import write

VERSIONS = {"0.1.2a3": "0.1.2-alpha.3", "0.1.2": "0.1.2-rc.1", "0.1.5": "0.1.5-rc.1", "0.2.1": "0.2.1-rc.2"}

# A desktop app without a web server hands its requests to the connection in this way.
DESKTOP = """
export const inject = ['connection']
export function apply(ctx) {
  const fetch = async request => {
    const { operation, body } = await request.json()
    const url = `http://desktop/api/takeback/${operation}`
    const inner = new Request(url, { method: 'POST', body: JSON.stringify(body) })
    return ctx.connection.createSharedFetchHandler('/api').fetch(inner, ctx.connection.browserPeer)
  }
  ctx.connection.fetch.register({ path: '/api/desktop', methods: ['POST'], requestBody: 'buffered', fetch })
}
"""


async def test_status_names_the_host_and_its_adapter(dsh):
    status = await dsh.api("status")
    assert (status["ready"], status["host"], status["adapter"]) == (
        True,
        VERSIONS[dsh.version],
        dsh.version[:3],
    )
    assert [problem for problem in status["problems"] if problem["code"] == "missing-call"] == []


async def test_nothing_answers_without_the_login_or_to_another_origin(dsh):
    async with aiohttp.ClientSession() as stranger:
        for client, headers, status in (
            (stranger, {}, 401),
            (dsh.http, {"Origin": "http://other.test"}, 403),
        ):
            for operation in ("status", "recall/apply"):
                url = f"{dsh.origin}/api/takeback/{operation}"
                async with client.post(url, json={}, headers=headers) as response:
                    assert response.status == status
            with pytest.raises(aiohttp.WSServerHandshakeError) as refusal:
                await client.ws_connect(f"{dsh.origin}/takeback/events", headers=headers)
            assert refusal.value.status == status


async def test_unknown_ids_and_operations_are_not_found(dsh, workspace):
    session = await dsh.new_session(workspace)
    await session.send("write", write("a.txt", "A"))
    for operation, request in (
        ("no/such", {}),
        ("checkpoints/list", {"sessionId": "session-unknown"}),
        ("checkpoints/list", {"sessionId": "../../etc"}),
        ("recall/preview", {"sessionId": session.id, "messageId": "unknown"}),
        ("recall/apply", {"planId": "unknown"}),
        ("recall/undo", {"operationId": "unknown"}),
    ):
        with pytest.raises(CallFailed, match="404 not-found"):
            await dsh.api(operation, **request)
    assert sorted(files_in(workspace)) == ["a.txt"]


@pytest.mark.hosts("0.2.1")
@pytest.mark.parametrize(
    ("method", "operation", "body", "status"),
    [
        ("POST", "recall/preview", b"{", 400),
        ("POST", "recall/preview", b"", 400),
        ("POST", "recall/preview", b'{"sessionId": 7}', 400),
        ("POST", "recall/preview", b'{"sessionId": "\xff"}', 400),
        ("POST", "checkpoints/list", b'{"sessionId": "\\ud800"}', 400),
        ("POST", "status", b"[", 400),
        ("GET", "status", b"", 405),
        pytest.param("POST", "recall/preview", b" " * (33 << 20), 413, id="too-large"),
    ],
)
async def test_a_malformed_request_gets_a_code_and_a_message(dsh, method, operation, body, status):
    url = f"{dsh.origin}/api/takeback/{operation}"
    async with dsh.http.request(method, url, data=io.BytesIO(body)) as response:
        error = (await response.json())["error"]
    assert (response.status, error["code"]) == (status, "bad-request")
    assert error["message"]


@pytest.mark.hosts("0.1.5", "0.2.1")
async def test_the_api_answers_through_the_connection_alone(new_dsh, workspace, tmp_path):
    dsh = await new_dsh(patches=[plugin_row(tmp_path, "desktop", DESKTOP)])
    session = await dsh.new_session(workspace)
    message = await session.send("write", write("a.txt", "A"))

    async def ask(operation, **body):
        request = {"operation": operation, "body": body}
        async with dsh.http.post(f"{dsh.origin}/api/desktop", json=request) as response:
            return await response.json()

    assert (await eventually(lambda: ask("status")))["ready"]
    plan = await ask("recall/preview", sessionId=session.id, messageId=message)
    await ask("recall/apply", planId=plan["planId"])
    assert files_in(workspace) == {}
