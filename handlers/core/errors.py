"""The one family of errors. Each kind carries its API code, HTTP status and exit code."""

import errno
import os
import sqlite3
from typing import ClassVar

from dsh_takeback.adapters.notice import HostError, Notice, notice


class TakebackError(Exception):
    code: ClassVar[str] = "failed"
    status: ClassVar[int] = 500
    exit_code: ClassVar[int] = 1

    def __init__(self, template: str, /, **values: object) -> None:
        self.notice: Notice = notice(self.code, template, **values)
        super().__init__(self.notice.message)


class BadRequest(TakebackError):
    code, status, exit_code = "bad-request", 400, 2


class NotFound(TakebackError):
    code, status, exit_code = "not-found", 404, 3


class NoCheckpoint(TakebackError):
    code, status, exit_code = "no-checkpoint", 409, 3


class Busy(TakebackError):
    code, status, exit_code = "busy", 409, 4


class Stale(TakebackError):
    code, status, exit_code = "stale", 409, 5


class Refused(TakebackError):
    code, status, exit_code = "refused", 409, 6


class Unavailable(TakebackError):
    code, status, exit_code = "unavailable", 503, 7


def explain(failure: BaseException) -> TakebackError:
    """Any failure as one of ours, with a message that names the cause."""
    match failure:
        case TakebackError():
            return failure
        case BaseExceptionGroup():
            return explain(failure.exceptions[0])
        case HostError(notice=told):
            kinds = {kind.code: kind for kind in TakebackError.__subclasses__()}
            return kinds.get(told.code, TakebackError)(told.template, **(told.values | told.causes))
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return disk_full()
        case sqlite3.Error(sqlite_errorname="SQLITE_FULL" | "SQLITE_IOERR_SHMSIZE"):
            return disk_full()
        case OSError(filename=str() | bytes() as path):
            return TakebackError("{path}: {cause}", path=os.fsdecode(path), cause=failure.strerror)
        case sqlite3.Error():
            return Unavailable("The catalog cannot be used: {cause}", cause=failure)
    return TakebackError("Unexpected failure: {cause}", cause=f"{type(failure).__name__}: {failure}")


def disk_full() -> TakebackError:
    return Unavailable("The disk is full: no space left. Free some and try again.")
