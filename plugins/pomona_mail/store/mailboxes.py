"""Mailboxes, from their URLs: account, path, role and folder on disk."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote

from pomona.api import Account, fold
from pomona_mail.models import LOCAL_ACCOUNT, Mailbox, Role
from pomona_mail.store.accounts import read_plist

CACHE_NAME = ".mboxCache.plist"
MAX_NESTING = 30
GMAIL_ROOTS = ("[Gmail]", "[Google Mail]")

Segments = tuple[str, ...]

ROLE_BITS = {
    Role.DRAFTS: 0x1000,
    Role.JUNK: 0x4000,
    Role.SENT: 0x8000,
    Role.TRASH: 0x10000,
}
_NAMES = {
    Role.INBOX: """Inbox, Boîte de réception, Posteingang, Bandeja de entrada, Posta in arrivo, Caixa de entrada,
        Postvak IN, Inkorg, Inkorgen, Indbakke, Innboks, Skrzynka odbiorcza, Входящие, 收件箱, 收件匣, 受信トレイ,
        받은 편지함""",
    Role.SENT: """Sent, Sent Messages, Sent Items, Sent Mail, Éléments envoyés, Messages envoyés, Envoyés, Gesendet,
        Gesendete Elemente, Gesendete Objekte, Enviados, Elementos enviados, Itens Enviados, E-mails enviados,
        Posta inviata, Verzonden items, Verzonden berichten, Skickat, Отправленные, 已发送, 已发送邮件, 已发邮件,
        寄件備份, 送信済み, 送信済みアイテム, 送信済みメール, 보낸 편지함, 보낸편지함""",
    Role.DRAFTS: """Drafts, Draft, Brouillons, Entwürfe, Borradores, Bozze, Rascunhos, Concepten, Utkast, Черновики,
        草稿, 草稿箱, 下書き, 임시 보관함, 임시보관함""",
    Role.JUNK: """Junk, Spam, Junk Email, Junk E-mail, Junk Mail, Bulk, Bulk Mail, Courrier indésirable, Indésirables,
        Junk-E-Mail, Correo no deseado, Posta indesiderata, Lixo Eletrônico, Ongewenste e-mail, Skräppost, Спам,
        Нежелательная почта, 垃圾邮件, 垃圾郵件, 迷惑メール, 정크 메일, 스팸함""",
    Role.TRASH: """Trash, Bin, Deleted Messages, Deleted Items, Corbeille, Éléments supprimés, Papierkorb,
        Gelöschte Elemente, Gelöschte Objekte, Papelera, Elementos eliminados, Cestino, Posta eliminata, Lixeira,
        Itens Excluídos, Prullenbak, Verwijderde items, Papperskorgen, Borttaget, Корзина, Удаленные, 已删除,
        已删除邮件, 废纸篓, 垃圾桶, 刪除的郵件, ゴミ箱, 削除済みアイテム, 휴지통, 지운 편지함""",
    Role.ARCHIVE: "Archive, Archives, Archiv, Archivo, Archivio, Archief, Arkiv, Архив, 归档, 存档, 封存, アーカイブ",
    Role.OUTBOX: "Outbox, Boîte d'envoi, Postausgang, Bandeja de salida, 发件箱, 送信トレイ",
}
# Elsewhere, these are names that users give to folders of their own.
_GMAIL_NAMES = {
    Role.ALL: """All Mail, Tous les messages, Alle Nachrichten, Todos, Tutti i messaggi, Todos os e-mails, Alle e-mail,
        Вся почта, 所有邮件, 全部郵件, すべてのメール, 전체보관함""",
    Role.FLAGGED: "Starred, Suivis, Markiert, Destacados, 已加星标, 已加星號, スター付き",
    Role.IMPORTANT: "Important, Wichtig, Importantes, 重要, 重要郵件",
}
_ROLES, GMAIL_ROLES = (
    {fold(name): role for role, names in table.items() for name in names.split(",")} for table in (_NAMES, _GMAIL_NAMES)
)
_ALIASES = {Role.JUNK: ("spam",), Role.TRASH: ("bin",)}


def read_mailboxes(rows: Iterable[tuple[int, str]], root: Path, accounts: Mapping[str, Account]) -> list[Mailbox]:
    """A mailbox for each `(ROWID, url)`, and for those that only Mail's cache or a path mentions."""
    by_account: dict[Account, dict[Segments, tuple[int | None, Path | None]]] = {}
    for rowid, url in rows:
        scheme, _, location = url.partition("://")
        host, *parts = location.split("/")
        stored = [unquote(part) for part in parts if part] or [""]
        if scheme == "file":
            account = Account("local", LOCAL_ACCOUNT)
            stored = [part.removesuffix(".mbox") for part in stored if part.endswith(".mbox")] or stored[-1:]
            base = root / "Mailboxes"
        else:
            known = accounts.get(host.upper())
            name = LOCAL_ACCOUNT if scheme == "local" else known.name if known else unquote(host)
            named = scheme == "local" or bool(known and known.named)
            account = Account(host, name, known.aliases if known else (), named)
            base = root / host
        folder = base.joinpath(*(part.replace("/", ":") + ".mbox" for part in stored))
        segments = tuple(normalize("NFC", part) for part in stored)
        paths = by_account.setdefault(account, {})
        if segments in paths:  # the same name, composed in another way
            segments = (*segments[:-1], f"{segments[-1]} ({rowid})")
        paths[segments] = (rowid, folder)
    mailboxes = []
    for account, paths in by_account.items():
        attributes = dict(_cached(read_plist(root / account.id / CACHE_NAME).get("mboxes"), ()))
        every = {segments[:end] for segments in (*paths, *attributes) for end in range(1, len(segments) + 1)}
        for segments in sorted(every):
            mailboxes.append(make_mailbox(account, segments, attributes, *paths.get(segments, (None, None))))
    return mailboxes


def make_mailbox(
    account: Account,
    segments: Segments,
    attributes: Mapping[Segments, int],
    rowid: int | None = None,
    folder: Path | None = None,
) -> Mailbox:
    role = role_of(segments, attributes)
    # A mailbox that was deleted sits inside the Trash.
    roles = [role_of(segments[:end], attributes) for end in range(1, len(segments) + 1)]
    return Mailbox(
        id="/".join((account.id, *segments)),
        name=segments[-1],
        path="/".join(segments),
        account=account,
        parent="/".join((account.id, *segments[:-1])) if len(segments) > 1 else None,
        aliases=(role.value, *_ALIASES.get(role, ())) if role else (),
        hidden=Role.JUNK in roles or Role.TRASH in roles,
        trace=str(rowid or ""),
        segments=segments,
        role=role,
        rowid=rowid,
        folder=folder,
    )


def display_order(mailbox: Mailbox) -> tuple[int, str]:
    """Which of a message's labels says most about it: the inbox, then the user's own, and All Mail last."""
    ranks = {Role.INBOX: 0, Role.DRAFTS: 1, Role.SENT: 2, None: 3, Role.ALL: 5}
    return ranks.get(mailbox.role, 4), mailbox.path


def role_of(segments: Segments, attributes: Mapping[Segments, int]) -> Role | None:
    for role, bit in ROLE_BITS.items():
        if attributes.get(segments, 0) & bit:
            return role
    name = fold(segments[-1])
    if len(segments) == 1:
        return _ROLES.get(name)
    if len(segments) == 2 and segments[0] in GMAIL_ROOTS:
        return GMAIL_ROLES.get(name) or _ROLES.get(name)
    # Some servers keep every mailbox inside INBOX.
    if len(segments) == 2 and segments[0] == "INBOX" and _ROLES.get(name) is not Role.INBOX:
        return _ROLES.get(name)
    return None


def _cached(children: Any, parent: Segments) -> Iterator[tuple[Segments, int]]:
    """The paths and IMAP attributes in a `.mboxCache.plist`."""
    if not isinstance(children, dict) or len(parent) > MAX_NESTING:
        return
    for name, entry in children.items():
        if isinstance(entry, dict):
            segments = (*parent, normalize("NFC", str(entry.get("MailboxPathComponent") or name)))
            bits = entry.get("IMAPMailboxAttributes")
            yield segments, bits if isinstance(bits, int) else 0
            yield from _cached(entry.get("IMAPMailboxChildren"), segments)
