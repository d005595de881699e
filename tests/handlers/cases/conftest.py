import tempfile
from pathlib import Path

import pytest

from tests.cases import remove
from tests.command import ForkedCommand
from tests.databases import Program
from tests.forked import serving
from tests.mounts import exfat


@pytest.fixture(scope="session")
def server():
    with serving() as started:
        yield started


@pytest.fixture
def home(tmp_path):
    return tmp_path.resolve() / "home"


@pytest.fixture
def cli(server, home, workspace):
    """Never as root."""
    return ForkedCommand(server, home, workspace)


@pytest.fixture(scope="session")
def exfat_disk(tmp_path_factory):
    with exfat(tmp_path_factory.mktemp("disk").resolve()) as place:
        yield place


@pytest.fixture
def caseless(exfat_disk):
    """An empty folder on a file system that ignores case."""
    yield (folder := Path(tempfile.mkdtemp(dir=exfat_disk)))
    remove(folder)


@pytest.fixture
def program(workspace):
    """Starts a program that has a database open."""
    started = []

    def start(name="app.db", mode="wal"):
        started.append(Program(workspace / name, mode))
        return started[-1]

    yield start
    for each in started:
        each.crash()
