"""The sidecar, seen from outside."""

import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import anyio
import psutil

MB = 1e6


def sidecar(dsh):
    [process] = [child for child in psutil.Process(dsh.process.pid).children() if "-I" in child.cmdline()]
    return process


async def quiet(*processes):
    """Wait until these and their children have used no processor for a moment.

    Otherwise one contender's background work would slow the next one.
    """

    def used():
        total = 0
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                total += sum(sum(member.cpu_times()[:4]) for member in (process, *process.children()))
        return total

    with anyio.fail_after(300):
        before = None
        while before != (before := used()):
            await anyio.sleep(0.08)


def wake_ups(process):
    """By thread id."""
    return {thread.id: sum(psutil.Process(thread.id).num_ctx_switches()) for thread in process.threads()}


def resident(process):
    """In MB, with the process that scans for it. Pages that the two share count once."""
    helpers = [child for child in process.children() if "-S" in child.cmdline()]
    return (process.memory_info().rss + sum(helper.memory_full_info().uss for helper in helpers)) / MB


@contextmanager
def peak_memory(process):
    """Samples resident MB: `.own` of the process and its scanning helper, `.with_git` with git too."""
    peak, done = SimpleNamespace(own=0.0, with_git=0.0), threading.Event()

    def sample():
        while True:
            with suppress(psutil.NoSuchProcess):
                own = resident(process)
                peak.own = max(peak.own, own)
                # A child that has not yet become git still reports its parent's memory.
                gits = [child for child in process.children(recursive=True) if child.name().startswith("git")]
                peak.with_git = max(peak.with_git, own + sum(git.memory_info().rss for git in gits) / MB)
            if done.wait(0.01):
                return

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield peak
    finally:
        done.set()
        thread.join()
