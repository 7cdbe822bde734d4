"""structlog, to a rotating file and to stderr. Events hold tool names, timings and counts, never content."""

from __future__ import annotations

import logging
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

import structlog

LOG_BYTES = 2_000_000
KEPT_LOGS = 3
LOGGER = "pomona"


def configure_logging(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    to_file = RotatingFileHandler(folder / "host.log", maxBytes=LOG_BYTES, backupCount=KEPT_LOGS, encoding="utf-8")
    to_stderr = logging.StreamHandler(sys.stderr)
    to_stderr.setLevel(logging.WARNING)  # stderr is a file too, and does not rotate
    logger = logging.getLogger(LOGGER)
    logger.handlers = [to_file, to_stderr]
    logger.propagate = False
    # Libraries log what they choke on, which can be a caller's arguments or someone's mail.
    logging.getLogger().addHandler(logging.NullHandler())
    logging.raiseExceptions = False  # a full disk must not fill stderr with the log's own troubles
    set_log_level("info")
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.JSONRenderer(),
        ],
        logger_factory=lambda *_: logger,
    )


def set_log_level(level: str) -> None:
    logging.getLogger(LOGGER).setLevel(level.upper())
