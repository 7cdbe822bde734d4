import pytest

from pomona.api import decode_text, html_to_text

SIMPLIFIED = "朱镕基总理说,会议改到周五下午三点,请准时参加。"
TRADITIONAL = "會議改到週五下午三點,請大家準時參加,謝謝。"
JAPANESE = "会議は金曜日の午後です。"
GERMAN = "Grüße aus Köln, “schön” war es."


@pytest.mark.parametrize(
    ("text", "codec", "label"),
    [
        (SIMPLIFIED, "gbk", "GB2312"),
        (SIMPLIFIED, "gbk", "utf-8"),
        (SIMPLIFIED, "gbk", "us-ascii"),
        ("Łódź", "iso-8859-2", "ISO-8859-2"),
        (GERMAN, "utf-8", "iso-8859-1"),
        (SIMPLIFIED, "gbk", None),
        (SIMPLIFIED, "utf-8", "gb2312"),
        (SIMPLIFIED, "utf-7", "utf-7"),
        (TRADITIONAL, "big5", "big5"),
        (TRADITIONAL, "big5", "gb2312"),
        (JAPANESE, "iso-2022-jp", '"ISO-2022-JP"'),
        (JAPANESE, "iso-2022-jp", "us-ascii"),
        (JAPANESE, "shift_jis", "x-sjis"),
        ("Привет, как дела?", "koi8-r", "koi8-r"),
        (GERMAN, "cp1252", "iso-8859-1"),
        (GERMAN, "cp1252", "utf-8"),
        (GERMAN, "utf-8", "X-UNKNOWN"),
        (GERMAN, "utf-8-sig", "iso-8859-1"),
        (GERMAN, "utf-16", None),
        (GERMAN, "utf-32", "utf-8"),
        (GERMAN, "utf-16-be", "utf-16be"),
        (GERMAN, "cp1252", "base64"),
        ("", "ascii", "utf-16"),
    ],
)
def test_text_is_read_whatever_its_label(text, codec, label):
    assert decode_text(text.encode(codec), label) == text


def test_a_cut_character_costs_only_itself():
    assert decode_text(SIMPLIFIED.encode()[:-1], "utf-8") == SIMPLIFIED[:-1] + "\ufffd"


def test_html_gives_what_a_reader_sees():
    html = "<style>p{}</style><script>x()</script><p>Fish&nbsp;&amp; <b>ch</b>ips</p><div>one<br>two</div>"
    assert html_to_text(html).split("\n") == ["Fish & chips", "", "one", "two"]


def test_deeply_nested_html_stays_small():
    text = html_to_text("<ul><li>a" * 5000)
    assert (text.count("a"), len(text) < 50_000) == (5000, True)


def test_half_a_surrogate_pair_is_replaced():
    assert decode_text(b"a+2AA-b", "utf-7") == "a?b"
