import json

from pomona.testing import check_plugin


def test_the_demo_keeps_the_contract(mac):
    mac.build_demo()
    check_plugin(mac, "reminders")


def test_the_demo_has_overdue_work_and_a_default_result_is_small(mac, client, titles):
    (search,) = mac.build_demo()
    assert "Tell Priya about the photo sync bug" in titles(client, overdue=True)
    assert len(json.dumps(client.call("apple_reminders_list_reminders"))) < 12_000
    client.index()
    assert "Book" in client.call("apple_search", query=search)["items"][0]["title"]
