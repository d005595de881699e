"""Writes what dsh-recall-plugin and dsh-session-recycle leave in a DSH home."""

import hashlib
import json

from tests.folders import git


class RecallPlugin:
    """Takes snapshots of a folder as that plugin does: `add -A`, a commit with no parent, and a tag."""

    def __init__(self, home, workspace):
        self.workspace, self.top = workspace, home / "dsh-recall-snapshots"
        self.folder = self.top / hashlib.sha256(bytes(workspace)).hexdigest()
        self.repository, self.index = self.folder / "git" / ".git", []
        (self.folder / "git").mkdir(parents=True)
        git(self.folder / "git", "init", "--quiet")
        (self.folder / "root.txt").write_text(str(workspace))

    def git(self, *arguments, **options):
        places = ("--git-dir", self.repository, "--work-tree", self.workspace)
        return git(self.workspace, *places, *arguments, **options).decode().strip()

    def snapshot(self, message_id, *, without=(), time=None, session_id="session-gone", skipped=()):
        self.git("add", "-A", "--", ".", *(f":(exclude){path}" for path in (*without, *skipped)))
        self.git(
            "tag", f"snap-{message_id}", self.git("commit-tree", "-m", "snapshot", self.git("write-tree"))
        )
        time = time or 1_790_000_000_000 + len(self.index)
        self.index.append(
            {"id": message_id, "time": time, "root": str(self.workspace), "sessionId": session_id}
        )
        if skipped:
            self.index[-1]["feedback"] = {"skipped": list(skipped)}
        (self.folder / "index.json").write_text(json.dumps(self.index))


def recycle(home, *session_ids, archived=False, version=2):
    sessions = {
        each: {
            "id": each,
            "title": "Recycled",
            "cwd": "/project",
            "createdAt": 1_780_000_000_000,
            "deletedAt": 1_790_000_000_000,
            "archived": archived,
            "turns": 1,
            "sizeBytes": 100,
            "members": [{"id": each, "logDir": "/nowhere", "cwd": "/project"}],
        }
        for each in session_ids
    }
    path = home / "dsh-session-recycle" / "index.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        json.dumps({"unit": {"name": "recycle", "version": version}, "sessions": sessions}, indent=2)
    )
    return path
