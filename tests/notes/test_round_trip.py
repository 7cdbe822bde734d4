"""What was typed into a note is the same after an agent has read it as Markdown and written it back."""

from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pomona_notes.decoders import render
from pomona_notes.decoders.content import paragraphs_of
from pomona_notes.models import Block, Run, Style
from pomona_notes.writes.markdown import paragraphs

PIECES = [*"*_~`\\[]()#-+.>|!a1 \n", "**", "~~", "```", "# ", "- ", "1. ", "2. ", "[ ] ", "](b)", "<b>", "&amp;"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
STYLES = [Style(), Style(bold=True), Style(italic=True), Style(strike=True), Style(link="https://a.example/x_y")]


def as_markdown(*runs):
    return render.markdown(SimpleNamespace(paragraphs=paragraphs_of(runs), attachments={}, tables={}))


def letters(written):
    return [(letter, run.style) for each in written for run in each.runs for letter in run.text]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(TEXTS, TEXTS, TEXTS, st.sampled_from(STYLES))
def test_any_text_and_the_formatting_in_it_come_back(before, inside, after, style):
    runs = [Run(f"{before} "), Run(inside.replace("\n", "").strip() or "a", style), Run(f" {after}\nend")]
    written, typed = paragraphs(as_markdown(*runs)), paragraphs_of(runs)
    assert [(each.style.block, each.text) for each in written] == [(Block.BODY, each.text) for each in typed]
    assert letters(written) == letters(typed)


@pytest.mark.parametrize(
    "typed", [r"\\nas\photos", "2 * 3, a_b_c", "<b> &amp; `a*b*c`", "- [ ] milk", "[[Plan]] [1]", "#tag", "7. late"]
)
def test_what_would_not_change_is_not_escaped(typed):
    assert as_markdown(Run(typed)) == typed


def test_a_backslash_does_not_swallow_the_formatting_after_it():
    runs = [Run("C:\\"), Run("dir\\", Style(bold=True))]
    assert letters(paragraphs(as_markdown(*runs))) == letters(paragraphs_of(runs))


def test_a_read_an_edit_and_a_write_keep_what_was_typed(writer, notes):
    typed = "Tr*ub4*dor_9\n30*60 cm, 20*20 cm\n\\\\nas\\photos\n# x\n- y\n__init__.py"
    ref = notes.add_note("Router", typed, plain=True)
    read = writer.call("apple_notes_get_note", ref=ref)
    assert "Tr\\*ub4\\*dor_9" in read["text"]
    writer.call("apple_notes_update_note", ref=ref, body=f"{read['text']}\n**more**", version=read["version"])
    assert writer.call("apple_notes_get_note", ref=ref, format="text")["text"].strip() == f"Router\n{typed}\nmore"
