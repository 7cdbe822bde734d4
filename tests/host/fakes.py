"""A source that lives in memory, and a model that needs no download."""

import threading
import zlib
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np

from pomona.api import Account, Attachment, Container, Document, Entry, Source

DEADLINE_SECONDS = 60
WORK, HOME = Account("w", "Work", ("me@work.example",)), Account("h", "Home")
FOLDERS = [
    Container(id="inbox", name="Inbox", account=WORK),
    Container(id="plans", name="Plans", account=WORK),
    Container(id="old", name="Old", path="Plans/Old", parent="plans", account=WORK),
    Container(id="junk", name="Junk", account=WORK, hidden=True),
    Container(id="diary", name="Diary", account=HOME),
]


def ago(**span):
    return datetime.now(UTC) - timedelta(**span)


def refs(result):
    return [item["ref"] for item in result["items"]]


def gaps(result):
    return " ".join(f"{gap['capability']}: {gap['reason']} {gap['hint']}" for gap in result.get("degraded", ()))


class Shelf(Source):
    def __init__(self, name):
        self.name = name
        self.items = {}
        self.read = []
        """The id of every document that the host asked for."""
        self.files = {}
        self.files_read = []
        self.failure = None
        self.poisoned = set()
        self.version = 0
        self._revisions = {}
        self._date = ago(days=400)
        self._hold = None

    def put(self, key, text="", *, folder="inbox", **fields):
        document = Document(id=key, text=text, containers=(folder,), **{"date": self._date, **fields})
        self._revisions[key], self.items[key] = str(self.version), document
        self.version += 1
        return f"{self.name}:{key}"

    def attach(self, key, text="", *, files, **fields):
        self.files |= {(key, name): content for name, content in files.items()}
        listed = [
            Attachment(name, name, size=len(data or b""), downloaded=data is not None) for name, data in files.items()
        ]
        return self.put(key, text, attachments=tuple(listed), **fields)

    def attachment(self, item_id, attachment_id):
        self.files_read.append(attachment_id)
        return self.files[item_id, attachment_id]

    def fill(self, count, text="filler", **fields):
        return [self.put(f"{text}{number}", f"{text} number {number}", **fields) for number in range(count)]

    def move(self, key, folder):
        self.items[key] = replace(self.items[key], containers=(folder,))
        self.version += 1

    def remove(self, *keys):
        for key in keys:
            del self.items[key]
        self.version += 1

    @contextmanager
    def holding(self):
        """Keep the index job waiting in `documents`. Gives the event of its getting there."""
        reached, release = threading.Event(), threading.Event()
        self._hold = (reached, release)
        try:
            yield reached
        finally:
            self._hold = None
            release.set()

    def stamp(self):
        if self.failure:
            raise self.failure
        return self.version

    def containers(self):
        return FOLDERS

    def entries(self):
        return [Entry(key, self._revisions[key], item.containers) for key, item in list(self.items.items())]

    def documents(self, ids):
        if (hold := self._hold) and threading.current_thread().name == "pomona-index":
            hold[0].set()
            assert hold[1].wait(DEADLINE_SECONDS)
        if self.poisoned.intersection(ids):
            raise ValueError("poisoned")
        self.read += ids
        return list(filter(None, map(self.items.get, ids)))


def fake_model(embedded):
    """A bag of words in which a feline is a cat. Its name is its size. It lists what it embeds in `embedded`."""

    class Model:
        def __init__(self, name, cache):
            self.name, self.size = name, int(name)

        def embed(self, text):
            embedded.append(text)
            return self.embed_query(text)

        def embed_query(self, text):
            vector = np.full(self.size, 1e-6, "float32")
            for word in text.lower().replace("feline", "cat").split():
                vector[zlib.crc32(word.encode(errors="replace")) % self.size] += 1
            return vector / np.linalg.norm(vector)

        def knows(self, text):
            return True

    return Model
