import os
import random
from base64 import b64encode

import pytest

from pomona_mail.decoders import mime
from pomona_mail.decoders.emlx import unwrap
from pomona_mail.decoders.quotes import own_words
from pomona_mail.store.content import Content

CHINESE = "朱镕基说，会议改到周五下午三点。"
PLIST = b'<?xml version="1.0"?>\n<plist version="1.0"><dict/></plist>\n'
MESSAGE = b"Subject: a\n\nSee <?xml here\n"
NESTED = b"""Subject: =?gb2312?B?xOO6ww==?=
Content-Type: multipart/mixed; boundary="a"

--a
Content-Type: multipart/alternative; boundary=b

--b
Content-Type: text/plain; charset=iso-8859-1; format=flowed
Content-Transfer-Encoding: quoted-printable

Gr=FC=DFe,=20
Ann

On 1 May, Bo <bo@x.com> wrote:
> Hello
--b
Content-Type: text/html; charset*=us-ascii''utf-8

<p>Gr&uuml;&szlig;e, Ann</p>On 1 May, Bo &lt;bo@x.com&gt; wrote:<blockquote>Hello</blockquote>
--b--
--a
Content-Type: application/pdf; name="=?utf-8?Q?b=C3=A4r?="
Content-Disposition: attachment; filename*0*=utf-8''b%C3%A4; filename*1=r.pdf
Content-Transfer-Encoding: base64

JVBERg==
--a
Content-Type: message/rfc822; name=inner.eml

From: Cy <cy@x.com>

Inner words
--a--
"""


@pytest.mark.parametrize("count", [len(MESSAGE), 5, 9999])
@pytest.mark.parametrize("plist", [PLIST, b""])
def test_a_stale_count_or_a_missing_property_list(count, plist):
    assert unwrap(b"%-10d\n" % count + MESSAGE + plist) == MESSAGE


@pytest.mark.parametrize(
    ("text", "codec", "label"),
    [
        (CHINESE, "gbk", "gb2312"),
        (CHINESE, "gbk", "utf-8"),
        ("會議改到週五下午三點。", "big5", "big5"),
        ("会議は金曜日です。", "iso-2022-jp", "ISO-2022-JP"),
    ],
)
def test_charsets_in_bodies_headers_and_file_names(text, codec, label):
    data, label = text.encode(codec), label.encode()
    word = b"=?%s?B?%s?=" % (label, b64encode(data))
    assert mime.parse(b"Content-Type: text/plain; charset=%s\r\n\r\n%s" % (label, data)).text == text
    html = b"Content-Type: text/html; charset=%s\nContent-Transfer-Encoding: BASE64 \n\n" % label
    assert mime.parse(html + b64encode(b"<p>%s</p>" % data)).text == text
    for name in (word, data):
        parsed = mime.parse(b'Subject: %s\nContent-Type: image/png; name="%s"\n\nx' % (name, word))
        assert parsed.header("subject") == parsed.parts[0].name == text


def test_a_nested_message():
    parsed = mime.parse(NESTED)
    assert parsed.header("subject") == "你好"
    assert parsed.text.startswith("Grüße, Ann\n")
    assert parsed.text.endswith("From: Cy <cy@x.com>\n\nInner words")
    assert [(part.number, part.name) for part in parsed.parts] == [("2", "bär.pdf"), ("3", "inner.eml")]
    assert parsed.parts[0].content() == b"%PDF"
    assert b"Inner words" in parsed.parts[1].content()


def test_a_stub_gives_way_to_the_html(mail, client):
    ref = mail.add_message("News", "View online", html="<p>" + "The real story. " * 20)
    assert client.call("apple_mail_get_message", ref=ref)["text"].startswith("The real story.")


@pytest.mark.parametrize(
    ("subject", "text", "own"),
    [
        ("Re: a", "好的。\n\n在 2026年3月1日，陈伟 <w@x.cn> 写道：\n> 可以吗？", "好的。"),
        ("回复：a", "好的。\n\n------------------ 原始邮件 ------------------\n可以吗？", "好的。"),
        ("AW: a", "Ja.\n\nVon: Bo\nGesendet: Montag\nAn: Ann\nBetreff: a\n\nGeht das?", "Ja."),
        ("Re: a", "> Mine, as a script wrote it\n>\n> On 1 May, Bo wrote:\n>> Theirs", "Mine, as a script wrote it"),
        ("Fwd: a", "> Begin forwarded message:\n>\n> Theirs", "Begin forwarded message:\n\nTheirs"),
        ("FW: a", "FYI\n\n-----Original Message-----\nTheirs", None),
        ("How to", "Type this:\n> make test\nand wait.", None),
        ("Ticket", "Your trip\nFrom: Paris\nTo: Rome\nDate: 3 May\nSeat 4A", None),
    ],
)
def test_own_words(subject, text, own):
    assert own_words(text, subject) == (own or text)


def test_deep_nesting_and_many_parts_meet_a_limit():
    start = b"Content-Type: multipart/mixed; boundary=top\n\n--top\n\nfirst words\n--top\n"
    deep = b"".join(b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (at, at) for at in range(5000))
    for rest in (deep, b"Content-Type: message/rfc822\n\n" * 5000, b"\n\n--top\n" * 5000):
        parsed = mime.parse(start + rest)
        assert parsed.text == "first words"
        assert "over 1000 parts or 30 levels" in parsed.problem


def test_a_huge_file_or_text_meets_a_limit(mail, client):
    ref = mail.add_message("Huge", "first words")
    os.truncate(mail.file(ref), 5 * 10**9)
    message = client.call("apple_mail_get_message", ref=ref)
    assert message["text"].startswith("first words")
    assert "first 64 MB" in message["degraded"][0]["reason"]
    parsed = mime.parse(b"Subject: a\n\n" + b"word " * 500_000)
    assert len(parsed.text) <= mime.MAX_TEXT_BYTES
    assert "first 2 MB" in parsed.problem
    parsed = mime.parse(b"Content-Type: text/html\n\nfirst words" + b"<br>" * 60_000 + b"last words")
    assert (parsed.text, "50,000 tags" in parsed.problem) == ("first words", True)


def test_a_damaged_charset_is_no_charset():
    parsed = mime.parse(b"Content-Type: text/plain; name=a.txt; charset*=ut\0f-8''x\n\nwords")
    assert [part.charset for part in parsed.parts] == [None]


def test_damaged_files_never_raise(mac, mail):
    """POMONA_SOAK multiplies the rounds."""
    source = mac.host.plugins["mail"].surface.source
    (message,) = source.store.by_ids([mail.add_message().removeprefix("mail:")])
    whole = b"%-10d\n" % len(NESTED) + NESTED + PLIST
    pieces = [*whole.split(b" "), *whole.splitlines(keepends=True), b"\0", b"\xff\xfe", b"\x1b$B", b"\r", b"*", b"'"]
    pieces += [b"Content-Transfer-Encoding: x-uuencode\n", b"message/delivery-status", b"utf-7", b"+2AA-", b"idna"]
    for seed in range(400 * int(os.environ.get("POMONA_SOAK", "1"))):
        chance, data = random.Random(seed), bytearray(whole)
        for _ in range(chance.randint(1, 12)):
            at = chance.randrange(len(data) + 1)
            data[at : at + chance.choice([0, 1, 5, 60])] = chance.choice([b"", chance.randbytes(2), *pieces])
        content = Content(message, unwrap(bytes(data)))
        names = [file.attachment.name for file in content.files()]
        assert all(names), seed
        assert bool(content.own_words()) <= bool(content.mime.text), seed
        "".join([content.subject, content.mime.text, *names]).encode()  # no lone surrogates
