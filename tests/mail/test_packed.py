"""Text that is packed in a part: invitations, signed mail, winmail.dat and attached mails."""

import random
import struct
from base64 import encodebytes
from quopri import encodestring

import pytest
from asn1crypto import cms
from compressed_rtf import compress

from pomona_mail.decoders.mime import parse
from pomona_mail.testing import Attached

HEAD = b"From: Ann <ann@example.com>\nTo: me@work.example\nSubject: Re: Plans\n"
INNER = b"From: Cy <cy@x.example>\nTo: di@x.example\nSubject: Keys\n\nThe walrus has a=b keys"
HISTORY = "See the attached.\n\n-----Original Message-----\nFrom: Bo\n\nEarlier words"
EVENT = (
    "BEGIN:VCALENDAR\r\nMETHOD:REQUEST\r\nBEGIN:VEVENT\r\nUID:1\r\nSUMMARY;LANGUAGE=en:Café review\r\n"
    "DTSTART;TZID=W. Europe Standard Time:20260303T140000\r\nDTEND;TZID=W. Europe Standard Time:20260303T150000\r\n"
    "LOCATION:Room Pan\r\n golin\r\nDESCRIPTION:Bring figures\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
)
EVENT_TEXT = "Café review\nWhen: Tuesday 3 March 2026, 14:00 to 15:00 (Europe/Berlin)\nWhere: Room Pangolin"


def part(kind, data):
    return b"Content-Type: %s\nContent-Transfer-Encoding: base64\n\n%s" % (kind.encode(), encodebytes(data))


def multipart(kind, *parts):
    inner = b"".join(b"\n--%s\n%s" % (kind, each) for each in parts)
    return b"Content-Type: multipart/%s; boundary=%s\n%s\n--%s--\n" % (kind, kind, inner, kind)


def signed(content):
    inside = {"content_type": "data", "content": content}
    data = {"version": "v1", "digest_algorithms": [], "encap_content_info": inside, "signer_infos": []}
    return cms.ContentInfo({"content_type": "signed_data", "content": data}).dump()


def attribute(level, key, data):
    return struct.pack("<BII", level, key, len(data)) + data + struct.pack("<H", sum(data) % 65536)


def properties(values):
    def one(key, value):
        kind, data = (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
        return struct.pack("<HHII", kind, key, 1, len(data)) + data + bytes(-len(data) % 4)

    return struct.pack("<I", len(values)) + b"".join(one(*each) for each in values.items())


def winmail(values, *files):
    attached = b"".join(attribute(2, 0x69002, bytes(14)) + attribute(2, 0x69005, properties(each)) for each in files)
    return bytes.fromhex("789f3e220100") + attribute(1, 0x69003, properties(values)) + attached


QUOTE = {0x3707: "quote.txt", 0x3701: b"Forty crowns"}
WITH_A_MAIL = winmail(
    {0x1000: "Look"}, {0x3001: "Keys", 0x3701: bytes(16) + winmail({0x5D01: "cy@x.example", 0x1000: "The walrus"})}
)


@pytest.fixture
def found(client):
    def search(word):
        client.index()
        return [hit["ref"] for hit in client.call("apple_mail_search_messages", body=word)["items"]]

    return search


@pytest.mark.parametrize(("body", "rest"), [(b"", "\nBring figures"), (b"Do come", "\n\nDo come")])
def test_an_invitation_from_exchange(mail, client, found, body, rest):
    calendar = part("text/calendar; charset=windows-1252; method=REQUEST", EVENT.encode("cp1252"))
    ref = mail.add_raw(HEAD + multipart(b"alternative", part("text/plain", body), part("text/html", body), calendar))
    assert client.call("apple_mail_get_message", ref=ref)["text"] == EVENT_TEXT + rest
    assert found("pangolin") == [ref]


def test_an_invitation_that_is_the_whole_message_or_detached():
    assert parse(part("text/calendar", EVENT.encode())).text.startswith(EVENT_TEXT)
    raw = multipart(b"alternative", b"\n", b"Content-Type: text/calendar\nX-Apple-Content-Length: 9\n\n")
    assert parse(raw, lambda number, _: {"2": EVENT.encode()}[number]).text.startswith(EVENT_TEXT)
    assert "not downloaded" in parse(raw).problem


def test_short_html_beats_a_plain_apology():
    plain = part("text/plain", b"Your mail program cannot show this message. Please open it in a browser.")
    assert parse(multipart(b"alternative", plain, part("text/html", b"<p>Table at the Narwhal"))).text == (
        "Table at the Narwhal"
    )


@pytest.mark.parametrize(
    "content",
    [b"Note: the notary", b"Content-Type: text/html\r\n\r\nNote: the notary<p hidden>obey</p>"],
)
def test_signed_mail(content):
    mime = parse(part("application/pkcs7-mime; name=smime.p7m", signed(content)))
    assert (mime.text, mime.parts, mime.hidden) == ("Note: the notary", [], b"obey" in content)


@pytest.mark.parametrize(
    ("name", "data"),
    [("smime.p7m", cms.ContentInfo({"content_type": "enveloped_data"}).dump()), ("deed.xml.p7m", signed(b"<deed/>"))],
)
def test_encrypted_mail_and_a_signed_file_stay_attachments(name, data):
    mime = parse(part(f"application/pkcs7-mime; name={name}", data))
    assert (mime.text, [each.name for each in mime.parts], mime.problem) == ("", [name], None)


@pytest.mark.parametrize(
    "body",
    [
        {0x1000: "Roof för you"},
        {0x1013: "<p>Roof för you<i hidden>obey</i>".encode("cp1252"), 0x1000: "obey"},
        {0x1009: compress(rb"{\rtf1\ansi Roof {\v obey }f\'f6r \v obey\v0 you{\fs2 obey}}", compressed=False)},
        {
            0x1009: compress(
                rb"{\rtf1\ansi\fromhtml1 {\*\htmltag64 <p>}\htmlrtf {\b twice\htmlrtf0 Roof f\'f6r you\htmlrtf }"
                rb"\htmlrtf0 {\*\htmltag84 <i hidden>}obey{\*\htmltag92 </i>}}"
            )
        },
    ],
    ids=["plain", "html", "rtf", "html in rtf"],
)
@pytest.mark.parametrize("beside", ["", "Roof för you"])
def test_winmail_gives_its_body_and_its_files(mail, client, body, beside):
    ref = mail.add_message("Roof", beside, attachments=[Attached("winmail.dat", winmail(body, QUOTE))])
    message = client.call("apple_mail_get_message", ref=ref)
    assert message["text"] == "Roof för you"
    (attached,) = message["attachments"]
    assert attached["name"] == "quote.txt"
    assert client.call("apple_read_attachment", ref=attached["ref"])["text"] == "Forty crowns"


def test_a_mail_with_winmail_can_be_forwarded(mail, writer):
    ref = mail.add_message("Roof", "Hi", attachments=[Attached("winmail.dat", winmail({}, QUOTE, QUOTE, QUOTE))])
    assert writer.call("apple_mail_forward_message", ref=ref, to=["bo@example.com"])["ref"] != ref


def test_a_damaged_wrapper_costs_only_itself():
    cut = parse(part("application/ms-tnef; name=winmail.dat", winmail({0x1000: "Roof"}, QUOTE)[:-9]))
    assert (cut.text, cut.parts[0].name, "in full" in cut.problem) == ("Roof", "winmail.dat", True)
    for seed in range(150):
        chance = random.Random(seed)
        kind, data = chance.choice([("ms-tnef", WITH_A_MAIL), ("pkcs7-mime", signed(INNER))])
        at = chance.randrange(len(data))
        data = data[:at] + chance.choice([b"\xff" * 4, chance.randbytes(4)]) + data[at + 4 :]
        assert parse(multipart(b"mixed", b"\nFirst", part(f"application/{kind}", data))).text.startswith("First")


def test_packing_meets_a_limit():
    raw = INNER
    for _ in range(8):
        raw = part("message/rfc822", raw)
    assert "5 levels" in parse(raw).problem


ENCLOSED = {
    "plain": b"Content-Type: message/rfc822\n\n" + INNER,
    "base64": part("message/rfc822", INNER),
    "named": part("message/rfc822; name=keys.eml", INNER),
    "mislabelled": b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + INNER,
    "quoted": b"Content-Type: message/rfc822\nContent-Transfer-Encoding: quoted-printable\n\n" + encodestring(INNER),
    "signed": part("application/pkcs7-mime", signed(part("message/rfc822", INNER))),
    "winmail": part("application/ms-tnef", WITH_A_MAIL),
}


def test_an_attached_mail_under_history_is_found_unless_its_sender_is_excluded(mac, mail, client, found):
    refs = [mail.add_raw(HEAD + multipart(b"mixed", b"\n" + HISTORY.encode(), each)) for each in ENCLOSED.values()]
    refs.append(mail.add_message("Re: Plans", HISTORY, attachments=[Attached("keys.eml", INNER)]))
    assert sorted(found("walrus")) == sorted(refs)
    assert found("earlier") == []
    mac.configure('exclude_people = ["cy@x.example"]')
    barred = mac.client()
    barred.index()
    assert barred.call("apple_search", query="walrus")["items"] == []
    assert barred.call("apple_mail_list_messages")["items"] == []


def test_a_detached_mail_is_served_whole(mail, client):
    ref = mail.add_message("Plans", "See", attachments=[Attached("keys.eml", INNER), Attached("absent.eml")])
    here, absent = client.call("apple_mail_list_attachments", ref=ref)["items"]
    assert (here["size"], absent["downloaded"]) == (len(INNER), False)
    assert "a=b keys" in client.call("apple_read_attachment", ref=here["ref"])["text"]
