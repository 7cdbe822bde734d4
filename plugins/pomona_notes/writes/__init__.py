"""The write tools.

`markdown` and `html` make a body, `live` asks the app about a note, `losses` guards an update, and `untouched` an undo.
"""

from __future__ import annotations

from pomona.api import SAVE_ATTACHMENT, Tool
from pomona_notes.writes.editing import add_attachment, create_note, undo_create, undo_update, update_note
from pomona_notes.writes.filing import delete_notes, move_back, move_note

TRIAL = {"title": "Pomona scratch note", "body": 'Made by pomona doctor: <&> "é" 🍎\n- safe to **delete**'}

WRITE_TOOLS = (
    Tool(create_note, writes=True, only_adds=True, undo=undo_create, trial=TRIAL),
    Tool(update_note, writes=True, undo=undo_update, trial_edit={"body": "Edited by Pomona", "mode": "append"}),
    Tool(move_note, writes=True, needs_confirm=True, undo=move_back),
    Tool(delete_notes, writes=True, needs_confirm=True, undo=move_back),
    Tool(add_attachment, writes=True, only_adds=True),
    SAVE_ATTACHMENT,
)
