"""The command line in processes that start at once, and that can be interrupted at any step.

A server imports the product once and forks for each command. A step is a call that changes the disk, a
statement that changes the catalog, or the start of git. The product has no part in counting them.
Windows cannot fork, so there each command has a server of its own.
"""

import json
import os
import pickle
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

SCALE = int(os.environ.get("TAKEBACK_TEST_SCALE", "1"))
"""Multiplies the rounds of the property and crash tests."""

KILL = 9
KILLED = KILL if os.name == "nt" else -KILL
"""The exit code of a process that was."""

# Root ignores permissions. In this namespace it is an ordinary user who owns the same files.
UNPRIVILEGED = (
    ["unshare", "--map-user=1000", "--map-group=1000"] if os.name != "nt" and os.geteuid() == 0 else []
)
_CHANGING = {
    "os.rename",
    "os.remove",
    "os.mkdir",
    "os.rmdir",
    "os.chmod",
    "os.symlink",
    "os.truncate",
    "os.link",
}


class Server:
    def __init__(self, process):
        self._process = process

    def run(self, arguments, environment, folder, **interruption):
        pickle.dump((arguments, environment, folder, interruption), self._process.stdin)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)

    def shell(self, script):
        """Runs in the server's namespaces, where it may mount."""
        enter = ["nsenter", f"--target={self._process.pid}", "--user", "--mount", "--preserve-credentials"]
        subprocess.run([*enter, "sh", "-ec", script], check=True)

    def view(self, path):
        """`path` as the server sees it, with its mounts."""
        return Path(f"/proc/{self._process.pid}/root{path}")


class OneByOne:
    def run(self, arguments, environment, folder, after=None, **interruption):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            steps = Path(scratch, "steps")
            command = [sys.executable, "-P", __file__, steps, json.dumps(interruption), *map(str, arguments)]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            environment = environment | {"PYTHONIOENCODING": "utf-8"}
            with subprocess.Popen(command, env=environment, cwd=folder, encoding="utf-8", **pipes) as process:
                if after is not None:
                    threading.Timer(
                        after, lambda: process.poll() is None and os.kill(process.pid, KILL)
                    ).start()
                texts = process.communicate()
            done = subprocess.CompletedProcess(
                arguments, -KILL if process.poll() == KILL else process.poll(), *texts
            )
            done.steps = steps.read_text().splitlines() if steps.exists() else []
        return done


@contextmanager
def serving(prefix=UNPRIVILEGED):
    if os.name == "nt":
        yield OneByOne()
        return
    command = [*prefix, sys.executable, "-P", __file__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.read(1), f"{command} did not start"
        yield Server(process)


def _watch_steps(log, at=None, matching="", action=KILL):
    """Just before the matching step number `at`, send the signal or run the shell command `action`."""
    count = 0

    def step(name):
        nonlocal count
        os.write(log, f"{name!a}\n".encode())
        count += (matches := bool(re.search(matching, name)))
        if matches and count == at:
            os.system(action) if isinstance(action, str) else os.kill(os.getpid(), action)

    def audit(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if event in _CHANGING or writes or event == "subprocess.Popen":
            step(f"{event} {arguments[:2]}")

    def connect(*arguments, original=sqlite3.connect, **options):
        connection = original(*arguments, **options)
        connection.set_trace_callback(
            lambda sql: re.match("INSERT|UPDATE|DELETE|REPLACE|COMMIT", sql) and step(sql[:40])
        )
        return connection

    sys.addaudithook(audit)
    sqlite3.connect = connect


def _run(main, arguments, environment, folder, interruption):
    after = interruption.pop("after", None)
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err, tempfile.TemporaryFile() as steps:
        if not (pid := os.fork()):
            try:
                for number, file in enumerate([os.open(os.devnull, os.O_RDONLY), out.fileno(), err.fileno()]):
                    os.dup2(file, number)
                os.environ.update(environment)
                os.chdir(folder)
                sys.argv[1:] = map(str, arguments)
                _watch_steps(steps.fileno(), **interruption)
                main()
            except SystemExit as ended:
                sys.stdout.flush()
                os._exit(ended.code)
            finally:
                os._exit(99)
        if after is not None:
            time.sleep(after)
            os.kill(pid, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        texts = [os.pread(file.fileno(), 1 << 24, 0).decode() for file in (out, err, steps)]
    done = subprocess.CompletedProcess(arguments, code, *texts[:2])
    done.steps = texts[2].splitlines()
    return done


def _serve():
    from dsh_takeback.plugin import cli

    for place in cli.COMMANDS.values():
        import_module(f"{cli.__name__}.{place.partition(':')[0]}")
    for name in ("anyio._backends._asyncio", "rich.cells"):
        import_module(name)
    with open(os.dup(1), "wb", buffering=0) as answers:
        answers.write(b"\n")
        while sys.stdin.buffer.peek(1):
            answers.write(pickle.dumps(_run(cli.main, *pickle.load(sys.stdin.buffer))))


def _run_once(steps, interruption, *arguments):
    from dsh_takeback.plugin import cli

    sys.argv[1:], sys.dont_write_bytecode = arguments, True
    _watch_steps(os.open(steps, os.O_WRONLY | os.O_CREAT), **json.loads(interruption))
    cli.main()


if __name__ == "__main__":
    _run_once(*sys.argv[1:]) if sys.argv[1:] else _serve()
