import pytest

from pomona.web.markdown import markdown_tree


@pytest.mark.parametrize(("block", "tag"), [("- a", "ul"), ("> a", "blockquote"), ("| a |\n| --- |\n| b |", "table")])
def test_a_notes_line_is_no_part_of_the_block_above_it(block, tag):
    above, line = markdown_tree(f"{block}\nMy own words", typed=True)
    assert (above[0], line) == (tag, ["p", {}, "My own words"])


def test_a_list_keeps_its_numbers_and_its_indented_lines():
    items = [["li", {"value": 3}, "tea", ["br", {}], "green"], ["li", {"value": 12}, "eggs"]]
    assert markdown_tree("3. tea\n   green\n12. eggs", typed=True) == [["ol", {"start": 3}, *items]]


def test_a_models_inline_code_loses_its_ticks():
    assert markdown_tree("`ls`", unescaped=True) == [["p", {}, ["code", {}, "ls"]]]


def test_marks_on_different_lines_of_a_note_do_not_pair():
    assert markdown_tree("rm *.txt\nprice*", typed=True) == [["p", {}, "rm *.txt", ["br", {}], "price*"]]
