"""docs/api.md is among the generated files, which test_manifests.py keeps current."""

from pomona import api, testing
from scripts.api_reference import api_reference, groups


def names(title):
    return [each.name for each in groups()[title]]


def test_every_public_name_is_in_one_group():
    listed = [*names("What a source needs"), *names("What a writer needs"), *names("The test kit")]
    assert sorted(listed) == sorted({*api.__all__, *testing.__all__})


def test_every_public_name_has_a_docstring():
    assert not [f"{each.module}.{each.name}" for group in groups().values() for each in group if not each.doc]


def test_the_test_kit_keeps_its_names_in_the_api():
    for name in ("CAST", "Character", "Demo", "ScriptApp", "ScriptError", "ScriptObject", "StoreBuilder"):
        assert name in names("The test kit")
        assert getattr(api, name) is getattr(testing, name)


def test_the_reference_shows_signatures_members_and_the_docstrings_of_constants():
    page = api_reference()
    assert "- **`split_ref(ref: str) -> tuple[str, str]`** The surface and the id.\n" in page
    assert "  - `allows(containers: Collection[str], handles: Iterable[str]=()) -> bool` Whether the client" in page
    assert "- **`Body`** Text to write.\n" in page
