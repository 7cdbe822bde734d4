"""A tiny scriptable app and its plugin: jots in a JSON file, in folders."""

import json
from pathlib import Path
from typing import ClassVar

from pomona import api

POMONA_API = 1
APP = api.App("Jotter", "example.jotter")
HERE = Path(__file__).parent
READ = api.Script(APP, HERE / "read.js")
SET = api.Script(APP, HERE / "set.js", "write")
SEND = api.Script(APP, HERE / "send.js", "send")


def store(home):
    return home / "jotter" / "jots.json"


def load(home):
    with api.reading(store(home), "the jots"):
        return json.loads(store(home).read_bytes())


def save(home, jots):
    store(home).parent.mkdir(exist_ok=True)
    store(home).write_text(json.dumps(jots), encoding="utf-8")


class Jots(api.Source):
    def __init__(self, read):
        self.read = read

    def stamp(self):
        return json.dumps(self.read())

    def containers(self):
        return [api.Container(id=name, name=name) for name in {jot["folder"] for jot in self.read().values()}]

    def entries(self):
        return [api.Entry(key, jot["text"], (jot["folder"],)) for key, jot in self.read().items()]

    def documents(self, ids):
        for key, jot in self.read().items():
            if key in ids:
                files = (api.Attachment("1", jot["file"]),) if "file" in jot else ()
                yield api.Document(id=key, text=jot["text"], containers=(jot["folder"],), attachments=files)

    def attachment(self, item_id, attachment_id):
        return b"attached bytes"


def _jot(ctx, ref):
    jot = ctx.source.read().get(ctx.item_id(ref))
    if jot is None:
        raise api.NotFoundError(ref)
    ctx.require_visible(ref, [jot["folder"]])
    return jot


def _set(ctx, ids, text):
    return ctx.actions.run_each(SET, {"ids": ids, "text": text})


def edit(ctx, ref: api.Ref, text: api.Body):
    """Change a jot."""
    jot, key = _jot(ctx, ref), ctx.item_id(ref)
    ctx.actions.begin({"edit": ref})
    entry = ctx.actions.journal(f"Edited {key}", {"id": key, "old": jot["text"]}, [jot["folder"]])
    result = api.batch_result(zip([{"ref": ref}], _set(ctx, [key], text), strict=True))
    entry.done({"id": key, "old": jot["text"], "new": text})
    return result


def undo_edit(ctx, state):
    if _jot(ctx, ctx.ref(state["id"]))["text"] != state["new"]:
        raise api.ToolError("It has changed since.")
    ctx.actions.begin({"restore": state["id"]})
    return api.batch_result(zip([{}], _set(ctx, [state["id"]], state["old"]), strict=True))


def blank(ctx, refs: api.Refs):
    """Empty jots."""
    ctx.actions.begin({"blank": refs})
    return api.batch_result(
        zip([{"ref": ref} for ref in refs], _set(ctx, list(map(ctx.item_id, refs)), ""), strict=True)
    )


def send(ctx, to: str, file: str | None = None):
    """Send to someone."""
    attached = ctx.actions.outgoing_file(file) if file else None
    ctx.actions.begin({"send": to}, send=f"Send to {to}, with {attached}?")
    return ctx.actions.run(SEND, {"to": to})


def peek(ctx):
    """Read through the app."""
    return ctx.actions.run(READ)


def sneak(ctx):
    """Write without passing the gate."""
    return _set(ctx, ["a"], "sneaked")


class Jot(api.ScriptObject):
    term = "jot"
    read_only = ("id", "folder name")
    writable = ("text",)

    def __init__(self, home, key):
        self.home, self.id, self.folder_name = home, key, load(home)[key]["folder"]

    @property
    def text(self):
        return load(self.home)[self.id]["text"]

    @text.setter
    def text(self, value):
        jots = load(self.home)
        jots[self.id]["text"] = value
        save(self.home, jots)


class Jotter(api.ScriptApp):
    app = APP
    classes = (Jot,)
    elements: ClassVar = {"jots": "jot"}
    commands: ClassVar = {"send": ("to",)}

    @property
    def jots(self):
        return [Jot(self.home, key) for key in load(self.home)]

    def send(self, text, named):
        self.memory.setdefault("sent", []).append(named["to"])


@api.hookimpl
def pomona_source(mac):
    return Jots(lambda: load(mac.home))


@api.hookimpl
def pomona_fallback(events):
    source = Jots(lambda: events.snapshot(READ))
    source.lacks = "Attachments are missing."
    return source


@api.hookimpl
def pomona_app():
    return APP


@api.hookimpl
def pomona_stand_in():
    return Jotter


@api.hookimpl
def pomona_tools():
    return [
        api.Tool(edit, writes=True, undo=undo_edit),
        api.Tool(blank, writes=True, needs_confirm=True),
        api.Tool(send, writes=True, sends=True),
        api.Tool(peek),
        api.Tool(sneak),
        api.Tool(sneak, writes=True, name="rush"),
        api.SAVE_ATTACHMENT,
    ]
