"""`python -m pomona.server LOCK`: what a relay starts, handing down the descriptor of the data folder's lock."""

import os
import sys

from pomona.relay.location import find_data_dir
from pomona.server.process import run

run(find_data_dir(os.environ), int(sys.argv[1]))
