"""The only module that starts git: with a fixed environment, and never outliving the call."""

import os
import re
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Callable, Container, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import BinaryIO

import anyio
import anyio.to_thread
from anyio.abc import ByteReceiveStream, Process

from dsh_takeback.adapters.system.locations import plain
from dsh_takeback.adapters.system.programs import (
    apart,
    command_that_installs_git,
    find_git,
    give_way,
    kill_with_children,
)
from dsh_takeback.handlers.core.errors import TakebackError, Unavailable, disk_full

Argument = str | bytes | os.PathLike[str]

OLDEST_VERSION = (2, 36)
_ENDED_FROM_OUTSIDE = (-9, -15)
_SLOWEST_DISK_BYTES_PER_SECOND = 5_000_000

_CONFIG = {
    "core.fsmonitor": "false",
    "core.fsync": "committed,reference,pack-metadata",
    "core.fsyncMethod": "fsync",  # On macOS the default leaves the data in the drive's cache.
    "core.hooksPath": os.devnull,
    "core.longpaths": "true",
    "core.logAllRefUpdates": "false",
    # Names are stored as they are. Git never checks them out.
    "core.ignoreCase": "false",
    "core.precomposeUnicode": "false",
    "core.protectHFS": "false",
    "core.protectNTFS": "false",
    # Large files are streamed, and only a little of a pack is mapped at a time.
    "core.bigFileThreshold": "4m",
    "core.packedGitWindowSize": "8m",
    "core.packedGitLimit": "24m",
    "fastimport.unpackLimit": "0",
    "gc.auto": "0",
}


class GitFailed(TakebackError):
    """Git ran and reported an error, which may mean that the store is damaged."""


def locate_git() -> str:
    if not (program := find_git()):
        raise Unavailable(
            "git was not found. To recall messages, install it: {command}",
            command=command_that_installs_git(),
        )
    return program


def _environment() -> dict[str, str]:
    inherited = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "TEMP") if name in os.environ}
    return inherited | {
        "LC_ALL": "C",
        # None: before 2.44, this alone keeps a partial clone from fetching what it lacks.
        "GIT_ALLOW_PROTOCOL": "none",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_DEFAULT_REF_FORMAT": "files",
        "GIT_LITERAL_PATHSPECS": "1",
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_NO_REPLACE_OBJECTS": "1",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_TERMINAL_PROMPT": "0",
        # Or else glibc gives zlib's buffers back to the kernel after each object, and faults them in again.
        "MALLOC_TRIM_THRESHOLD_": str(8 << 20),
        "MALLOC_MMAP_THRESHOLD_": str(4 << 20),
    }


class Pipe:
    """A running git's input and output, for a worker thread."""

    def __init__(self, to_git: BinaryIO, from_git: BinaryIO) -> None:
        self._to_git = to_git
        self._from_git = from_git
        self.waiting_since: float | None = None
        self.written = 0

    def write(self, data: bytes) -> None:
        self.waiting_since = time.monotonic()
        self._to_git.write(data)
        self.written += len(data)
        self.waiting_since = None

    def read_line(self) -> bytes:
        return self._receive(self._from_git.readline)

    def read(self, size: int) -> bytes:
        return self._receive(lambda: self._from_git.read(size))

    def _receive(self, read: Callable[[], bytes]) -> bytes:
        self.waiting_since = time.monotonic()
        self._to_git.flush()
        if not (data := read()):
            raise BrokenPipeError
        self.waiting_since = None
        return data

    def finish(self) -> None:
        self.waiting_since = time.monotonic()
        with suppress(OSError):
            self._to_git.close()


class Git:
    def __init__(
        self, program: str, patience: Callable[[], float], variables: Mapping[str, str] = {}
    ) -> None:
        """`patience` gives the seconds for which git may be silent before it is taken to hang."""
        self._variables = variables
        self._options = [part for item in _CONFIG.items() for part in ("-c", "=".join(item))]
        self._patience = patience
        self.program = program

    @classmethod
    def find(cls, patience: Callable[[], float]) -> "Git":
        return cls(locate_git(), patience)

    def with_variables(self, **variables: str) -> "Git":
        return Git(self.program, self._patience, {**self._variables, **variables})

    async def version(self) -> str:
        """Raises if it is too old."""
        said = (await self.run("version")).decode(errors="replace").strip()
        if tuple(map(int, re.findall(r"\d+", said)[:2])) < OLDEST_VERSION:
            raise Unavailable("{found} is too old. Install git 2.36 or later to recall messages.", found=said)
        return said

    async def run(
        self,
        *arguments: Argument,
        feed: bytes | None = None,
        succeeds: Container[int] = (0,),
        long: bool = False,
    ) -> bytes:
        """Git's output. A `long` command has no time limit, and yields the processor to other work."""
        output = bytearray()
        stdin = subprocess.DEVNULL if feed is None else subprocess.PIPE
        with anyio.move_on_after(None if long else self._patience()):
            async with self._started(arguments, stdin, subprocess.PIPE, succeeds) as process:
                if long:
                    give_way(process.pid)
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(_drain, process.stdout, output)
                    if process.stdin and feed is not None:
                        with suppress(anyio.BrokenResourceError, ConnectionError):
                            await process.stdin.send(feed)
                            await process.stdin.aclose()
            return bytes(output)
        raise _hung()

    async def converse[T](self, *arguments: Argument, talk: Callable[[Pipe], T]) -> T:
        """Run `talk` in a worker thread against git, which has exited when this returns."""
        (git_in, our_out), (our_in, git_out) = os.pipe(), os.pipe()
        result: list[T] = []

        def talk_and_finish() -> None:
            # A broken pipe is explained by git's own message, which `_started` raises.
            with suppress(BrokenPipeError):
                result.append(talk(pipe))
            pipe.finish()

        async def watch(process: Process) -> None:
            try:
                while True:
                    # Git syncs all that it was sent before it exits, and is silent meanwhile.
                    limit = self._patience() + pipe.written / _SLOWEST_DISK_BYTES_PER_SECOND
                    waited = time.monotonic() - (pipe.waiting_since or time.monotonic())
                    if waited >= limit:
                        raise _hung()
                    await anyio.sleep(limit - waited)
            finally:
                _kill(process)

        # The small buffer keeps git busy while the thread reads the next file.
        pipe = Pipe(open(our_out, "wb", buffering=1 << 16), from_git := open(our_in, "rb"))  # noqa: SIM115
        try:
            with open(git_in, "rb", buffering=0) as stdin, open(git_out, "wb", buffering=0) as stdout:
                _widen(our_out)
                async with self._started(arguments, git_in, git_out) as process:
                    stdin.close()
                    stdout.close()
                    async with anyio.create_task_group() as tasks:
                        tasks.start_soon(watch, process)
                        await anyio.to_thread.run_sync(talk_and_finish)
                        await process.wait()
                        tasks.cancel_scope.cancel()
        finally:
            pipe.finish()
            from_git.close()
        if not result:
            raise GitFailed("git failed: {cause}", cause="it ended early")
        return result[0]

    @asynccontextmanager
    async def _started(
        self, arguments: Sequence[Argument], stdin: int, stdout: int, succeeds: Container[int] = (0,)
    ) -> AsyncIterator[Process]:
        if not os.path.exists(self.program):
            self.program = locate_git()
        try:
            process = await anyio.open_process(
                [self.program, *self._options, *(plain(os.fsencode(each)) for each in arguments)],
                stdin=stdin,
                stdout=stdout,
                env=_environment() | dict(self._variables),
                cwd=os.path.abspath(os.sep),
                **apart(),
            )
        except OSError as failure:
            # As an OSError, a caller would take it for one about the store's own files.
            raise Unavailable("git could not be started: {cause}", cause=failure.strerror) from None
        complaint = bytearray()
        try:
            yield process
            await _drain(process.stderr, complaint)
            await process.wait()
        except BaseExceptionGroup as group:
            raise group.exceptions[0] from None
        finally:
            _kill(process)
            with anyio.CancelScope(shield=True):
                await process.aclose()
        if process.returncode not in succeeds:
            if b"No space left" in complaint or b"Out of diskspace" in complaint or b"quota" in complaint:
                raise disk_full()
            if process.returncode in _ENDED_FROM_OUTSIDE:
                raise Unavailable("git was ended from outside, perhaps for lack of memory.")
            lines = complaint.decode(errors="replace").strip().splitlines()
            raise GitFailed("git failed: {cause}", cause=lines[0] if lines else f"exit {process.returncode}")


async def _drain(stream: ByteReceiveStream | None, into: bytearray) -> None:
    if stream:
        async for chunk in stream:
            into += chunk


def _kill(process: Process) -> None:
    if process.returncode is None:
        # Git starts helpers, which would keep the pipes open.
        kill_with_children(process.pid)


def _widen(descriptor: int) -> None:
    """A larger pipe lets git hash one file while the next ones are read."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, 1 << 20)


def _hung() -> Unavailable:
    return Unavailable("git stopped answering and was ended.")
