"""Runs real hosts that die of SIGKILL at a chosen moment: one for each line of JSON on stdin.

Each is forked from here, which saves it a second of imports. It has a fake model, and limits so low that a few items
set off all that a large store does. If `writing`, it also keeps writing votes, the journal and the config file. What it
has finished goes to `record`, a line of JSON each.
"""

import json
import os
import signal
import sys
import threading
import time
from itertools import count
from pathlib import Path

import time_machine

from pomona.api import decode_text
from pomona.config.editing import set_setting
from pomona.core import host
from pomona.core.plugins import installed
from pomona.index import catalogue, embedder, embedding, indexer, reader
from pomona.index.vectors.edge import EdgeStore
from pomona.index.writer import Writer
from pomona.relay.location import take_lock
from pomona.server.process import run
from pomona.system.child import Child
from pomona.watching.keeper import Keeper
from pomona.watching.watches import Watches
from pomona.writing.journal import Journal, Record
from pomona_discover.connections.votes import Vote, VoteLog
from tests.host.fakes import fake_model

COMPACTING = ("_optimise_copy", "rename", "mark_compact")
OWNERS = (Writer, EdgeStore, Path, Keeper, Watches)


def before(owner, name, action):
    function = getattr(owner, name)

    def preceded(*arguments, **options):
        action(*arguments)
        return function(*arguments, **options)

    setattr(owner, name, preceded)


def die_at(step, occurrence, delay):
    """`step` is a method of one of `OWNERS`, a function for a child process, or `migrate` for its SQL statements."""
    calls = count(1)

    def reached(*_):
        if next(calls) == occurrence:
            kill = threading.Timer(delay, os.kill, [os.getpid(), signal.SIGKILL])
            kill.start() if delay else kill.run()

    if step == "migrate":
        before(catalogue, step, lambda connection, _: connection.set_trace_callback(reached))
    elif owner := next((each for each in OWNERS if hasattr(each, step)), None):
        before(owner, step, reached)
    else:
        before(Child, "start", lambda _, function, *__: function.__name__ == step and reached())


def shrink(step):
    """Children are slow to start, so only those that the step needs are set off."""
    embedder.Model = fake_model([])
    embedding.BATCH_CHUNKS = reader.BATCH_ITEMS = reader.LONG_BATCH_ITEMS = 4
    if step == "_read_in_child":
        reader.MIN_ITEMS_FOR_A_CHILD = 1
        finished = Child.finished
        Child.finished = lambda child, wait: finished(child, wait or None)
    if step in COMPACTING:
        indexer.MAX_LOOSE_POINTS_AT_REST = indexer.MAX_LOOSE_POINTS_AT_WORK = 25


def wording(gist):
    """All that a passage's vector is made from."""
    return "\n".join((gist.text, *gist.neighbours))


def record_embeddings(record):
    texts, to_embed, mark_embedded = {}, Writer.to_embed, Writer.mark_embedded

    def remembering(*arguments, **options):
        texts.update(found := to_embed(*arguments, **options))
        return found

    def recording(writer, surface, ids):
        mark_embedded(writer, surface, ids)
        record("embedded", [wording(texts[each]) for each in ids])

    Writer.to_embed, Writer.mark_embedded = remembering, recording


def record_watches(record):
    def notify(_lane, hits):
        record("notified", [f"{hit.title} {hit.ref}" for hit in hits])
        return True

    host.notify = notify
    before(Keeper, "_fire", lambda _, watch, __: record("fired", [watch.id]))


def keep_writing(data_dir, record):
    for number in count(1):
        VoteLog(data_dir).add(Vote(id=str(number), vote=1, features={}))
        Journal(data_dir / "journal.sqlite").save(Record("notes", "tool", str(number), [], []), {"text": "x" * 20_000})
        set_setting(data_dir / "config.toml", "notes", "max_results", 200 + number)
        record("written", [number])
        time.sleep(0.005)


def live(environ, record, step, occurrence, delay, writing=False, now=None):
    os.setsid()
    if now:
        time_machine.travel(now).start()
    os.environ.clear()
    os.environ.update(environ)
    data_dir, log = Path(environ["POMONA_DATA_DIR"]), os.open(record, os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    def note(kind, values):
        os.write(log, json.dumps([kind, values]).encode() + b"\n")

    lock = take_lock(data_dir)
    shrink(step)
    record_embeddings(note)
    record_watches(note)
    die_at(step, occurrence, delay)
    if writing:
        threading.Thread(target=keep_writing, args=[data_dir, note], daemon=True).start()
    run(data_dir, lock)


if __name__ == "__main__":
    for point in installed():
        point.load()
    decode_text(b"so that what the first mail needs is imported here too")
    for line in sys.stdin:
        if (pid := os.fork()) == 0:
            live(**json.loads(line))
        print(pid, flush=True)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
