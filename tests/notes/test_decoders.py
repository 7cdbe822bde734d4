import gzip
import os
import random
import tracemalloc
import zlib
from contextlib import suppress

import pytest

from pomona_notes.decoders import DecodeError, decode_body, decode_table, decode_transcript, render
from pomona_notes.decoders.body import MAX_RUNS
from pomona_notes.decoders.content import Content
from pomona_notes.decoders.wire import MAX_UNPACKED_BYTES, message, parse
from pomona_notes.models import (
    OBJECT,
    PLAIN,
    TABLE_UTI,
    TAG_UTI,
    Attachment,
    Block,
    Embed,
    Note,
    ParagraphStyle,
    Run,
    Style,
    Table,
)
from pomona_notes.testing.encoders import encode_body, encode_table, encode_transcript, parse_markdown

BOLD = Style(bold=True)
SOAK = int(os.environ.get("POMONA_SOAK", "1"))


def packed(name, **version):
    return gzip.compress(message(name, versions=[version]).SerializeToString())


def body(text, *runs):
    return packed("Body", string={"text": text, "runs": [message("Run", **run).SerializeToString() for run in runs]})


def table(*rows):
    return encode_table(Table([[[Run(cell)] if cell else [] for cell in row] for row in rows]))


def texts(decoded):
    return [["".join(run.text for run in cell) for cell in row] for row in decoded.cells]


def edited(blob, edit):
    """A table's blob after `edit` has had the list of its objects."""
    graph = parse("Graph", parse("Mergeable", gzip.decompress(blob)).versions[0].graph)
    objects = [parse("Object", data) for data in graph.objects]
    edit(objects)
    graph.objects[:] = [each.SerializeToString() for each in objects]
    return packed("Mergeable", graph=graph.SerializeToString())


def test_run_lengths_count_utf16_units():
    assert decode_body(body("🙂🙂ab".encode(), {"length": 4}, {"length": 2, "weight": 1})) == [
        Run("🙂🙂"),
        Run("ab", BOLD),
    ]


def test_a_run_that_ends_inside_an_emoji_does_not_break_it():
    assert decode_body(body("🙂a".encode(), {"length": 1, "weight": 1}, {"length": 2})) == [Run("🙂", BOLD), Run("a")]


@pytest.mark.parametrize("runs", [[], [{"length": 2}], [{"length": 2**32 - 1}, {"length": 5, "weight": 1}]])
def test_runs_that_do_not_fit_the_text_never_lose_any(runs):
    assert "".join(run.text for run in decode_body(body(b"hello", *runs))) == "hello"


def test_a_paragraph_with_no_kind_or_an_unknown_one_is_body_text():
    kinds = [{"kind": 0}, {"indent": 1}, {"kind": -1}, {"kind": 77, "indent": 2}]
    runs = decode_body(body(b"abcd", *({"length": 1, "paragraph": kind} for kind in kinds)))
    assert [run.style.paragraph.block for run in runs] == [Block.TITLE, Block.BODY, Block.BODY, Block.BODY]


def test_a_bad_byte_costs_one_character():
    assert decode_body(body(b"caf\xff au lait")) == [Run("caf\ufffd au lait")]


def test_a_body_compressed_with_zlib_is_read_too():
    assert decode_body(zlib.compress(gzip.decompress(body(b"old")))) == [Run("old")]


@pytest.mark.parametrize(
    ("blob", "reason"),
    [
        (b"plain words", "not intact gzip"),
        (body(b"some words to cut")[:-12], "cut short"),
        (gzip.compress(b"\x12\xff"), "malformed"),
        (gzip.compress(b""), "no text"),
    ],
    ids=["not gzip", "truncated", "not protobuf", "empty"],
)
def test_a_damaged_body_says_what_is_wrong(blob, reason):
    with pytest.raises(DecodeError, match=reason):
        decode_body(blob)


@pytest.mark.parametrize("decode", [decode_body, decode_table])
def test_a_gzip_bomb_is_refused(decode):
    packer = zlib.compressobj(wbits=zlib.MAX_WBITS | 16)
    start, more = (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    bomb = start + more * 1023  # a GiB, if it were unpacked
    tracemalloc.start()
    try:
        with pytest.raises(DecodeError, match="unpacks to more than 16 MiB"):
            decode(bomb)
        assert tracemalloc.get_traced_memory()[1] < 3 * MAX_UNPACKED_BYTES
    finally:
        tracemalloc.stop()


def test_a_body_of_absurdly_many_runs_is_refused():
    with pytest.raises(DecodeError, match="runs"):
        decode_body(packed("Body", string={"text": b"x", "runs": [b""] * (MAX_RUNS + 1)}))


def test_a_table_keeps_its_empty_cells():
    assert texts(decode_table(table(["a", ""], ["", "d"]))) == [["a", ""], ["", "d"]]


def test_a_table_follows_moved_rows_and_drops_deleted_ones():
    def edit(objects):
        slots = next(each for each in objects if each.HasField("ordered_set")).ordered_set.ordering.array.slots
        del slots[1]
        slots[0].uuid, slots[1].uuid = slots[1].uuid, slots[0].uuid

    assert texts(decode_table(edited(table(["first"], ["deleted"], ["last"]), edit))) == [["last"], ["first"]]


def test_an_absurdly_large_table_is_refused():
    with pytest.raises(DecodeError, match="cells"):
        decode_table(table(*[[""] * 400] * 400))


def test_a_table_whose_cells_all_point_at_one_huge_text_is_refused():
    def edit(objects):
        objects.append(message("Object", string={"text": b"x" * 100_000}))
        for each in objects:
            for entry in each.dictionary.entries:
                if objects[entry.value.object].HasField("string"):
                    entry.value.object = len(objects) - 1

    with pytest.raises(DecodeError, match="repeats"):
        decode_table(edited(table(*[["x"] * 10] * 10), edit))


def test_a_transcript_comes_in_spoken_order_by_speaker():
    blob = encode_transcript([("Ana", "shall we start"), ("Bo", "我们 开始 吧"), ("", "beep")])
    assert decode_transcript(blob) == "Ana: shall we start\nBo: 我们开始吧\nbeep"


def test_every_style_survives_encoding():
    styles = [BOLD, Style(underline=True, strike=True), Style(baseline=-1, highlight=True), Style(link="x:y"), PLAIN]
    runs = [Run("é🙂", style) for style in styles]
    assert decode_body(encode_body(runs)) == runs


def mutated(data, chance):
    mutant = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(mutant))
        mutant[at : at + chance.choice([0, 1, 1, 1, 4])] = chance.randbytes(chance.choice([0, 1, 1, 1, 1, 2]))
    return mutant


RICH = parse_markdown("# T🙂\n- [x] **a** [b](c:d)\n1. #tag\n> 引用", lambda uti, _: Embed("id", uti))


@pytest.mark.parametrize(
    ("decode", "data", "pack"),
    [
        (decode_body, gzip.decompress(encode_body(RICH)), gzip.compress),
        (decode_table, gzip.decompress(table(["a", "b"], ["c", ""])), gzip.compress),
        (decode_transcript, encode_transcript([("A", "one two"), ("B", "three")]), bytes),
    ],
    ids=["body", "table", "transcript"],
)
def test_a_mutated_blob_decodes_or_raises_decode_error(decode, data, pack):
    chance = random.Random(2026)
    rounds, decoded = 1500 * SOAK, 0
    for _ in range(rounds):
        with suppress(DecodeError):
            decode(pack(mutated(data, chance)))
            decoded += 1
    assert 0 < decoded < rounds  # the mutants reach past the parser, and some are refused


def test_a_note_with_a_mutated_body_or_table_always_renders():
    chance = random.Random(2027)
    note = Note(1, "id", "", "Title", "preview", None, None, None, False, False, False, "")
    blobs = encode_body([*RICH, Run(OBJECT, Style(embed=Embed("t", TABLE_UTI)))]), table(["a|", "b"], ["c", ""])
    rounds, damaged = 600 * SOAK, 0
    for number in range(rounds):
        pair = list(blobs)
        pair[number % 2] = gzip.compress(mutated(gzip.decompress(pair[number % 2]), chance))
        rows = [Attachment(id="t", uti=TABLE_UTI, data=pair[1]), Attachment(id="id", uti=TAG_UTI, name="#tag")]
        content = Content(note, pair[0], rows)
        for text in (render.markdown(content), render.plain_text(content), repr(list(render.tables(content)))):
            assert OBJECT not in text.encode().decode()
        damaged += bool(content.problem)
    assert 0 < damaged < rounds


def test_a_monospaced_quotation_keeps_its_marks():
    styles = [ParagraphStyle(Block.MONOSPACED, quote=quote) for quote in (True, True, False)]
    runs = [Run(f"{text}\n", Style(style)) for text, style in zip("abc", styles, strict=True)]
    note = Note(1, "id", "", "Title", "preview", None, None, None, False, False, False, "")
    content = Content(note, encode_body(runs), [])
    assert render.markdown(content) == "> ```\n> a\n> b\n> ```\n```\nc\n```"
