"""What the pages need of the stores that no tool gives: whether they changed, their folders' names, and whole files.

All of it is read as the page's session, and so within its scope.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pomona.api import ToolError, attachment_ref, fold, quoted, split_ref
from pomona.config.layers import config_stamp
from pomona.core.call import Call
from pomona.core.session import Session

MAX_FOLDERS = 8
CLOCK_SECONDS = 300
_OPEN_IT = "Open it in its app."


def stamps(session: Session) -> dict[str, str]:
    """A value for each app that moves when its store does. `apple_changes` would not tell of a deletion or a lock."""
    call, host = _call(session), session.host
    views, _ = call.views()
    found: dict[str, object] = {view.app: view.stamp for view in views}
    found["access"] = config_stamp(host.config_path), tuple(gap.reason for gap in call.degraded)
    found["clock"] = time.time() // CLOCK_SECONDS  # what is coming changes by itself
    with suppress(ToolError):  # `apple_watch` reports it
        found["watches"] = tuple((each.id, each.state) for each in host.keeper.watches.all())
    return {name: str(hash(stamp)) for name, stamp in found.items()}


def folders(session: Session, typed: str, apps: Sequence[str]) -> list[str]:
    """The folders, mailboxes, chats and lists that have a word which starts so, the closest first."""
    call, wanted = _call(session), fold(typed)
    places = [place for view in call.views(apps)[0] for place in view.scope.containers.values()]
    names = call.names({handle for place in places for handle in place.people})
    labels = {fold(label): label for label in (place.shown_as(names) for place in places)}
    starts_so = re.compile(rf"(?<![a-z0-9]){re.escape(wanted)}")
    fitting = sorted(filter(starts_so.search, labels), key=lambda each: (not each.startswith(wanted), len(each), each))
    return [labels[each] for each in fitting[:MAX_FOLDERS]]


def file_content(session: Session, ref: str, *, is_item: bool) -> Path | bytes:
    """An attachment, or with `is_item` an item that is itself one file."""
    call, (app, item_id) = _call(session), split_ref(ref)
    view = call.view(app)
    if is_item:
        attachments = view.document(ref, item_id).attachments
        if len(attachments) != 1:
            raise ToolError("That item is not a file.", _OPEN_IT)
        ref = attachment_ref(ref, attachments[0].id)
    attachment, found = call.whole_file(ref)
    if isinstance(found, Path) and not (found.is_file() and os.access(found, os.R_OK)):
        raise ToolError(f"{quoted(attachment.name)} is a folder, or cannot be read.", _OPEN_IT)
    return found


def _call(session: Session) -> Call:
    return Call(session.host, session.policy, {}, None).afresh()
