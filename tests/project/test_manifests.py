import json
import tomllib

import pytest
import skills_ref

import pomona
from scripts.generate import generated
from scripts.manifests import ROOT, product

SKILLS = sorted(path.name for path in (ROOT / "skills").iterdir() if path.is_dir())


def test_generated_files_are_current():
    stale = [path.name for path, content in generated().items() if path.read_text(encoding="utf-8") != content]
    assert not stale, "run `make generate`"


def test_plugin_toml_agrees_with_the_package():
    entry_points = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["entry-points"]
    assert product()["version"] == pomona.__version__
    assert sorted(product()["surfaces"]) == sorted(entry_points["pomona"])
    assert sorted(product()["skills"]) == SKILLS


def test_every_skill_is_served(mac):
    mac.enable()
    assert sorted(skill.name for skill in mac.client().session.skills) == SKILLS


@pytest.mark.parametrize("name", SKILLS)
def test_skill_follows_the_agent_skills_format(name):
    assert skills_ref.validate(ROOT / "skills" / name) == []


def test_tool_names_fit_claude_codes_limit(mac):
    prefix = f"mcp__plugin_{product()['name']}_{product()['server']}__"
    assert max(len(prefix + name) for name in mac.host.tools) <= 64


def test_the_read_tools_take_under_45_kb_of_an_agents_context(client):
    read_tools = [[tool.name, tool.description, tool.schema] for tool in client.session.tools.values()]
    assert len(json.dumps(read_tools).encode()) < 45_000
