"""For tests that run Pomona's commands as a user does: in processes of their own."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

from pomona.relay.link import SETTING_PREFIXES

POMONA = [sys.executable, "-P", "-m", "pomona"]


def environ_of(mac, **more):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(SETTING_PREFIXES)}
    return inherited | mac.environ | {"POMONA_DATA_DIR": str(mac.data_dir), "TZ": "UTC", "LANG": "en_US.UTF-8"} | more


def run(mac, *arguments, stdin="", **environ):
    command = [*POMONA, *arguments]
    return subprocess.run(command, env=environ_of(mac, **environ), input=stdin, capture_output=True, text=True)


@contextmanager
def web_app(mac, **environ):
    """Gives the address and the token of a running `pomona ui`."""
    command = [*POMONA, "ui", "--port", "0", "--json"]
    with subprocess.Popen(command, env=environ_of(mac, **environ), stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())
        finally:
            process.terminate()
            run(mac, "stop")
