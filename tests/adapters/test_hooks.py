import pytest

from dsh_takeback.adapters.dsh.hooks import read_event
from dsh_takeback.adapters.events import ToolAboutToRun


@pytest.mark.parametrize(
    ("tool", "arguments", "writes"),
    [
        ("write", {"file_path": "a.txt"}, "/project/sub/a.txt"),
        ("edit", {"file_path": "../.env"}, "/project/.env"),
        ("str_replace_editor", {"command": "create", "path": "/elsewhere/a"}, "/elsewhere/a"),
        ("str_replace_editor", {"command": "view", "path": "a.txt"}, None),
        ("read", {"file_path": "a.txt"}, None),
        ("write", {}, None),
    ],
)
def test_a_writing_tool_names_its_file_from_the_folder_that_the_agent_is_in(tool, arguments, writes):
    call = {"tool": tool, "arguments": arguments, "folder": "/project/sub"}
    event = read_event({"type": "ToolAboutToRun", "session_id": "s", "cwd": "/project", **call})
    assert event == ToolAboutToRun("s", "/project", writes)
