"""The real script, against the stand-in."""

import pytest

TABS = "apple_safari_list_tabs"


def tab(name, **more):
    return {"url": f"https://{name}.example/", "name": name, **more}


@pytest.fixture
def safari(mac, history):
    app = mac.app("safari")
    app.open()
    return app


def test_only_the_front_windows_current_tab_is_frontmost(safari, client):
    safari.remember(windows=[{"tabs": [tab("a"), tab("b")], "current": 2}, {"tabs": [tab("c")]}])
    items = client.call(TABS)["items"]
    assert [
        (each["window"], each["index"], each["title"], "active" in each, "frontmost" in each) for each in items
    ] == [
        (1, 1, "a", False, False),
        (1, 2, "b", True, True),
        (2, 1, "c", True, False),
    ]
    assert client.call(TABS, limit=1)["frontmost"]["title"] == "b"
    assert safari.changes == []


def test_phantom_windows_and_blank_failed_or_odd_tabs_cost_only_themselves(safari, client):
    tabs = [{"url": None}, tab("a", fails=True), {"url": "http://[bad"}, tab("b")]
    safari.remember(windows=[{}, {"tabs": []}, {"tabs": tabs}])
    items = client.call(TABS)["items"]
    assert [(each["window"], each["index"], each["url"]) for each in items] == [
        (1, 3, "http://[bad"),
        (1, 4, "https://b.example/"),
    ]


def test_a_tab_that_closes_meanwhile_does_not_shift_the_titles(safari, client):
    safari.remember(windows=[{"tabs": [tab("a", closing=True), tab("b")]}])
    assert [(each["title"], each["url"]) for each in client.call(TABS)["items"]] == [("b", "https://b.example/")]


def test_no_window_closed_and_denied_are_told_apart(safari, client):
    assert client.call(TABS) == {"items": [], "total": 0}
    safari.quit()
    assert client.call(TABS) == {"items": [], "running": False}
    assert not safari.running
    safari.open()
    safari.permit("refused")
    assert "Automation" in client.call(TABS)["degraded"][0]["reason"]


def test_tabs_are_joined_to_history_where_it_has_them(history, safari, client):
    ref = history.visit("https://a.example/", "a")
    safari.remember(windows=[{"tabs": [tab("a"), {"url": "https://a.example/?utm=1#top"}, tab("b")]}])
    exact, near, missing = client.call(TABS)["items"]
    assert exact["history"]["ref"] == near["history"]["ref"] == ref
    assert ("match" in exact["history"], "match" in near["history"], "history" in missing) == (False, True, False)
    assert "history" not in client.call(TABS, enrich=False)["items"][0]


def test_tabs_need_no_full_disk_access(mac, safari, client):
    safari.remember(windows=[{"tabs": [tab("a")]}])
    with mac.denied(mac.home / "Library"):
        result = client.call(TABS)
        assert (len(result["items"]), result["degraded"][0]["capability"]) == (1, "history")
        assert not mac.client(APPLE_SAFARI_EXCLUDE_ACCOUNTS="Work").call(TABS)["items"]


def test_a_client_without_a_profile_gets_only_tabs_from_its_own_history(mac, history, work, safari):
    history.visit("https://home.example/", "home")
    work.visit("https://job.example/", "job")
    safari.remember(windows=[{"tabs": [tab("job"), tab("home"), tab("unknown")]}])
    result = mac.client(APPLE_SAFARI_EXCLUDE_ACCOUNTS="Work").call(TABS, enrich=False)
    assert ([each["title"] for each in result["items"]], result["total"]) == (["home"], 1)
    assert "profile" in result["degraded"][0]["reason"]


def test_with_live_tabs_off_no_event_is_sent(mac, safari):
    mac.configure("[safari]\nlive_tabs = false")
    assert "switched off" in mac.client(APPLE_SAFARI_LIVE_TABS="1").call(TABS)["degraded"][0]["reason"]
    assert safari.events == []


def test_allowing_writes_adds_no_safari_tool(mac, client):
    added = set(mac.client(APPLE_SAFARI_ALLOW_WRITES="1").tools) - set(client.tools)
    assert not [name for name in added if "safari" in name]
