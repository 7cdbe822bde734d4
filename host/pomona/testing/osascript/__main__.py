"""`python -m pomona.testing.osascript HOME -l JavaScript -e SOURCE`, with the request on standard input."""

import sys
from pathlib import Path

import structlog

from pomona.testing.osascript import installed_models, run

HUNG_SECONDS = 600

structlog.configure(logger_factory=structlog.ReturnLoggerFactory())  # the output is the script's alone
print(run(sys.argv[-1], sys.stdin.buffer.read(), Path(sys.argv[1]), installed_models(), HUNG_SECONDS, echo=True))
