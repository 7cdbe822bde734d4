import json

TOKEN = "f3a9c1d27be84f60a1b2c3d4e5f60718"


def read(client, ref):
    return client.call("apple_mail_get_message", ref=ref)


def test_links_have_their_words_and_no_secrets_and_none_is_hidden(mail, client):
    html = f"""<a href="https://shop.example/track?n=1&amp;m=2">Track <b>it</b></a> or see https://shop.example/help.
        <a href="https://shop.example/in?token={TOKEN}">Sign in</a> <a href="javascript:go()">Go</a>
        <div style="display:none"><a href="https://hidden.example/1">One</a> https://hidden.example/2</div>
        <a href="https://hidden.example/3" style="font-size:0">Three</a>"""
    assert read(client, mail.add_message("Parcel", html=html))["links"] == [
        {"text": "Track it", "url": "https://shop.example/track?n=1&m=2"},
        {"text": "Sign in", "url": "https://shop.example/in?token=[redacted]"},
        {"url": "https://shop.example/help"},
    ]


def test_a_plain_mail_has_the_addresses_in_its_text(mail, client):
    ref = mail.add_message("Docs", "See <https://a.example/x>, (https://b.example/y). 见https://c.example/z，谢谢")
    assert [each["url"][8:] for each in read(client, ref)["links"]] == ["a.example/x", "b.example/y", "c.example/z"]


def test_many_long_links_stay_small(mail, client):
    html = "".join(f'<a href="https://t.example/{n}/{"ab-" * 150}">Item {n}</a> ' for n in range(100))
    message = read(client, mail.add_message("Deals", html=html))
    assert (message["total_links"], message["links"][-1]) == (100, {"text": "Item 19", "site": "t.example"})
    assert len(json.dumps(message["links"])) < 4000


def test_each_sender_has_the_address_that_still_works(mail, client):
    header = {"List-Unsubscribe": f"<https://a.example/u?token={TOKEN}>, <mailto:leave@a.example>"}
    listed = mail.add_message("News", "Hello", sender="news@a.example", headers=header)
    mail.add_message("Offer", html='<a href="https://b.example/stop">Unsubscribe</a>', sender="shop@b.example")
    mail.add_message("Hi", "How do I unsubscribe?", sender="ann@c.example")
    assert read(client, listed)["unsubscribe"] == "mailto:leave@a.example"
    groups = client.call("apple_mail_query", group_by="sender")["items"]
    assert [each.get("unsubscribe") for each in groups] == [None, "mailto:leave@a.example", "https://b.example/stop"]
