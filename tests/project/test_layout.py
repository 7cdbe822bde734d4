"""The same job has the same name in every app, so that whoever has read one can find their way in all."""

from pathlib import Path

import pytest

PLUGINS = Path(__file__).parents[2] / "plugins"
ACROSS_APPS = "pomona_discover"

EVERY_APP = {"__init__", "plugin", "settings", "models", "source", "probes", "lookup", "showing", "tools"}
EVERY_APP |= {"store", "decoders", "testing", "skills", "py.typed"}
SCRIPTED = {"scripting", "scripts"}
NEED_SCRIPTS = {"writes", "fallback"}
TESTING = {"__init__", "builder", "demo"}
TESTING_IF_NEEDED = {"encoders", "standin", "demo.toml", "schema.sql"}

pytestmark = pytest.mark.parametrize(
    "app",
    sorted(path.parent for path in PLUGINS.glob("*/plugin.py") if path.parent.name != ACROSS_APPS),
    ids=lambda path: path.name,
)


def names_in(folder):
    """A job is a file until it outgrows one, and then a folder of the same name."""
    left_by_python = {path for path in folder.glob("*/") if {each.name for each in path.iterdir()} <= {"__pycache__"}}
    paths = set(folder.glob("[!.]*")) - left_by_python - {folder / "__pycache__"}
    return {path.name.removesuffix(".py") for path in paths}


def test_an_app_has_the_common_names_and_no_others(app):
    names = names_in(app)
    assert names - SCRIPTED - NEED_SCRIPTS == EVERY_APP
    assert names >= SCRIPTED or names == EVERY_APP


def test_sample_code_has_the_common_names_and_no_others(app):
    assert names_in(app / "testing") - TESTING_IF_NEEDED == TESTING


def test_scripts_are_in_one_folder(app):
    assert [path for path in app.rglob("*.js") if not path.is_relative_to(app / "scripts")] == []
