"""Our log: structlog's JSON lines, in a file of limited size."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

import structlog

MAX_LOG_BYTES = 1 << 20
"""One older file of this size is kept beside it."""


def log_to(path: Path) -> None:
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
