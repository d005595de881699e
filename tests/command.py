"""Runs the installed `dsh-takeback` on one DSH home, in one folder."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

PROGRAM = Path(sysconfig.get_path("scripts")) / "dsh-takeback"


class Command:
    def __init__(self, home, folder, **environment):
        self.home, self.folder = home, folder
        self.environment = os.environ | {"DSH_HOME": str(home)} | environment

    def start(self, *arguments, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = pipes | {"cwd": self.folder, "env": self.environment, "text": True} | options
        return subprocess.Popen([PROGRAM, *arguments], **options)

    def run(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            stdout, stderr = process.communicate()
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def __call__(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options))

    def snapshot(self, *arguments):
        return self.json("snapshot", *arguments)["id"]

    def fails(self, *arguments, code, **options):
        """The one line that it says."""
        done = self.run(*arguments, **options)
        assert done.returncode == code, (done.stdout, done.stderr)
        assert done.stderr.startswith("dsh-takeback: ") and done.stderr.count("\n") == 1, done.stderr
        return done.stderr


class ForkedCommand(Command):
    """By a server of tests/forked.py. Takes `at`, `matching` and `action`, or `after` seconds to kill."""

    def __init__(self, server, home, folder):
        super().__init__(home, folder)
        self._server = server

    def run(self, *arguments, cwd=None, **interruption):
        return self._server.run(arguments, self.environment, cwd or self.folder, **interruption)
