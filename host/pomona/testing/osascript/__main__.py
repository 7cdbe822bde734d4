"""`python -m pomona.testing.osascript HOME OWNERS -l JavaScript -e SOURCE`, with the request on standard input.

`OWNERS` is JSON, and names the plugin for each bundle id.
"""

import gc
import json
import sys
from functools import partial
from pathlib import Path

import structlog

from pomona.testing.osascript import installed_model, run

HUNG_SECONDS = 600

gc.disable()  # the process lasts for one script
structlog.configure(logger_factory=structlog.ReturnLoggerFactory())  # the output is the script's alone
home, owners = Path(sys.argv[1]), json.loads(sys.argv[2]) if sys.argv[2] != "-l" else {}  # an older demo gives none
print(run(sys.argv[-1], sys.stdin.buffer.read(), home, partial(installed_model, owners), HUNG_SECONDS, echo=True))
gc.freeze()  # or leaving would collect all the same
