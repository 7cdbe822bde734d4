"""Attachments are read and indexed the same way for every app."""

import io
import time
import zipfile

import pytest

from tests.host.fakes import gaps, refs


def pdf(*lines):
    content = b"BT /F1 12 Tf 72 700 Td " + b" 0 -20 Td ".join(b"(%s) Tj" % line.encode() for line in lines) + b" ET"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        b"<</Length %d>>stream\n%s\nendstream" % (len(content), content),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF"


def docx(paragraph, cell):
    first, second = (f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in (paragraph, cell))
    body = f"{first}<w:tbl><w:tr><w:tc>{second}</w:tc></w:tr></w:tbl>"
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(data := io.BytesIO(), "w") as package:
        package.writestr("word/document.xml", f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>')
    return data.getvalue()


INVITATION = (
    b"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nBEGIN:VEVENT\r\nSUMMARY:Lunch\\, then a wal\r\n k\r\n"
    b"DTSTART;TZID=Europe/Paris:20260301T120000\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
)
CARD = "BEGIN:VCARD\nVERSION:3.0\nFN:Zoë Adler\nTEL;TYPE=CELL:+4930123\nPHOTO;ENCODING=b:QUJD\nEND:VCARD\n".encode()
FILES = {
    "Lease.PDF": (pdf("Rent is due", "on the first"), "Rent is due\non the first"),
    "plan.docx": (docx("Café plan", "Budget"), "Café plan\n\nBudget"),
    "page.html": (b"<style>p{}</style><p>Fish &amp; chips</p><script>alert(1)</script>", "Fish & chips"),
    "list.txt": ("héllo\r\nwörld".encode("utf-16"), "héllo\nwörld"),
    "invite.ics": (INVITATION, "SUMMARY: Lunch, then a walk\nDTSTART (Europe/Paris): 20260301T120000"),
    "zoe.vcf": (CARD, "FN: Zoë Adler\nTEL (CELL): +4930123"),
}


@pytest.mark.parametrize("name", FILES)
def test_each_kind_gives_its_text(shelf, client, name):
    content, ending = FILES[name]
    ref = shelf.attach("a", files={name: content})
    [listed] = client.call("apple_get", refs=ref)["items"][0]["attachments"]
    assert client.call("apple_read_attachment", ref=listed["ref"])["text"].endswith(ending)


def test_a_long_text_is_paged(shelf, client):
    text = "".join(f"line {number}\n" for number in range(1500)).strip()
    shelf.attach("a", files={"log.txt": text.encode()})
    first = client.call("apple_read_attachment", ref="shelf:a#log.txt")
    second = client.call("apple_read_attachment", ref="shelf:a#log.txt", cursor=first["next_cursor"])
    assert first["text"] + second["text"] == text


@pytest.mark.parametrize(
    ("name", "cause"),
    [("bad.pdf", "damaged"), ("cat.mov", "not of a kind"), ("far.pdf", "not downloaded"), ("big.txt", "larger than")],
)
def test_what_cannot_be_read_says_why(shelf, client, monkeypatch, name, cause):
    monkeypatch.setattr("pomona.attachments.extractor.MAX_FILE_BYTES", 100)
    shelf.attach("a", files={"bad.pdf": b"%PDF-1.4 nonsense", "cat.mov": b"x", "far.pdf": None, "big.txt": b"x" * 101})
    assert cause in client.error("apple_read_attachment", ref=f"shelf:a#{name}")["error"]


def test_a_scan_does_not_look_like_an_empty_file(shelf, client):
    shelf.attach("a", files={"scan.pdf": pdf()})
    assert "may be a scan" in gaps(client.call("apple_read_attachment", ref="shelf:a#scan.pdf"))


def test_a_file_that_hangs_its_reader_is_stopped(shelf, client, monkeypatch):
    monkeypatch.setattr("pomona.attachments.extractor.TIME_LIMIT_SECONDS", 0.1)
    monkeypatch.setattr(
        "pomona.system.child.Child.start", lambda child, *_: child._connection.send((time.sleep, [600]))
    )
    shelf.attach("a", files={"a.txt": b"x"})
    assert "was stopped" in client.error("apple_read_attachment", ref="shelf:a#a.txt")["error"]


def test_scope_bounds_attachments(mac, shelf):
    shelf.attach("a", folder="diary", files={"a.txt": b"secret"})
    error = mac.client(APPLE_SHELF_ACCOUNTS="Work").error("apple_read_attachment", ref="shelf:a#a.txt")
    assert "Nothing has the ref" in error["error"]


def test_a_hit_names_the_attachment_and_a_bad_file_costs_only_itself(shelf, search):
    ref = shelf.attach("a", "see enclosed", files={"bad.pdf": b"junk", "lease.pdf": pdf("The deposit is refundable")})
    for query in ("deposit", '"deposit is refundable"', "lease"):
        [hit] = search(query)["items"]
        assert (hit["ref"], hit["attachment"]) == (ref, {"ref": f"{ref}#lease.pdf", "name": "lease.pdf"})
        assert "deposit" in hit["snippet"]
    [hit] = search("enclosed")["items"]
    assert "attachment" not in hit
    assert hit["snippet"] == search(surfaces="shelf")["items"][0]["snippet"] == "see enclosed"


def test_an_edit_keeps_an_attachments_text_and_vectors_until_it_is_removed(embedded, shelf, search):
    files = {"a.txt": b"walrus", "b.txt": b"narwhal"}
    ref = shelf.attach("a", "first", files=files)
    search("walrus")
    shelf.attach("a", "second draft", files=files)
    assert search("narwhal")["items"][0]["attachment"]["name"] == "b.txt"
    assert (shelf.files_read, len(embedded)) == (["a.txt", "b.txt"], 4)
    shelf.attach("a", "second draft", files={"b.txt": b"narwhal"})
    assert (refs(search('"walrus"')), refs(search('"narwhal"'))) == ([], [ref])
