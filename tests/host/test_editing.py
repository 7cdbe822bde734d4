import pytest

from pomona.config.editing import set_setting

NEXT = "\n# Work only\n[mail]\nmax_results = 5\n"


@pytest.mark.parametrize(
    ("before", "values", "after"),
    [
        ("[notes]\nallow_writes = true # why\n", [None], "[notes]\n# allow_writes = true # why\n"),
        ("[notes]\nallow_writes = true # why\n", [None, False], "[notes]\nallow_writes = false # why\n"),
        ("[notes]\nallow_writes = true # why\n", [False], "[notes]\nallow_writes = false # why\n"),
        ("[notes]\nallow_writes = true\n", [None, False], "[notes]\nallow_writes = false\n"),
        ("notes.allow_writes = true # why\n", [None, False], "notes.allow_writes = false # why\n"),
        ('[notes]\nfolders = [\n  "a", # b\n]\n', [True], '[notes]\nfolders = [\n  "a", # b\n]\nallow_writes = true\n'),
        ("version = 1\n", [None], "version = 1\n"),
    ],
)
def test_a_switch_keeps_every_comment_with_its_setting(tmp_path, before, values, after):
    (path := tmp_path / "config.toml").write_text(before + NEXT, encoding="utf-8")
    for value in values:
        set_setting(path, "notes", "allow_writes", value)
    assert path.read_text(encoding="utf-8") == after + NEXT


def test_a_setting_of_no_section_goes_above_the_first_sections_comment(tmp_path):
    (path := tmp_path / "config.toml").write_text("version = 1\n" + NEXT, encoding="utf-8")
    set_setting(path, None, "model", "off")
    assert path.read_text(encoding="utf-8") == 'version = 1\nmodel = "off"\n' + NEXT
