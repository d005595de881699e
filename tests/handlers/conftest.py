import pytest

from tests.engine import open_engine


@pytest.fixture(params=[False, True], ids=["scan", "hint"])
async def engine(request, tmp_path, workspace):
    settings = marker.kwargs if (marker := request.node.get_closest_marker("settings")) else {}
    async with open_engine(tmp_path / "home", workspace, hint=request.param, **settings) as opened:
        yield opened
