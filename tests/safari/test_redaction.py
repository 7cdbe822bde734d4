import pytest

from pomona.api import redact_url

JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0.c2lnbmF0dXJlMTIz"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("https://{}@intranet.example/a", "robin:hunter2"),
        ("https://zoom.example/j/123?pwd={}&from=addon", "abc"),
        ("https://teams.microsoft.com/meet/123?p={}", "AbCdEfGh"),
        ("https://app.example/cb#access_token={}&token_type=bearer", "s3cr3t"),
        ("https://app.example/cb?code={}&lang=en", "4/0AX4XfW"),
        ("https://s3.example/f.pdf?X-Amz-Signature={}", "deadbeef"),
        ("https://a.example/?user%5Bpassword%5D={}", "hunter;two"),
        ("https://a.example/?apiKey={}", "abcdef"),
        ("https://a.example/;jsessionid={}", "A1B2C3"),
        ("https://a.example/reset-password/{}", "9f8e7d6c5b4a39281706"),
        ("https://a.example/go/{}?x=1", JWT),
        ("https://a.example/login?next=/b?token={}", "abc"),
    ],
)
def test_only_the_secret_goes(template, secret):
    redacted = redact_url(template.format(secret))
    assert redacted == template.format("[redacted]") == redact_url(redacted)


@pytest.mark.parametrize("marks", [("%3F", "%3D"), ("%253F", "%253D")])
def test_a_secret_in_a_url_within_the_url_goes(marks):
    assert "hunter2" not in redact_url("https://a.example/?next=%2Fb{}password{}hunter2".format(*marks))


@pytest.mark.parametrize(
    "url",
    [
        "https://www.youtube.example/watch?v=dQw4w9WgXcQ&list=PLFgquLnL59alCl_2TQvOiD5Vgm1hCaGSI",
        "https://search.example/?q=reset+password+token&state=CA&author=ada&compass=north",
        "https://shop.example/?zipcode=94607&p=123456&keyword=rye",
        "https://blog.example/login/how-to-reset-your-password-in-2026",
        "https://code.example/a/b/commit/9f8e7d6c5b4a392817069f8e7d6c5b4a39281706",
        "https://social.example/@ada?next=%2Fa%3Fpage%3D2",
    ],
)
def test_ordinary_urls_stay_whole(url):
    assert redact_url(url) == url


def test_a_huge_or_endlessly_nested_url_is_bounded():
    assert len(redact_url("https://a.example/" + "?a=" * 500_000)) < 10_000


def test_no_tool_and_no_index_file_has_the_secret(mac, history, bookmarks, client):
    url = "https://meet.example/j/1?pwd=quincejelly"
    ref = history.visit(url, url)
    history.visit("https://meet.example/j/1?pwd=other", "")
    bookmarks.bookmark(url, "Call")
    bookmarks.read_later(url, url)
    mac.app("safari").open()
    mac.app("safari").remember(windows=[{"tabs": [{"url": url, "name": url}]}])
    client.index()
    tools = ("search_history", "list_bookmarks", "list_reading_list", "list_tabs")
    results = [client.call(f"apple_safari_{tool}") for tool in tools] + [client.call("apple_search", query="meet")]
    assert [len(result["items"]) for result in results] == [1] * 5
    assert "quincejelly" not in str([results, client.call("apple_get", refs=[ref])])
    assert not client.call("apple_safari_search_history", query="quincejelly")["items"]
    assert b"quincejelly" not in b"".join(path.read_bytes() for path in mac.data_dir.rglob("*.sqlite*"))
