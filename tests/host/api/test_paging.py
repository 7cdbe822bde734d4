import pytest

from pomona.api import Cursor, Limit, Page, Tool, ToolError, page_text


def count(ctx, to: int, limit: Limit | None = None, cursor: Cursor | None = None) -> Page:
    """Counts."""
    return ctx.paging(limit, cursor).slice(range(to))


@pytest.fixture(autouse=True)
def toy(install):
    install("toy", tools=[Tool(count)])


def test_a_cut_list_says_so_and_its_last_page_does_not(client):
    first = client.call("apple_toy_count", to=6, limit=3)
    assert (first["items"], first["truncated"]) == ([0, 1, 2], True)
    assert client.call("apple_toy_count", to=6, limit=3, cursor=first["next_cursor"]) == {"items": [3, 4, 5]}


def test_a_limit_above_max_results_is_cut_and_says_so(mac):
    page = mac.client(APPLE_TOY_MAX_RESULTS="2").call("apple_toy_count", to=6, limit=10**30)
    assert (page["items"], page["truncated"]) == ([0, 1], True)


def test_a_cursor_continues_only_its_own_list(client):
    cursor = client.call("apple_toy_count", to=6, limit=3)["next_cursor"]
    assert "cursor" in client.error("apple_toy_count", to=7, cursor=cursor)["error"]
    for damaged in ("3", "x", f"-{cursor}", "9" * 30 + cursor):
        assert "cursor" in client.error("apple_toy_count", to=6, cursor=damaged)["error"]


@pytest.mark.parametrize("text", ["", "a line\n" * 100, "紅葉🍁" * 100])
def test_the_pages_of_a_body_add_up_to_it(text):
    pages = [page_text(text, None, 50)]
    while "next_cursor" in pages[-1]:
        pages.append(page_text(text, pages[-1]["next_cursor"], 50))
    assert "".join(page["text"] for page in pages) == text
    assert all(len(page["text"].encode()) <= 50 for page in pages)


def test_pages_of_two_versions_of_a_body_are_not_spliced():
    cursor = page_text("a" * 100, None, 50)["next_cursor"]
    with pytest.raises(ToolError, match="changed"):
        page_text("a" * 101, cursor, 50)
