"""The plugin and its two rivals behind one interface, each on a folder of its own.

`first` and `checkpoint` return an id, `preview` the paths that differ from it, and `recall` puts them back.
"""

import os
import shutil
import subprocess

from tests.benchmarks.figures import OURS
from tests.benchmarks.trees import GIT_ENVIRONMENT


class Takeback:
    """Through the host's HTTP API, with durable writes."""

    name = OURS

    def __init__(self, folder, dsh):
        self.folder, self.dsh = folder, dsh

    async def prepare(self):
        self.workspace_id = await self.dsh.add_workspace(self.folder)

    async def first(self):
        """Opening a session starts the first snapshot, so DSH's time to open it counts against us."""
        self.session_id = (await self.dsh.rpc("session/create", workspaceId=self.workspace_id))["sessionId"]
        return await self.checkpoint()

    async def checkpoint(self):
        return (await self.dsh.api("checkpoints/create", sessionId=self.session_id, label="bench"))["id"]

    async def preview(self, checkpoint):
        request = {"sessionId": self.session_id, "checkpointId": checkpoint, "scope": "files"}
        self.plan = await self.dsh.api("recall/preview", **request)
        return [change["path"] for change in self.plan["changes"]]

    async def recall(self, checkpoint):
        await self.dsh.api("recall/apply", planId=self.plan["planId"])


class TunedGit:
    """Plain git in a repository of its own, with every setting that speeds it up, and no fsync."""

    name = "tuned git"
    SETTINGS = (
        "[core]\nuntrackedCache = true\npreloadIndex = true\nfsync = none\n"
        "[index]\nversion = 4\nskipHash = true\n[gc]\nauto = 0\n"
    )

    def __init__(self, folder):
        self.folder, self.store = folder, folder.with_name(f"{folder.name}.git")
        self.environment = GIT_ENVIRONMENT | {"GIT_DIR": str(self.store), "GIT_WORK_TREE": str(folder)}

    def start(self, *arguments):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return subprocess.Popen(["git", *arguments], cwd=self.folder, env=self.environment, **pipes)

    def finish(self, process, given=b""):
        output = process.communicate(given)[0]
        assert process.returncode == 0, process.args
        return output

    def git(self, *arguments, given=b""):
        return os.fsdecode(self.finish(self.start(*arguments), given)).strip()

    def stage(self):
        self.git("add", "-A")

    async def prepare(self):
        self.git("init", "--quiet")
        with (self.store / "config").open("a") as config:
            config.write(self.SETTINGS)

    async def first(self):
        return await self.checkpoint()

    async def checkpoint(self):
        self.stage()
        commit = self.git("commit-tree", "-m", "checkpoint", self.git("write-tree"))
        self.git("update-ref", f"refs/checkpoints/{commit}", commit)
        return commit

    async def preview(self, checkpoint):
        self.stage()
        self.differing = self.git("diff-index", "--cached", "--name-only", "-z", checkpoint)
        return self.differing.split("\0")[:-1]

    async def recall(self, checkpoint):
        await self.checkpoint()
        self.git("read-tree", "-u", "--reset", checkpoint)


class OpenCode(TunedGit):
    """A re-enactment of OpenCode's way: borrow the project's objects and index, add only listed changes."""

    name = "OpenCode"
    FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")

    def stage(self):
        listings = [
            self.start("diff-files", "--name-only", "-z"),
            self.start("ls-files", "--others", "--exclude-standard", "-z"),
        ]
        if changed := b"".join(map(self.finish, listings)):
            self.git("add", "--all", *self.FROM_STDIN, given=changed)

    async def first(self):
        (self.store / "objects/info/alternates").write_text(f"{self.folder}/.git/objects\n")
        shutil.copy2(self.folder / ".git/index", self.store / "index")
        return await self.checkpoint()

    async def checkpoint(self):
        self.stage()
        return self.git("write-tree")

    async def recall(self, checkpoint):
        await self.checkpoint()
        self.git("checkout", "--quiet", checkpoint, *self.FROM_STDIN, given=os.fsencode(self.differing))
