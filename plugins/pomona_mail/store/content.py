"""What is in a message's file: its text and its attachments."""

from __future__ import annotations

import mimetypes
import re
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from pomona.api import HIDDEN_TEXT, Attachment, fold
from pomona_mail.decoders.emlx import unwrap
from pomona_mail.decoders.mime import Mime, Part, headers_of, parse
from pomona_mail.decoders.quoted_people import is_mail, quoted_people
from pomona_mail.decoders.quotes import is_forward, own_words, unwrapped, with_enclosed
from pomona_mail.models import Message
from pomona_mail.store.files import detached_file, read_start

# Mail servers refuse messages well below this.
MAX_FILE_BYTES = 64_000_000
NOT_DOWNLOADED = "The message is not downloaded to this Mac, so only its envelope and preview are known."

_NOBODY = re.compile(
    r"(?:^|[._+-])(?:no[._-]?reply|do[._-]?not[._-]?\w+|mailer-daemon|postmaster|bounces?|notifications?)(?![a-z]).*@"
)


class File(NamedTuple):
    attachment: Attachment
    data: Path | bytes | None


class Content:
    def __init__(
        self, message: Message, raw: bytes | None, path: str | None = None, problem: str | None = None
    ) -> None:
        self.message = message
        self.raw = raw
        self.path = path
        self._problem = problem

    @classmethod
    def read(cls, message: Message, paths: Iterable[str]) -> Content:
        """From the first of `paths` that exists."""
        for path in paths:
            try:
                data = read_start(path, MAX_FILE_BYTES + 1)
            except FileNotFoundError:
                continue
            except OSError as error:
                return cls(message, None, problem=f"The message's file could not be read: {error.strerror}.")
            if not data:
                return cls(message, None, path)
            cut = len(data) > MAX_FILE_BYTES
            problem = f"Only the first {MAX_FILE_BYTES // 1_000_000} MB of the message were read." if cut else None
            return cls(message, unwrap(data), path, problem)
        return cls(message, None)

    @cached_property
    def mime(self) -> Mime:
        return Mime({}, self.message.summary) if self.raw is None else parse(self.raw, self._read_detached)

    @cached_property
    def headers(self) -> dict[bytes, bytes]:
        """Those of `mime`, for which the body need not be parsed."""
        return self.mime.headers if "mime" in vars(self) else headers_of(self.raw or b"")

    @property
    def problem(self) -> str | None:
        return self._problem or (NOT_DOWNLOADED if self.raw is None else self.mime.problem)

    @property
    def subject(self) -> str:
        return self.message.subject or self.mime.header("subject")

    @property
    def text(self) -> str:
        text, message = self.mime.text, self.message
        scripted = text.startswith(">") and (message.from_me or message.is_draft) and not is_forward(self.subject)
        return unwrapped(text) if scripted else text

    @property
    def omissions(self) -> Mapping[str, str]:
        """What a result says of words that Mail does not show."""
        return HIDDEN_TEXT if self.mime.hidden else {}

    @property
    def message_id(self) -> str:
        return self.message.message_id or self.mime.header("message-id").strip("<>")

    @property
    def from_nobody(self) -> bool:
        """Whether the sender's address is one that no person reads."""
        return bool(self.message.sender and _NOBODY.search(self.message.sender.handle))

    @property
    def in_bulk(self) -> bool:
        """Whether its headers, or Mail, say that it went to a list."""
        listed = b"list-unsubscribe" in self.headers or b"list-id" in self.headers
        return self.message.from_list or listed or self._precedence in (b"bulk", b"list", b"junk")

    @property
    def auto_submitted(self) -> bool:
        """Whether its headers say that no person sent it."""
        return self.headers.get(b"auto-submitted", b"no").strip().lower() != b"no" or self._precedence == b"auto_reply"

    @property
    def automated(self) -> bool:
        """Whether a program sent it: a newsletter, a notification, a bounce."""
        return self.in_bulk or self.auto_submitted or self.from_nobody

    @property
    def _precedence(self) -> bytes:
        return self.headers.get(b"precedence", b"").strip().lower()

    @cached_property
    def quoted(self) -> tuple[str, ...]:
        parts = [part for part in self.mime.parts if is_mail(part.name, part.mime_type)]
        mails = [data for part in parts for data in (part.content(), self._detached(part.number))]
        return quoted_people(self.mime, [data for data in mails if data])

    def own_words(self) -> str:
        mime = self.mime
        own = partial(own_words, subject=self.subject, is_reply=b"in-reply-to" in mime.headers, pages=mime.pages)
        return with_enclosed(self.text, mime.enclosed, own) if mime.enclosed else own(self.text)

    def files(self, listed: Iterable[tuple[str, str]] = ()) -> list[File]:
        """The attachments. `listed` are the `(part, name)` that Mail's index has, which the message may lack."""
        files = [self._file(part) for part in self.mime.parts]
        numbers = {part.number for part in self.mime.all_parts}
        names = {fold(file.attachment.name) for file in files} | {fold(part.name) for part in self.mime.opened}
        for at, (number, name) in enumerate(listed, 1):
            if name and number not in numbers and fold(name) not in names:
                data = self._detached(number)
                files.append(_described(number if data else f"listed-{at}", name, None, data))
        return files

    def _file(self, part: Part) -> File:
        data = part.content() or self._detached(part.number) or part.content()
        name = part.name or (data.name if isinstance(data, Path) else "")
        name = name or f"attachment-{part.number}{mimetypes.guess_extension(part.mime_type) or ''}"
        return _described(part.number, name, part.mime_type, data, part.charset)

    def _detached(self, number: str) -> Path | None:
        return detached_file(self.path, self.message.rowid, number) if self.path else None

    def _read_detached(self, number: str, limit: int) -> bytes | None:
        try:
            return read_start(str(path), limit) if (path := self._detached(number)) else None
        except OSError:
            return None


def _described(
    number: str, name: str, mime_type: str | None, data: Path | bytes | None, charset: str | None = None
) -> File:
    size = data.stat().st_size if isinstance(data, Path) else None if data is None else len(data)
    mime_type = mime_type or mimetypes.guess_type(name)[0]
    return File(Attachment(number, name, mime_type, size, data is not None, charset), data)
