import os

import pytest

from dsh_takeback.adapters.dsh.hooks import read_event
from dsh_takeback.adapters.events import ToolAboutToRun


@pytest.mark.parametrize(
    ("tool", "arguments", "writes", "effect"),
    [
        ("write", {"file_path": "a.txt"}, "/project/sub/a.txt", "writes"),
        ("edit", {"file_path": "../.env"}, "/project/.env", "writes"),
        ("str_replace_editor", {"command": "create", "path": "/elsewhere/a"}, "/elsewhere/a", "writes"),
        ("str_replace_editor", {"command": "view", "path": "a.txt"}, None, "reads"),
        ("read", {"file_path": "a.txt"}, None, "reads"),
        ("write", {"file_path": 3}, None, "writes"),
        ("bash", {"command": "make"}, None, "writes"),
        ("bash", {"command": "serve", "run_in_background": True}, None, "delegates"),
        ("a_new_tool", {"file_path": "a.txt"}, None, "writes"),
    ],
)
def test_a_writing_tool_names_its_file_from_the_folder_that_the_agent_is_in(tool, arguments, writes, effect):
    call = {"tool": tool, "arguments": arguments, "folder": "/project/sub"}
    event = read_event({"type": "ToolAboutToRun", "session_id": "s", "cwd": "/project", **call})
    assert event == ToolAboutToRun(
        "s", "/project", writes and os.path.abspath(writes), effect, folder="/project/sub"
    )


def read_call(**call):
    return read_event({"type": "ToolAboutToRun", "session_id": "s", "cwd": "/p", "folder": "/p", **call})


def test_a_patch_mentions_each_file_and_may_write_anywhere():
    lines = [
        "Begin Patch",
        "Add File: a b",
        "Update File: .env ",
        "Move to: ../c",
        "Delete File: /d",
        "End Patch",
    ]
    event = read_call(
        tool="apply_patch", arguments={"input": "".join(f"*** {each}\r\n+x\r\n" for each in lines)}
    )
    assert (event.writes, event.effect) == (None, "writes")
    assert event.mentions == tuple(map(os.path.abspath, ["/p/a b", "/p/.env", "/c", "/d"]))


def test_a_call_on_another_machine_names_no_file_here():
    event = read_call(tool="write", arguments={"file_path": "/etc/hosts"}, is_local=False)
    assert (event.writes, event.effect) == (None, "writes")
