"""Our log: structlog's JSON lines, in a file of limited size."""

import logging
from functools import partial
from pathlib import Path

from dsh_takeback.handlers.core.problems import before_logging

MAX_LOG_BYTES = 1 << 20
"""One older file of this size is kept beside it."""


def log_to(path: Path) -> None:
    """Nothing is loaded or opened until the first line is logged."""
    before_logging.append(partial(_configure, path))


def _configure(path: Path) -> None:
    from logging.handlers import RotatingFileHandler

    import structlog

    # A full or read-only disk would otherwise print a traceback for each line.
    logging.raiseExceptions = False
    # A logger outside the registry: what libraries log can hold people's text, and stays out of the file.
    logger = logging.Logger("dsh-takeback")
    logger.addHandler(RotatingFileHandler(path, "a", MAX_LOG_BYTES, 1, "utf-8", delay=True))
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.JSONRenderer(),
        ],
        logger_factory=lambda *_: logger,
    )
