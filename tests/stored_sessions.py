"""Writes session logs as DSH does, for what no host can be made to write: old, huge, many or damaged ones."""

import ctypes
import hashlib
import json
import sys
import uuid
from contextlib import contextmanager, suppress

import zstandard

from dsh_takeback.adapters.sessions.layout import project_key

LONG_AGO = 1_700_000_000_000
compress = zstandard.ZstdCompressor(write_checksum=True, write_content_size=False).compress


def line(event):
    return json.dumps(event, separators=(",", ":")).encode() + b"\n"


def said(text, message_id=None, kind="user"):
    content = [{"type": "text", "text": text}]
    data = {
        "id": message_id or str(uuid.uuid4()),
        "role": "user",
        "content": content,
        "source": {"kind": kind},
    }
    return {"type": "user/message", "time": LONG_AGO, "data": data}


def answered(text):
    message = {"id": str(uuid.uuid4()), "content": [{"type": "text", "text": text}]}
    return {"type": "assistant/message", "time": LONG_AGO, "data": {"message": message}}


def turn(question, answer="Done.", message_id=None):
    start, end = ({"type": kind, "data": {"turn": 1}} for kind in ("turn/start", "turn/end"))
    return [start, said(question, message_id), answered(answer), end]


def titled(title):
    return {"type": "session/title", "data": {"title": title}}


def append(log, events):
    """One frame for each event."""
    with log.open("ab") as file:
        for event in events:
            file.write(compress(line(event)) if log.suffix == ".zstd" else line(event))


def store_session(home, cwd, events=(), *, id=None, name="session.v4.jsonl.zstd", version=4, **header):
    """Gives the log, whose folder is named by the id."""
    id = id or (str(uuid.uuid4()) if header.get("origin") else f"session-{uuid.uuid4()}")
    log = home / "sessions" / project_key(str(cwd)) / id / name
    log.parent.mkdir(parents=True, exist_ok=True)
    first = {"type": "session", "version": version, "id": id, "createdAt": LONG_AGO, "cwd": str(cwd)}
    append(log, [first | {"isSeeded": False, "delegationDepth": 0} | header, *events])
    return log


def files_under(folder):
    files = {}
    for path in folder.rglob("*"):
        # A running DSH renames its temporary files at any time.
        with suppress(FileNotFoundError):
            if path.is_file():
                files[path] = path.read_bytes()
    return files


def traces(home, *words):
    """The files under the DSH home that hold any of the words, in their path or decompressed content."""
    found = []
    for path, content in files_under(home).items():
        if path.suffix == ".zstd":
            content = zstandard.ZstdDecompressor().stream_reader(content, read_across_frames=True).read()
        if any(word in str(path) or word.encode() in content for word in words):
            found.append(path)
    return found


@contextmanager
def locked_by_dsh(folder):
    """As another DSH process holds a session that it has loaded."""
    if sys.platform == "win32":
        kernel, name = ctypes.windll.kernel32, hashlib.sha256(str(folder / "session.lock").lower().encode())
        taken = kernel.CreateSemaphoreW(None, 0, 1, f"Local\\dsh-session-lock-{name.hexdigest()}")
        yield
        kernel.CloseHandle(taken)
    else:
        import fcntl

        with (folder / "session.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
