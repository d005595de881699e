"""The trash as the command line has it: real files and a real catalog, with no DSH running."""

import msgspec
import pytest

from tests import trash
from tests.stored_sessions import store_session, titled, turn


class Home:
    def __init__(self, path, app):
        self.path, self.app = path, app

    async def api(self, operation, **request):
        return msgspec.to_builtins(await self.app.call(operation, msgspec.json.encode(request)))

    async def change(self, operation, *session_ids):
        return await trash.change(self, operation, *session_ids)

    async def trashed(self):
        return await trash.trashed(self)

    def store(self, id, events=None, **header):
        events = [*turn(f"Words of {id}"), titled(id.title())] if events is None else events
        return store_session(self.path, "/srv/shop", events, id=id, **header)

    def subagent(self, id, of):
        return self.store(id, parentSession=of, origin="subagent")

    def on_disk(self):
        return {folder.name for folder in self.path.glob("sessions/*/*")}


@pytest.fixture
async def home(tmp_path):
    path = tmp_path / "home"
    async with trash.offline_app(path) as app:
        yield Home(path, app)
