import pytest

from pomona_notes.decoders.markup import typed_tables, typed_tags, wikilinks


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("#travel, then (#to-do) and #Q3_plan.", ["travel", "to-do", "Q3_plan"]),
        ("#2026goals #café #cafe #b2b", ["2026goals", "café", "cafe", "b2b"]),
        ("今天去了西湖#旅行，很开心 ＃美食。", ["旅行", "美食"]),
        ("#旅行#美食", ["旅行", "美食"]),
        ("#हिन्दी #여행 #レシピ", ["हिन्दी", "여행", "レシピ"]),
        ("#ff0000 #FFF #fafafa #1a2b3c80 #09f", []),
        ("issue #42, #1-3, #2026", []),
        ("https://a.example/page#intro https://a.example/页面#片段 https://a.example/?q=(x)#top a.example/#/home", []),
        ("# Heading\n## Another\n##Tight", []),
        ("C# and F#minor &#x27; [up](#top)", []),
        ("`#include` and\n```\n#define X\n```\n#real", ["real"]),
    ],
)
def test_typed_tags(text, tags):
    assert typed_tags(text) == tags


def test_a_wikilink_names_its_title_not_its_shown_text():
    assert wikilinks("[[One]], [[ Two |the second]], [[]], [not one]") == ["One", "Two"]


@pytest.mark.parametrize(
    ("text", "tables"),
    [
        ("| a | b |\n|:--|--:|\n| 1 \\| 2 | |", [("pipe", [["a", "b"], ["1 | 2", ""]])]),
        ("a | b\n— | —\n1 | 2", [("pipe", [["a", "b"], ["1", "2"]])]),
        ("a | b | c\n1 | 2 | 3", [("pipe", [["a", "b", "c"], ["1", "2", "3"]])]),
        ("before\na\tb\tc\n1\t2\nafter", [("tab", [["a", "b", "c"], ["1", "2", ""]])]),
        ("\tJan\tFeb\nRent\t1\t2", [("tab", [["", "Jan", "Feb"], ["Rent", "1", "2"]])]),
        ("a\tb\tc\n\t2\t3", [("tab", [["a", "b", "c"], ["", "2", "3"]])]),
        ("ls | wc\nps | less", []),
        ("\tindented\n\t\tfurther", []),
        ("\t•\tpasted\n\t•\tlist", []),
        ("| only one line |", []),
    ],
)
def test_typed_tables(text, tables):
    assert list(typed_tables(text.split("\n"))) == tables
