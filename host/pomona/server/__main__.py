"""`python -m pomona.server [LOCK]`. A relay hands down the descriptor of the data folder's lock; launchd does not."""

import gc
import os
import sys


def main() -> None:
    gc.disable()  # importing makes much and frees nothing: collecting meanwhile costs a quarter of the start
    from pomona.relay.location import find_data_dir
    from pomona.server.process import run

    run(find_data_dir(os.environ), int(sys.argv[1]) if sys.argv[1:] else None)


main()
