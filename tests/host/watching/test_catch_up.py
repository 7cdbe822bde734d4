from datetime import UTC, datetime

from pomona.testing import SampleMac
from pomona_messages.testing import MessagesBuilder
from tests.host.fakes import refs
from tests.host.processes import wait_until

PHONE = "+14155550123"


def test_the_next_catch_up_lists_a_watch_that_fired(tmp_path):
    with SampleMac(tmp_path, ["messages", "discover"]) as mac:
        with MessagesBuilder(mac.home) as messages:
            chat = messages.add_chat(PHONE)
            messages.add_message(chat, "Hello", sender=PHONE, at=datetime.now(UTC))
        client = mac.client()
        client.call("apple_watch", person=PHONE)
        with messages:
            messages.add_message(chat, "Did you sign?", at=datetime.now(UTC))
            reply = messages.add_message(chat, "Signed today", sender=PHONE, at=datetime.now(UTC))
        wait_until(lambda: mac.screen.notifications)
        assert [each["text"] for each in mac.screen.notifications] == ["Signed today"]
        [watch] = client.call("apple_catch_up", after="tomorrow")["watches"]
        assert refs(watch) == [reply]
        assert "watches" not in client.call("apple_catch_up", after="tomorrow")
