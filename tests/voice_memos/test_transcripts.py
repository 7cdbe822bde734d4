import json
import struct
from io import BytesIO

import pytest

from pomona_voice_memos.decoders import read_transcript
from pomona_voice_memos.models import State
from pomona_voice_memos.testing import box, encode_audio, encode_transcript

SPEECH = {0: "Buy milk.", 61.5: "Call Zoë"}
LINES = ((0, "Buy milk."), (61.5, "Call Zoë"))


def read(content):
    return read_transcript(BytesIO(content))


def lines(*runs):
    inline = [part for text, start, end in runs for part in (text, {"timeRange": [start, end]})]
    return list(read(encode_audio(json.dumps({"attributedString": inline}).encode())).lines)


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize("layout", ["m4a", "m4a in mdia", "qta", "qta with version"])
def test_every_container_and_form_is_read(layout, inline):
    assert read(encode_audio(encode_transcript(SPEECH, inline=inline), layout)) == (State.TEXT, LINES, "en_US")


def test_long_and_open_ended_sizes_are_read_and_sound_that_looks_like_a_transcript_is_not():
    sound = box(b"tsrp", encode_transcript({0: "noise"}))
    track = box(b"trak", box(b"udta", box(b"tsrp", encode_transcript(SPEECH))))
    content = struct.pack(">I4sQ", 1, b"mdat", len(sound) + 16) + sound + struct.pack(">I4s", 0, b"moov") + track
    assert read(content).lines == LINES


def test_a_pause_that_counts_into_a_word_ends_the_line_and_punctuation_stays_with_its_word():
    runs = (
        ("So", 0, 0.3),
        (" anyway", 0.3, 9),
        (",", 9, 9),
        (" it", 9, 9.2),
        ("'s", 9.2, 9.3),
        (" 3.", 9.3, 9.6),
        ("5", 9.6, 10),
    )
    assert lines(*runs) == [(0, "So anyway,"), (9, "it's 3.5")]


def test_chinese_and_speech_without_stops_are_cut_into_lines():
    assert lines(("你好", 0, 1), ("。", 1, 1), ("明天", 1, 2), ("见", 2, 3)) == [(0, "你好。"), (1, "明天见")]
    assert [start for start, _ in lines(*((" on", second, second + 1) for second in range(30)))] == [0, 13, 26]


@pytest.mark.parametrize("payload", [b"{", b"[]", b'{"attributedString": 3}', b"\xff\xfe\xfd", b"[" * 5000])
def test_a_transcript_of_an_unknown_shape_is_unreadable(payload):
    assert read(encode_audio(payload)).state is State.UNREADABLE


def test_a_file_that_is_cut_anywhere_is_unreadable():
    whole = encode_audio(encode_transcript(SPEECH), "qta")
    assert {read(whole[:end]).state for end in range(len(whole))} == {State.UNREADABLE}


def test_words_with_odd_times_are_kept():
    body = {"runs": ["One", 7, " two", 0, " three", 1], "attributeTable": [{"timeRange": ["a", 1]}, {}]}
    assert read(encode_audio(json.dumps({"attributedString": body}).encode())).lines == ((0, "One two three"),)
