import base64
import random

import pytest

from pomona.api import REDACTED, Document, redact
from pomona.index.chunking import cleaned

NOISE = base64.b64encode(random.Random(0).randbytes(90)).decode()
PLAIN_NOISE = NOISE.replace("+", "a").replace("/", "b")


@pytest.mark.parametrize(
    "secret",
    [
        "AKIA" + "A1" * 8,
        "ghp_" + PLAIN_NOISE[:36],
        "sk-proj-" + PLAIN_NOISE[:40],
        "xoxb-" + PLAIN_NOISE[:24],
        ".".join(["eyJ" + PLAIN_NOISE[:20]] * 3),
        "-----BEGIN RSA PRIVATE KEY-----\nabc\ndef\n-----END RSA PRIVATE KEY-----",
        NOISE,
    ],
)
def test_a_key_is_redacted_and_its_neighbours_stay(secret):
    assert redact(f"use {secret} today") == f"use {REDACTED} today"


@pytest.mark.parametrize(
    "text",
    [
        "https://docs.example/guides/getting/started/with/the/new/release/of/the/product/today",
        "a risk-based-approach-to-everything-else",
        "the key: consistency",
        "order 1Z999AA10123456784",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


def test_a_key_reaches_neither_the_index_nor_the_model_and_is_still_read_live(mac, embedded, shelf, search, client):
    key = "ghp_" + PLAIN_NOISE[:36]
    ref = shelf.put("a", f"deploy with {key}", title=key, context=key)
    assert search("deploy")["items"][0]["snippet"] == f"deploy with {REDACTED}"
    assert key in client.call("apple_get", refs=ref)["items"][0]["text"]
    stored = b"".join(path.read_bytes() for path in (mac.data_dir / "index").glob("catalogue*"))
    assert key[4:].lower().encode() not in (stored + "".join(embedded).encode()).lower()


def test_a_web_link_loses_its_secret_and_an_apps_own_link_stays_whole():
    def url(given):
        return cleaned(Document(id="a", url=given)).url

    assert url("https://a.example/sk-hynix-results-for-2026-q1?token=abc").endswith(f"2026-q1?token={REDACTED}")
    assert url("message://%3Cabc@example.com%3E") == "message://%3Cabc@example.com%3E"
