"""What to tell people when a build of DSH lacks a call that we use."""

from collections.abc import Iterable

import msgspec

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.adapters.sessions.protocol import no_log_files


class Lack(msgspec.Struct, frozen=True):
    path: str = ""
    feature: str = ""


def problems_of(lacks: Iterable[Lack]) -> list[Notice]:
    return [_problem(lack.feature, lack.path) for lack in dict.fromkeys(lacks)]


def remote_files() -> Notice:
    return notice(
        "remote-files", "This DSH works on another machine's files, so checkpoints and recall are off."
    )


def _problem(feature: str, call: str) -> Notice:
    code = "missing-call"
    match feature:
        case "local-files":
            return remote_files()
        case "log-files":
            return no_log_files()
        case "recall":
            return notice(code, "This build of DSH lacks {call}, so recall is off.", call=call)
        case "fork":
            return notice(code, "This build of DSH lacks {call}, so only files can be recalled.", call=call)
        case "undo":
            return notice(
                code, "This build of DSH lacks {call}, so an archived session cannot come back.", call=call
            )
        case "trash":
            return notice(code, "This build of DSH lacks {call}, so the trash is off.", call=call)
        case "purge":
            return notice(code, "This build of DSH lacks {call}, so sessions cannot be purged.", call=call)
    return notice(code, "This build of DSH lacks {call}, so a recall will end with a warning.", call=call)
