import pytest

from tests.housekeeping import open_keeper


@pytest.fixture
def home(tmp_path):
    return tmp_path.resolve() / "home"


@pytest.fixture
async def keeper(home, workspace):
    async with open_keeper(home, workspace) as opened:
        yield opened
