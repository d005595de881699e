import json

import pytest
import structlog

from dsh_takeback.handlers.core.problems import log_event
from dsh_takeback.plugin.log import MAX_LOG_BYTES, log_to


@pytest.fixture
def log(tmp_path):
    log_to(tmp_path / "takeback.log")
    yield tmp_path / "takeback.log"
    structlog.reset_defaults()


def test_the_log_keeps_its_latest_lines_within_its_limit(log):
    for number in range(400):
        log_event("work.failed", number=number, where="x" * 10_000)

    assert sum(path.stat().st_size for path in log.parent.iterdir()) <= 2 * MAX_LOG_BYTES
    last = json.loads(log.read_text().splitlines()[-1])
    assert (last["event"], last["level"], last["number"]) == ("work.failed", "warning", 399)
