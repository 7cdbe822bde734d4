import pytest

from pomona.api import Container, Scope, ToolError, UnknownNameError
from pomona.api.scope import Limits
from tests.host.fakes import FOLDERS, HOME, WORK


@pytest.mark.parametrize(
    ("limits", "visible"),
    [
        ([], "inbox plans old junk diary"),
        ([Limits(accounts=("HOME",))], "diary"),
        ([Limits(accounts=("me@work.example",), folders=("Plans", "Diary"))], "plans old"),
        ([Limits(exclude_folders=("plans",), exclude_accounts=("h",))], "inbox junk"),
        ([Limits(folders=("Plans",), exclude_folders=("Plans/Old",))], "plans"),
        ([Limits(accounts=("Work",)), Limits(accounts=("Home",))], ""),
        ([Limits(accounts=("Wrok",))], ""),
    ],
)
def test_limits_only_ever_narrow(limits, visible):
    assert list(Scope(FOLDERS, limits).containers) == visible.split()


def test_an_item_in_an_excluded_folder_is_hidden_wherever_else_it_is():
    scope = Scope(FOLDERS, [Limits(exclude_folders=("Diary",), exclude_people=frozenset(["ex@post.example"]))])
    assert scope.allows(["inbox"], ["ann@post.example"])
    assert not scope.allows(["inbox", "diary"])
    assert not scope.allows(["inbox"], ["ann@post.example", "ex@post.example"])


def test_a_folder_includes_those_inside_it_and_a_hidden_one_must_be_asked_for():
    scope = Scope(FOLDERS)
    assert scope.select(folder="plans").allows(["old"])
    assert not scope.select(account="Work").allows(["junk"])
    assert scope.select(folder="Junk").allows(["junk"])


@pytest.mark.parametrize(
    ("asked", "valid"), [({"account": "Work"}, ["Home"]), ({"folder": "Inbox"}, ["Diary"])], ids=["account", "folder"]
)
def test_a_name_out_of_scope_is_unknown_and_only_visible_ones_are_offered(asked, valid):
    with pytest.raises(UnknownNameError) as raised:
        Scope(FOLDERS, [Limits(accounts=("Home",))]).select(**asked)
    assert raised.value.valid == valid


def test_an_ambiguous_folder_is_not_guessed():
    other = Container(id="older", name="Old", path="Diary/Old", parent="diary", account=HOME)
    with pytest.raises(ToolError, match="More than one"):
        Scope([*FOLDERS[:2], Container(id="o", name="Old", path="Plans/Old", account=WORK), other]).select(folder="Old")


def test_a_cycle_of_folders_ends():
    cycle = [Container(id="a", name="A", parent="b"), Container(id="b", name="B", parent="a")]
    assert Scope(cycle).select(folder="A").include == {"a", "b"}


def test_an_allow_list_tells_apart_digits_that_an_exclusion_does_not():
    folders = [Container(id="latin", name="2024"), Container(id="arabic", name="٢٠٢٤")]
    assert list(Scope(folders, [Limits(folders=("2024",))]).containers) == ["latin"]
    assert list(Scope(folders, [Limits(exclude_folders=("2024",))]).containers) == []
