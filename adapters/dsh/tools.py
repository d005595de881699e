"""What DSH's tools do to files, and how their calls read to a person. An unknown one may write anywhere."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dsh_takeback.adapters.events import Effect

Arguments = Mapping[str, Any]

ASKING = ("ask_user_question", "exit_plan_mode")
# In a file, since the shim has to know them while Python is being installed.
_READING = Path(__file__).with_name("reading_tools.txt").read_text("ascii")
_EFFECTS: dict[str, Effect] = {
    **dict.fromkeys(_READING.split(), "reads"),
    **dict.fromkeys(("subagent", "subagent_fork", "send_message"), "delegates"),
}
_TELLING_ARGUMENTS = (
    "file_path",
    "description",
    "command",
    "pattern",
    "path",
    "url",
    "name",
    "title",
    "plan",
)
_SUMMARY_LENGTH = 200
_PATCHED = re.compile(r"^[ \t]*\*\*\* (?:Add File|Delete File|Update File|Move to): (.+?)\s*$", re.MULTILINE)


def effect_of(tool: str, arguments: Arguments) -> Effect:
    if tool in ("bash", "pwsh") and arguments.get("run_in_background") is True:
        return "delegates"
    if tool == "str_replace_editor" and arguments.get("command") == "view":
        return "reads"
    return _EFFECTS.get(tool, "writes")


def written_path(tool: str, arguments: Arguments) -> str | None:
    match tool, arguments:
        case "write" | "edit", {"file_path": str(path)}:
            return path
        case "str_replace_editor", {"path": str(path)} if effect_of(tool, arguments) == "writes":
            return path
    return None


def patched_paths(tool: str, arguments: Arguments) -> list[str]:
    """A line of a file's own may look like one of these, so there can be too many."""
    patch = arguments.get("input") if tool == "apply_patch" else None
    return list(dict.fromkeys(_PATCHED.findall(patch))) if isinstance(patch, str) else []


def summary_of(tool: str, arguments: Arguments) -> str:
    match arguments:
        case {"questions": [{"question": str(text)}, *_]}:
            pass
        case _:
            texts = (
                written_path(tool, arguments),
                ", ".join(patched_paths(tool, arguments)),
                *map(arguments.get, _TELLING_ARGUMENTS),
            )
            text = next((each for each in texts if each and isinstance(each, str)), "")
    return text.strip().partition("\n")[0][:_SUMMARY_LENGTH]


def exchange_of(arguments: Arguments, result: str) -> str:
    """The plan, or the questions with the person's answers, as a message that they can change and send."""
    try:
        if isinstance(plan := arguments.get("plan"), str):
            return plan
        asked = {each["id"]: each["question"] for each in arguments["questions"]}
        return "\n\n".join(
            f"{asked[each['id']]}\n{', '.join(filter(None, [*each['selected'], each.get('custom')]))}"
            for each in json.loads(result)["answers"]
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        return ""  # The question was cancelled, or the model had put it wrongly.
