"""The handlers on one folder, with short ways to fill a store and to look into it."""

import os
import threading
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import msgspec

from dsh_takeback.handlers.core.events import Problem
from dsh_takeback.handlers.recall.wire import Choices
from tests.engine import Engine, open_engine
from tests.folders import git, state_of, write_files

KB = 1000


class Keeper(Engine):
    async def call(self, operation, /, **request):
        return msgspec.to_builtins(await self.app.call(operation, msgspec.json.encode(request)))

    async def set(self, **changes):
        return await self.call("settings/update", changes=changes)

    async def clean(self):
        return await self.call("storage/clean")

    async def message(self, content=None, session="one"):
        """A turn whose checkpoint has `content` in data.bin. The default is 100 KB that do not compress."""
        write_files(self.folder, {"data.bin": content or os.urandom(100 * KB)})
        async with self.turn(session) as checkpoint:
            return checkpoint

    def beside(self, name):
        """The same handlers on another folder."""
        (folder := self.folder.with_name(name)).mkdir()
        return Keeper(self.app, folder, self.events)

    def row(self, checkpoint):
        return self.context.catalog.checkpoints.get(getattr(checkpoint, "id", checkpoint))

    def ready(self):
        return [each.id for each in self.context.catalog.checkpoints.ready_in(self.workspace.id)]

    def age(self, checkpoint, days):
        row = self.row(checkpoint)
        self.context.catalog.checkpoints.update({"id": row.id}, time=row.time - days * 86_400_000)

    async def recall_over(self, checkpoint, content):
        """Leaves a safety snapshot that has `content`."""
        write_files(self.folder, {"data.bin": content})
        async with self.recall.previews.previewing(
            self.recall.target(self.workspace, Choices(checkpoint_id=checkpoint.id), None)
        ) as (preview, _):
            return await self.apply(preview)

    def told(self):
        return [event.problem.message for event in self.events if isinstance(event, Problem)]

    @property
    def store(self):
        return Path(os.fsdecode(self.context.catalog.workspaces.get(self.workspace.id).store))

    def packs(self):
        return list(self.store.glob("objects/pack/*.pack"))

    def holds(self, content):
        """Whether any object has it, reachable or not."""
        return content in git(self.store, "cat-file", "--batch-all-objects", "--batch")

    async def files_at(self, checkpoint):
        await self.restore(getattr(checkpoint, "id", checkpoint))
        return {
            os.fsdecode(path): data for path, (_, data) in state_of(self.folder).items() if data is not None
        }


def bytes_in(folder):
    """A file that is renamed meanwhile counts once."""
    sizes = {}
    for place, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                status = os.lstat(os.path.join(place, name))
                sizes[status.st_ino] = status.st_size
    return sum(sizes.values())


@contextmanager
def sampling(folder):
    """Gives a list of the folder's sizes, which grows until the block ends."""
    samples, ended = [], threading.Event()

    def sample():
        while not ended.wait(0.002):
            samples.append(bytes_in(folder))

    (thread := threading.Thread(target=sample)).start()
    try:
        yield samples
    finally:
        ended.set()
        thread.join()


@asynccontextmanager
async def open_keeper(home, folder, **settings):
    async with open_engine(home, folder, **settings) as engine:
        yield Keeper(engine.app, folder, engine.events)
