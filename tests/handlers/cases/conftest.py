import pytest

from tests.command import ForkedCommand
from tests.forked import serving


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
