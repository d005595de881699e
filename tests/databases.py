"""Real SQLite databases, held open by a program of their own, and asked whether they are sound."""

import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

_SERVER = """
import sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
for line in sys.stdin:
    connection.executescript(line)
    print(flush=True)
connection.close()
"""


def insert(rows):
    numbers = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})"
    return f"{numbers} INSERT INTO rows (data) SELECT randomblob(500) FROM n;"


class Program:
    """A process with the database open."""

    def __init__(self, path, mode="wal"):
        pipe = subprocess.PIPE
        command = [sys.executable, "-IS", "-c", _SERVER, path]
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        self.run(
            f"PRAGMA journal_mode = {mode}; PRAGMA synchronous = OFF;"
            "CREATE TABLE IF NOT EXISTS rows (id INTEGER PRIMARY KEY, data BLOB);"
            "CREATE INDEX IF NOT EXISTS by_data ON rows (data);"
        )

    def run(self, script):
        print(script, file=self._process.stdin, flush=True)
        assert self._process.stdout.readline(), "The statement failed."

    def add(self, rows):
        self.run(insert(rows))
        return self

    def close(self):
        if self._process.returncode is None:
            self._process.communicate()

    def crash(self):
        self._process.kill()
        self.close()


def rows_in(path):
    """Of a copy, since to open the database would change it. Fails unless SQLite finds it sound."""
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("", "-wal", "-journal"):
            if (member := Path(f"{path}{suffix}")).exists():
                shutil.copyfile(member, f"{folder}/copy{suffix}")
        with closing(sqlite3.connect(f"{folder}/copy")) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            return connection.execute("SELECT count(*) FROM rows").fetchone()[0]
