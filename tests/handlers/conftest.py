import pytest

from tests.engine import open_engine


@pytest.fixture(params=[False, True], ids=["scan", "hint"])
async def engine(request, tmp_path, workspace):
    async with open_engine(tmp_path / "home", workspace, hint=request.param) as opened:
        yield opened
