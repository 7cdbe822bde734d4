"""The same app through `Context.write`. The plugin beside this one keeps to the earlier calls."""

from pomona import api
from tests.writing import jotter
from tests.writing.jotter import POMONA_API, pomona_app, pomona_source, pomona_stand_in

__all__ = ["POMONA_API", "pomona_app", "pomona_source", "pomona_stand_in"]

SET = api.Script(jotter.APP, jotter.HERE / "set_one.js", "write")
DRAFT = api.Script(jotter.APP, jotter.HERE / "set_one.js", "draft")


def _find(ctx, ref):
    return jotter._jot(ctx, ref) | {"ref": ref, "id": ctx.item_id(ref)}


def _subject(jot):
    return api.Subject(jot["text"], [jot["folder"]], ref=jot["ref"])


def _set(write, jot, text):
    write.run(SET, {"id": jot["id"], "text": text}, undo=lambda answer: {"ref": jot["ref"], **answer})


def edit(ctx, ref: api.Ref, text: api.Body, then: str = ""):
    """Change a jot. Its undo leaves it to the host to notice a later change."""
    jot = _find(ctx, ref)
    with ctx.write({"edit": ref}, "Edited the jot", _subject(jot)) as write:
        _set(write, jot, text)
        write.settle(lambda: _find(ctx, ref)["text"] == text or None)
        if then == "crash":
            raise KeyError("private")
        if then == "disown":
            raise api.NotMadeError("Jotter ignored it.")
    return {"status": "updated", "ref": ref, "folder": _find(ctx, ref)["folder"]}


def undo_edit(ctx, state):
    jot = _find(ctx, state["ref"])
    with ctx.write({"restore": state["ref"]}, "Restored", _subject(jot)) as write:
        _set(write, jot, state["old"])
        if state["old"] == "needs two scripts":
            _set(write, jot, state["old"])
    return {}


def blank(ctx, refs: api.Refs):
    """Empty jots."""
    batch = api.Batch(refs, lambda ref: _find(ctx, ref), _subject)
    with ctx.write_batch({"blank": batch.plan}, "Emptied the jot", batch) as write:
        write.each(lambda jot: _set(write, jot, ""))
        write.settle_each(lambda jot: None if _find(ctx, jot["ref"])["text"] else {})
    return batch.result()


def undo_blank(ctx, state):
    batch = api.Batch.undoing(state["items"], lambda record: _find(ctx, record["ref"]) | record, _subject)
    with ctx.write_batch({"restore": batch.plan}, "Restored", batch) as write:
        write.each(lambda jot: _set(write, jot, jot["old"]))
    return batch.result()


def send(ctx, to: str, text: str, rude: bool = False):
    """Put a text in the jot `a`, and send it. A rude one tries a plain write where it may only draft."""
    sending = api.Send(question="Send this?", recipients=[to], fields={"To": to}, text=text, or_draft=True)
    with ctx.write({"send": to}, "Sent", api.Subject(text, ["Work"]), send=sending) as write:
        write.run(SET if rude else DRAFT, {"id": "a", "text": text})
        return write.run(jotter.SEND, {"to": to}) if write.approved else {"status": "draft"}


def post(ctx, text: str, answered: bool = True):
    """Send without a script, as a plugin for a web service would."""
    sending = api.Send(question="Post this?", recipients=["all"], text=text)
    with ctx.write({"post": text}, "Posted", api.Subject(text, ["Work"]), send=sending):
        if not answered:
            raise api.OutcomeUnknownError("The service did not answer.", jotter.APP)
    return {"status": "sent"}


@api.hookimpl
def pomona_tools():
    return [
        api.Tool(edit, writes=True, undo=undo_edit),
        api.Tool(blank, writes=True, undo=undo_blank),
        api.Tool(send, writes=True, sends=True),
        api.Tool(post, writes=True, sends=True),
    ]
