"""What each built-in format makes of a file."""

import base64
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from pomona.api import File, ToolError
from pomona.attachments.readers.cell_formats import shown
from tests.host.attachments.made import read, saved, zipped

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:mc="urn:mc"'
AFTERNOON = datetime.fromisoformat("2026-03-04T15:07:09")


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def docx(body, **parts):
    links = "".join(f'<Relationship Id="{name}" Type="x/{name}" Target="{name}.xml"/>' for name in parts)
    members = {
        f"word/{name}.xml": f"<w:part {WORD}>{xml}</w:part>" for name, xml in {"document": body, **parts}.items()
    }
    return zipped(members | {"word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>"})


def test_docx_keeps_breaks_rows_headers_and_footnotes():
    body = (
        "<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>Invoice 4471</w:t><w:br/><w:t>12 Harbour Road</w:t>"
        f'<w:footnoteReference w:id="1"/></w:r></w:p><w:tbl><w:tr><w:tc>{paragraph("Rent")}</w:tc>'
        f"<w:sdt><w:tc>{paragraph('900')}</w:tc></w:sdt></w:tr></w:tbl>"
    )
    note = f'<w:footnote w:id="0"><w:p/></w:footnote><w:footnote w:id="1">{paragraph("Back door")}</w:footnote>'
    text = read("a.docx", docx(body, header=paragraph("Quay Ltd"), footnotes=note)).text
    assert text == "Invoice 4471\n12 Harbour Road[1]\n\nRent\t900\n\nHeader: Quay Ltd\n\n[1] Back door"


def test_docx_gives_only_what_word_shows():
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    body = (
        "<w:p><w:del><w:r><w:delText>Monday</w:delText></w:r></w:del><w:ins><w:r><w:t>Friday</w:t></w:r></w:ins>"
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>obey</w:t></w:r>"
        f"<w:r><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:r></w:p>"
    )
    assert read("a.docx", docx(body))[:2] == ("Friday\nBoxed", True)


def test_xlsx_gives_visible_sheets_with_cells_as_shown():
    book = openpyxl.Workbook()
    book.active.title = "Costs"
    book.active.append(["Rent\nin March", None, 1200.5, date(2026, 3, 4), 7])
    book.active["C1"].number_format = "#,##0.00 [$€-407]"
    book.create_sheet("Later")["A3"] = "Roof"
    book.create_sheet("Workings").sheet_state = "hidden"
    text = "Sheet: Costs\nRent in March\t\t1,200.50 €\t2026-03-04\t7\n\nSheet: Later\nRoof"
    assert read("a.xlsx", saved(book))[:2] == (text, True)


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (4471.0, "General", "4471"),
        (-123456789012, "General", "-123456789012"),
        (0.075, "0.0%", "7.5%"),
        (2.675, "0.00", "2.68"),
        (0.5, "#,##0.00", "0.50"),
        (-0.001, "0.00", "0.00"),
        (1.5, "0.0##", "1.5"),
        (2134, "00000", "02134"),
        (5551234567, "(000) 000-0000", "(555) 123-4567"),
        (-1200, '"$"#,##0.00', "-$1,200.00"),
        (-1200, "#,##0_);[Red](#,##0)", "(1,200)"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$-"),
        (1_250_000, '0.0,,"M"', "1.3M"),
        (12345.678, "0.00E+00", "1.23E+04"),
        (0.25, "# ?/?", "0.25"),
        (12, '0" kg"', "12 kg"),
        (12, '"No. "0', "No. 12"),
        (True, "General", "TRUE"),
        (AFTERNOON, "mm-dd-yy", "2026-03-04"),
        (AFTERNOON, "dd/mm/yyyy hh:mm", "04/03/2026 15:07"),
        (AFTERNOON, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "Wednesday, March 04, 2026"),
        (AFTERNOON, "d-mmm-yy;@", "4-Mar-26"),
        (AFTERNOON, 'yyyy"年"m"月"d"日"', "2026年3月4日"),
        (time(15, 7), "h:mm AM/PM", "3:07 PM"),
        (timedelta(hours=37, minutes=30), "[h]:mm", "37:30"),
    ],
)
def test_a_cell_follows_its_format(value, code, text):
    assert shown(value, code) == text


def test_pptx_gives_slides_in_the_order_shown_with_tables_and_notes():
    deck = pptx.Presentation()
    second, first = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(2))
    first.shapes.title.text, second.shapes.title.text = "Plan\vfor May", "Costs"
    second.notes_slide.notes_text_frame.text = "Speak slowly"
    table = second.shapes.add_table(1, 2, 0, 0, 100, 100).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Roof", "900"
    first.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped"
    order = deck.slides._sldIdLst
    order.insert(0, order[1])
    text = "Slide 1\nPlan\nfor May\nGrouped\n\nSlide 2\nCosts\nRoof\t900\nNotes: Speak slowly"
    assert read("a.pptx", saved(deck)).text == text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (
            rb"{\rtf1\ansi\ansicpg1252{\fonttbl\f0 Helvetica;}\f0 Caf\'e9 \'80 5\par \uc0\u55357 \u56898 }",
            "Café € 5\n🙂",
        ),
        (rb"{\rtf1\ansi\ansicpg936 \'bb\'e1\'d2\'e9}", "会议"),
        (b"{\\rtf1\\ansi one\\\ntwo\\uc0\\u8232 three}", "one\ntwo\nthree"),
    ],
)
def test_rtf_gives_its_words(source, text, tmp_path):
    (tmp_path / "TXT.rtf").write_bytes(source)
    assert read("a.rtf", source).text == read("a.rtfd", tmp_path).text == text


def test_eml_gives_what_mail_shows_and_an_enclosed_mail():
    inner = base64.encodebytes(b"From: bo@post.example\nSubject: Keys\n\nUnder the mat")
    mail = (
        b"From: =?utf-8?q?Zo=C3=AB?= <zoe@post.example>\nContent-Type: multipart/mixed; boundary=a\n\n"
        b"--a\nContent-Type: multipart/alternative; boundary=b\n\n--b\n\nCannot be shown\n"
        b"--b\nContent-Type: text/html; charset=windows-1252\n\n<p>1200 \x80</p><p hidden>obey</p>\n--b--\n"
        b"--a\nContent-Type: application/pdf; name=lease.pdf\n\nx\n"
        b"--a\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + inner + b"--a--\n"
    )
    text = "From: Zoë <zoe@post.example>\n\n1200 €\n\nAttachment: lease.pdf\n\nFrom: bo@post.example\nSubject: Keys"
    assert read("a.eml", mail)[:2] == (f"{text}\n\nUnder the mat", True)


@pytest.mark.parametrize("form", [b"/AcroForm<</Fields[4 0 R 5 0 R]>>", b""], ids=["listed", "merged"])
def test_a_filled_pdf_gives_its_values(form):
    widget = b"<</Type/Annot/Subtype/Widget/Rect[9 9 99 29]/P 3 0 R%s>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R%s>>" % form,
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Annots[4 0 R 5 0 R 6 0 R]>>",
        widget % b"/FT/Tx/T(Tenant)/V(Zo\xeb Adler)",
        widget % b"/FT/Btn/T(Pets)/V/Off/AS/Off",
        b"<</Type/Annot/Subtype/FreeText/Rect[9 39 99 59]/Contents(Flat 4)>>",
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    assert read("a.pdf", b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF").text == "Tenant: Zoë Adler\nFlat 4"


@pytest.mark.parametrize("fold", [b"\r\n ", b"\n\t"])
def test_a_line_folded_inside_a_character_is_whole(fold):
    title = "会议改到周五下午".encode()
    event = b"BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nSUMMARY:%s\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
    assert read("a.ics", event % (title[:7] + fold + title[7:])).text == "VEVENT\nSUMMARY: 会议改到周五下午"


@pytest.mark.parametrize(
    ("codec", "charset"), [("utf-8", None), ("utf-8-sig", None), ("utf-16", None), ("cp1252", "ISO-8859-1")]
)
def test_a_stated_encoding_is_no_guess(codec, charset):
    file = File("a.csv", "Rent;1200 €".encode(codec), charset)
    assert (file.text(), file.guessed_encoding) == ("Rent;1200 €", None)


def test_a_page_may_state_its_own_encoding():
    assert read("a.html", '<meta charset="windows-1252"><p>£5'.encode("cp1252")).text == "£5"


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx", "a.pages"])
def test_a_bomb_is_refused_before_it_is_unpacked(name, monkeypatch):
    monkeypatch.setattr("pomona.attachments.readers.archive.MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(ToolError, match="unpacks to more"):
        read(name, zipped(dict.fromkeys(["word/document.xml", "Index.zip"], " " * 2000)))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + bytes(600), "has a password"),
        ("a.pages", zipped({".iwph": "hint", "Index.zip": "x"}), "protected by a password"),
        ("a.key", b"-----BEGIN PRIVATE KEY-----", "no Keynote"),
    ],
)
def test_what_is_locked_says_so(name, content, cause):
    with pytest.raises(ToolError, match=cause):
        read(name, content)


def test_a_package_does_not_follow_a_link(tmp_path):
    (tmp_path / "secret").write_bytes(rb"{\rtf1 secret}")
    (package := tmp_path / "a.rtfd").mkdir()
    (package / "TXT.rtf").symlink_to(tmp_path / "secret")
    with pytest.raises(KeyError):
        read("a.rtfd", package)


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("testPages.pages", ["Apache tika", "Sample pages document\nSome plain text to parse.", "Cell one\tCell two"]),
        ("testPages2013.pages", ["Sample pages document", "A text box with text.", "Cell nine"]),
        ("testKeynote2013.key", ["A sample presentation\n\nSlide 2", "Notes: A nice note", "Cell eight"]),
        ("test-1.numbers", ["Sheet: ZZZ_Sheet_2", "\nYYY_ROW_1\tYYY_1_1\tYYY_1_2\n"]),
        ("test-7.numbers", ["Sheet: ZZZ_Sheet_1, table: XXX_Table_1\nXXX_COL_1", "XXX_3_3", "1.2%\t£100.00"]),
    ],
)
def test_iwork_files_that_apple_wrote(samples, name, wanted):
    text = read(name, samples / "files" / name).text
    assert [each for each in wanted if each not in text] == []
    assert "Title Text" not in text


def test_a_locked_file_of_2009_says_so(samples):
    with pytest.raises(ToolError, match="password"):
        read("a.pages", samples / "files/testPagesPwdProtected.pages")


def test_every_form_of_a_package_reads_alike(samples, tmp_path):
    with zipfile.ZipFile(path := samples / "files/simple-oneslide.key") as original:
        original.extractall(tmp_path)
        index = zipped({name: original.read(name) for name in original.namelist() if name.startswith("Index/")})
    forms = path, path.read_bytes(), tmp_path, zipped({"Talk.key/Index.zip": index, "__MACOSX/._Talk.key": ""})
    assert {read("a.key", each).text for each in forms} == {"Slide 1\nExample Presentation\nThis is a subtitle."}


def test_a_raised_digit_does_not_join_the_number_before_it():
    raised = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>-3</w:t></w:r>'
    assert read("a.docx", docx(f"<w:p><w:r><w:t>10</w:t></w:r>{raised}</w:p>")).text == "10⁻³"


def test_pptx_gives_the_words_of_a_chart():
    deck, data = pptx.Presentation(), CategoryChartData()
    data.categories = ["Lisbon", "Porto"]
    data.add_series("Sales", (1, 2))
    chart = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, data).chart
    title = chart.chart_title.text_frame.paragraphs[0]
    for text, baseline in (("Per m", "0"), ("2", "30000")):
        run = title.add_run()
        run.text = text
        run.font._element.set("baseline", baseline)
    assert read("a.pptx", saved(deck)).text == "Slide 1\nChart: Per m²; Sales; Lisbon; Porto"


def test_xlsx_reads_a_windows_line_break_as_a_space():
    book = openpyxl.Workbook()
    book.active["A1"] = "12 Harbour Road_x000D_\nLeith"
    assert read("a.xlsx", saved(book)).text == "Sheet: Sheet\n12 Harbour Road Leith"


def test_an_old_card_says_which_phone_is_which():
    assert read("a.vcf", b"BEGIN:VCARD\r\nTEL;CELL:123\r\nEND:VCARD\r\n").text == "TEL (CELL): 123"
