import pytest

from pomona.api import html_to_text, read_html, without_tag_characters

HIDING_STYLES = [
    "display:none",
    "DISPLAY : None !important; display:block",
    r"displ\61y:/**/none;display:bogus",
    "font-family:'a;b';\nvisibility:hidden",
    "opacity:.01",
    "font-size:0",
    "font-size:1px",
    "font-size:5%",
    "font:0/0 a",
    "max-height:0;overflow:hidden",
    "position:absolute;left:-9999px",
    "position:absolute;clip:rect(0,0,0,0)",
    "text-indent:-999em",
    "margin:0 0 0 -9999px",
    "transform:scale(0)",
    "color:white",
    "color:#FEFEFE",
    "color:rgb(100% 100% 100%)",
    "color:hsl(0,0%,100%)",
    "color:oklch(1 0 0)",
    "color:transparent",
    "color:navy;background:#000080",
    "background:black",
]


@pytest.mark.parametrize("style", HIDING_STYLES)
@pytest.mark.parametrize(
    "page",
    [
        '<div style="%s"><b>walrus</b></div>',
        "<style>.Big{%s}</style><div class='a Big'>walrus</div>",
        "<style>@media screen{p b, body > #x {%s}}</style><div id=x>walrus</div>",
    ],
)
def test_a_style_hides(page, style):
    assert read_html(f"<p>Hello</p>{page % style}") == ("Hello", True, None)


@pytest.mark.parametrize(
    "html",
    [
        "<p hidden>walrus</p>",
        "<font color=FFFFFF><i>walrus</i></font>",
        "<table bgcolor=#336699><tr><td><font color='#336699'>walrus</table>",
        "<style>h1{color:#fff}</style><h1>walrus</h1>",
        "<style>.a{height:0}.b{overflow:hidden}</style><p class='a b'>walrus</p>",
        "<style>#a{display:none}.b{display:block}</style><p id=a class=b>walrus</p>",
        "<p style='display:none'><b style='display:block;color:white'>walrus</b></p>",
        "<p style='color:&#35;fff;font-family:&quot;É&quot;'>walrus</p>",
        "<template>walrus</template><!-- walrus --><noembed>walrus</noembed>",
        "&#xE0077;&#xE0061;",
    ],
)
def test_other_ways_to_hide(html):
    assert html_to_text(f"<p>Hello</p>{html}") == "Hello"


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr><td bgcolor=black><font color=white>walrus</table>",
        "<table background=a.png><tr><td style='color:#fff'>walrus</table>",
        "<div style='background:#fff url(a.png)'><p style='color:#fff'>walrus",
        "<style>.button{background:#06c}</style><a class=button href=x style='color:#fff'>walrus</a>",
        "<body bgcolor=black text=white>walrus",
        "<div style='color:#fff'><a href=x>walrus</a>",
        "<div style='font-size:0'> <div style='font-size:14px'>walrus</div>&nbsp;</div>",
        "<div style='visibility:hidden'><p style='visibility:visible'>walrus",
        "<style>@media (max-width:600px){p{display:none}} @media print{p{display:none}}</style><p>walrus",
        "<style media=print>p{display:none}</style><p>walrus",
        "<style>p{display:none}@media (min-width:480px){p{display:block}}</style><p>walrus",
        "<style>p:hover,p::before,.other p{display:none}</style><p>walrus",
        "<font color=white><b></font>walrus",
        "<div style='height:0'>walrus",
        "<table><tr><td style='height:0;overflow:hidden'>walrus</table>",
        "<img src=a.png><p style='position:absolute;top:0;color:#fff'>walrus",
        "<p style='color:#ccc;font-size:9px' aria-hidden=true>walrus",
    ],
)
def test_what_is_seen_stays(html):
    assert read_html(html) == ("walrus", False, None)


def test_a_page_with_too_many_formatting_tags_still_hides():
    html = "".join(f"<p><b id={number}>a" for number in range(1000)) + "<font color=white>walrus"
    assert html_to_text(html).split() == ["a"] * 1000


def test_html_past_the_limit_is_cut_and_says_so():
    assert html_to_text("a" + "<br>" * 50_001 + "walrus") == "a\n\n[Only the first 50,000 tags of the HTML were read.]"


def test_only_real_flags_keep_their_tag_characters():
    def flag(code):
        return "\U0001f3f4" + "".join(chr(0xE0000 + ord(each)) for each in f"{code}\x7f")

    real = flag("gbeng") + flag("gbsct") + flag("gbwls")
    assert without_tag_characters(f"{real}\U000e0041 {flag('obey')}") == f"{real} \U0001f3f4"
