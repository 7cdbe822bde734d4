import inspect
import re
import tomllib

from pomona.api import hooks
from pomona.tools import compact
from scripts.manifests import ROOT

TOOL_NAME = re.compile(r"\bapple_[a-z0-9_]*[a-z0-9]\b(?![_<*])")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("skills/*/SKILL.md"))]


def read(*paths):
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def test_every_tool_that_a_page_names_exists(mac, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples/pomona-markdown")  # the tutorial names its tool
    mac.add_plugin("markdown", "pomona_markdown")
    unknown = {(page.name, name) for page in PAGES for name in TOOL_NAME.findall(read(page))}
    assert not {pair for pair in unknown if pair[1] not in mac.host.tools.keys() | compact.NAMES}


def test_every_tool_is_in_some_skill(mac):
    assert not mac.host.tools.keys() - set(TOOL_NAME.findall(read(*ROOT.glob("skills/*/SKILL.md"))))


def test_every_hook_is_documented_with_its_arguments():
    page = read(ROOT / "docs/plugins.md")
    for name, hook in vars(hooks).items():
        if name.startswith("pomona_"):
            assert f"{name}({', '.join(inspect.signature(hook).parameters)})" in page


def test_the_readme_opens_with_a_search_that_the_demo_runs():
    [query] = re.findall(r"^\$ pomona search (.+)", read(ROOT / "README.md"), re.MULTILINE)
    demos = (tomllib.loads(read(path)) for path in ROOT.glob("plugins/*/testing/demo.toml"))
    assert query in [search for demo in demos for search in demo["searches"]]


def test_links_between_pages_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", read(page))]
    assert links
    assert not [(page.name, link) for page, link in links if not (page.parent / link).exists()]
