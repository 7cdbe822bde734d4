import os
import plistlib
import random
from contextlib import suppress

import pytest

from pomona_messages.decoders import (
    DecodeError,
    decode_card,
    decode_object,
    decode_runs,
    decode_summary,
    decode_text,
    decode_transcript,
)
from pomona_messages.decoders.typedstream import HEADER
from pomona_messages.testing.encoders import PART, encode_body, encode_link, encode_summary

SOAK = int(os.environ.get("POMONA_SOAK", "1"))
RICH = encode_body(("🅱️ hi ", {"big": -(9**12), "code": {"code": "1"}}), ("Ana", {"mention": "+1555"}), "é" * 70)


@pytest.mark.parametrize("size", [0, 127, 128, 145, 146, 255, 256, 32767, 32768, 70000])
def test_t2_lengths_on_both_sides_of_each_boundary(size):
    assert decode_text(encode_body("x" * size)) == "x" * size


def test_lengths_count_bytes_and_runs_count_utf16_units():
    assert decode_text(RICH) == "🅱️ hi Ana" + "é" * 70
    assert decode_runs(RICH) == [
        (0, 7, {PART: 0, "big": -(9**12), "code": {"code": "1"}}),
        (7, 3, {PART: 0, "mention": "+1555"}),
        (10, 70, {PART: 0}),
    ]


def test_the_streams_own_tags_may_occur_within_the_text():
    text = "Ą\x01+ Ć Ć"
    assert b"\x84\x01+" in text.encode()
    assert b"\x86" in text.encode()
    assert decode_text(encode_body(text)) == text


def test_a_blob_in_plain_utf16():
    assert decode_text("héllo 🙂".encode("utf-16")) == "héllo 🙂"


def test_endless_nesting_is_refused():
    with pytest.raises(DecodeError, match="nested"):
        decode_object(HEADER + b"\x84\x01@\x84\x84\x84\x01A\x00\x85" + b"\x92\x84\x93" * 5000)


def test_an_archive_that_points_at_itself():
    objects = ["$null", {"richLinkMetadata": plistlib.UID(1), "title": plistlib.UID(99)}]
    blob = plistlib.dumps({"$objects": objects, "$top": {"root": plistlib.UID(1)}}, fmt=plistlib.FMT_BINARY)
    assert decode_card(blob).title is None


def mutated(blob, chance):
    data = bytearray(blob)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        tag = bytes([chance.choice([*range(0x80, 0x9C), 0, 1, 0xFF, *b"@+*[id"])])
        copied = data[chance.randrange(len(data) + 1) :][: chance.randint(1, 24)]
        data[at : at + chance.choice([0, 1, 1, 1, 8, 999])] = chance.choice([tag, chance.randbytes(1), copied, b""])
    return bytes(data)


def fuzz(decoder, seeds, rounds):
    """How many damaged blobs still decoded. Any failure but `DecodeError` ends the test."""
    chance = random.Random(decoder.__name__)
    decoded = 0
    for _ in range(rounds * SOAK):
        with suppress(DecodeError):
            decoder(mutated(chance.choice(seeds), chance))
            decoded += 1
    return decoded


@pytest.mark.parametrize(
    ("decoder", "seed"),
    [
        (decode_text, RICH),
        (decode_runs, RICH),
        (decode_summary, encode_summary([(1.5, "a"), (2.5, "b")], unsent=[1], parts=2)),
        (decode_card, encode_link("https://a.example", "A title")),
        (decode_transcript, plistlib.dumps({"audio-transcription": "words"}, fmt=plistlib.FMT_BINARY)),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_fuzzed_blobs_decode_or_are_refused(decoder, seed):
    assert 0 < fuzz(decoder, [seed], 1000) < 1000 * SOAK


def test_fuzzed_apple_blobs_decode_or_are_refused(samples):
    seeds = [path.read_bytes() for path in sorted((samples / "messages").glob("*/*.bin"))]
    assert 0 < fuzz(decode_runs, seeds, 2000) < 2000 * SOAK
